"""The stack note and the branch protection note, judged by what linkers make of them."""

import re

import pytest

from tests.support import X86_64

START = "void _start(void) {}"
CODE = """
    arm = obj.machine == "aarch64"
    pad = bytes.fromhex("5f2403d5" if arm else "f30f1efa")
    ret = bytes.fromhex("c0035fd6" if arm else "c3")
"""


def protected(target):
    option = "-fcf-protection" if X86_64 in target else "-mbranch-protection=standard"
    return [target, option]


def features(work, name):
    found = re.search(r"feature: (.*)", work.run("llvm-readelf-22", "-n", name).stdout)
    return set(re.findall(r"\w+", found[1])) if found else set()


@pytest.mark.parametrize(
    ("contents", "stays_protected"),
    [
        ('b"data", "alloc"', True),
        ('pad + ret, ("alloc", "execute")', True),
        ('ret, ("alloc", "execute")', False),
    ],
    ids=["data", "code-with-pad", "code-without-pad"],
)
def test_a_new_object_has_the_notes_that_hold(work, object_pass, target, contents, stays_protected):
    plugin = object_pass(f"""{CODE}
    made = frame.new_object()
    with made.edit() as b:
        b.add_symbol("added", b.add_section(".added", {contents}, alignment=4))
    made.to_bytes()
    open("made.o", "wb").write(made.to_bytes())
    """)
    work.write("start.c", START)
    work.neverc(*protected(target), plugin, "-c", "start.c")
    assert len(features(work, "start.o")) >= 2
    assert work.run("readelf", "-WS", "made.o").stdout.count(".note.GNU-stack") == 1
    for linker in ["lld", "bfd"] if X86_64 in target else ["lld"]:
        link = [target, f"-fuse-ld={linker}", "-nostdlib", "-static", "start.o", "made.o"]
        assert work.neverc(*link).stderr == ""
        assert re.search(r"GNU_STACK.* RW ", work.run("readelf", "-Wl", "a.out").stdout)
        assert features(work, "a.out") == (features(work, "start.o") if stays_protected else set())


@pytest.mark.parametrize(
    ("edit", "entry"),
    [
        ('b.add_symbol("added", text, b.append(text, pad + ret))', None),
        ('b.add_symbol("added", text, b.append(text, ret))', "added"),
        ('b.add_section("stubs", ret, ("alloc", "execute"))', "stubs"),
        ('b.add_relocation(b.add_section(".table", bytes(8), "alloc"), 0, word, bare)', "bare"),
        ('b.set_binding(bare, "global")', "bare"),
    ],
    ids=["with-pad", "symbol", "section", "address", "binding"],
)
def test_an_entry_without_a_landing_pad_withdraws_the_claim(work, object_pass, target, edit, entry):
    plugin = object_pass(f"""{CODE}
    text, bare = obj.section(".text"), obj.symbol("bare")
    word = "R_AARCH64_ABS64" if arm else "R_X86_64_64"
    with obj.edit() as b:
        {edit}
    """)
    work.write("start.c", START + '\n__asm__("bare: ret");')
    work.clang(*protected(target), "-c", "start.c", "-o", "clang.o")
    warnings = work.neverc(*protected(target), plugin, "-c", "start.c").stderr
    lost = {"IBT", "BTI"} if entry else set()
    assert features(work, "start.o") == features(work, "clang.o") - lost
    assert re.findall(r"opened '(\w+)' to indirect calls", warnings) == ([entry] if entry else [])
