"""What the bridge reuses, remembers or holds frozen must not show."""

from zipfile import ZipFile

SOURCE = "int f(int x) { " + "if (x) x = f(x + 1); " * 20 + "return x; }"


def run_pass(work, body):
    work.write("a.c", SOURCE)
    lines = "".join(f"    {line}\n" for line in body.splitlines())
    plugin = work.plugin(
        f"@ctx.function_pass(phases.IR_PASS_PRE_OPT)\ndef run(frame, function):\n{lines}"
    )
    return work.neverc(plugin, "-c", "a.c").stdout


def test_kept_objects_collections_and_iterators_stay_as_they_were(work):
    body = """
seen = [(type(each), str(each)) for each in function.instructions]
lists = [block.instructions for block in function.blocks]
iterators = [iter(each) for each in lists]
kept = [each for iterator in iterators for each in iterator]
print(len(seen) > 100, [(type(each), str(each)) for each in kept] == seen)
print([each for items in lists for each in items[:]] == kept)
"""
    assert run_pass(work, body) == "True True\nTrue\n"


def test_a_property_that_a_plugin_replaces_is_read_anew(work):
    body = """
from neverc_plugin.objects import IRInstruction, IRType
call = function.calls[0]
print(call.opcode, call.opcode)
IRInstruction.opcode = property(lambda self: "mine")
print(call.opcode, call.opcode)
IRInstruction.opcode = vars(IRType)["kind"]
for _ in range(2):
    try:
        call.opcode
    except TypeError:
        print("refused")
"""
    assert run_pass(work, body) == "call call\nmine mine\nrefused\nrefused\n"


def test_frozen_modules_find_their_files(work):
    body = """
import gc, os
print("中".encode("gbk"), os.path.isfile(os.__file__), gc.isenabled())
"""
    assert run_pass(work, body) == "b'\\xd6\\xd0' True True\n"


def test_an_archive_on_the_path_is_imported_and_is_a_dependency(work):
    work.write("a.c", SOURCE)
    with ZipFile(work / "words.zip", "w") as archive:
        archive.writestr("words.py", "WORD = 'zipped'")
    plugin = work.plugin("import words; print(words.WORD)")
    env = {"PYTHONPATH": work / "words.zip"}
    assert work.neverc(plugin, "-MD", "-c", "a.c", env=env).stdout == "zipped\n"
    assert "words.zip" in work.read("a.d")
