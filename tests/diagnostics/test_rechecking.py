"""Fixes that would break the build are not made, by whichever route they come."""

import json
import sys

import pytest

from tests.support import BUILD, EXAMPLES

# Expands two functions, and turns each name `x_to_y` into `y`.
REPLACE = """
@ctx.ast_visitor(["DeclRefExpr", "VarDecl", "FieldDecl", "FunctionDecl", "CallExpr"])
def fix(frame, node):
    if node.kind == "CallExpr":
        if node.callee.name == "twice":
            frame.rewrite({node: f"{node.arguments[0]} * 2"})
        elif node.callee.name == "next":
            frame.rewrite({node: f"{node.arguments[0]} + 1"})
    elif "_to_" in (node.name or ""):
        frame.rewrite({node.location.token_range: node.name.partition("_to_")[2]})
"""
NAMING_RULE = EXAMPLES / "naming_rule.py"


def in_one_command(work, plugin, sources, flags, status):
    arguments = (f"-fplugin={plugin}", *flags, "-fsyntax-only", "--apply-fixes", *sources)
    return work.neverc(*arguments, status=status).stderr


def from_reports(work, plugin, sources, flags, status):
    for source in sources:
        work.neverc(
            f"-fplugin={plugin}", *flags, "-fsyntax-only", source, f"--sarif={source}.sarif"
        )
    reports = [f"--fixes-from={work / each}.sarif" for each in sources]
    return work.neverc(*reports, "--apply-fixes", status=status).stderr


def under_the_runner(work, plugin, sources, flags, status):
    entries = [
        {"directory": str(work.path), "file": each, "arguments": ["cc", *flags, "-c", each]}
        for each in sources
    ]
    work.write("compile_commands.json", json.dumps(entries))
    command = (sys.executable, "-B", "-m", "neverc_plugin.run", plugin, "--apply-fixes")
    return work.run(*command, env={"PYTHONPATH": BUILD / "pluginsdk/python"}, status=status).stderr


@pytest.fixture(params=[in_one_command, from_reports, under_the_runner])
def apply(request, work):
    """Gives the messages. Unless the files' new texts are `expected`, the fixes must be refused."""
    work.plugin(REPLACE)

    def run(files, *flags, plugin="plugin.py", expected=None):
        for name, text in files.items():
            work.write(name, text.encode())
        sources = [name for name in files if name.endswith(".c")]
        messages = request.param(work, plugin, sources, flags, 0 if expected else 1)
        assert {name: work.read_bytes(name).decode() for name in files} == files | (expected or {})
        return messages

    return run


def test_the_fix_at_fault_is_named_though_the_error_is_elsewhere(work, apply):
    source = "int a_to_b;\nint c_to_late;\nint d_to_e;\n\nlong late;\n"
    assert (
        f"the one for test.plugin at {work.path}/a.c:2 would cause an error on line 5 of the new "
        f"'{work.path}/a.c': redefinition of 'late'"
    ) in apply({"a.c": source})


def test_a_unit_without_a_fix_of_its_own_is_compiled_with_its_flags(apply):
    files = {
        "头 文件/h.h": "\ufeffextern int x_to_y;\r\n",
        "a.c": '#include "h.h"\n',
        "b.c": '#include "h.h"\n#ifdef WITH_Y\nfloat y;\n#endif\n',
    }
    assert "/b.c': redefinition of 'y'" in apply(files, "-I头 文件", "-DWITH_Y")
    apply(files, "-I头 文件", expected={"头 文件/h.h": files["头 文件/h.h"].replace("x_to_", "")})


def test_a_call_of_an_undeclared_function_is_an_error(apply):
    files = {
        "a.c": "#include <s.h>\nint f(void) { return a_to_b(); }",
        "s/s.h": "int a_to_b(void);",
    }
    assert "undeclared function 'b'" in apply(files, "-isystem", "s")


def test_the_builds_own_werror_counts(apply):
    files = {"a.c": "int y;\nvoid f(int x_to_y) {}\n"}
    assert "shadows" in apply(files, "-Wshadow", "-Werror")


def test_errors_of_code_generation_count(apply):
    source = 'int a_to_b = 1; extern int c __attribute__((alias("a_to_b")));'
    assert "alias must point to a defined" in apply({"a.c": source})


@pytest.mark.parametrize(
    ("other", "words"),
    [
        ("int y;", "'y' is defined by two units"),
        ('extern int n asm("x_to_y"); int *p = &n;', "'x_to_y' is used, but no unit defines it"),
    ],
)
def test_errors_of_the_link_count(apply, other, words):
    messages = apply({"a.c": "int a_to_b;\nint x_to_y;\nint c_to_d;", "b.c": other})
    assert "/a.c:2 would cause an error" in messages
    assert words in messages


def test_nested_fixes_compose(apply):
    start = "int twice(int), next(int), x"
    files = {"a.c": start + "_to_y; int f(void) { return next(twice(next(x_to_y))); }"}
    fixed = "int twice(int), next(int), y; int f(void) { return (y + 1) * 2 + 1; }"
    apply(files, expected={"a.c": fixed})


def test_a_program_is_renamed_as_a_whole(apply):
    files = {"a.c": "int getIt(void) { return 1; }", "b.c": "int getIt(void), (*p)(void) = getIt;"}
    renamed = {name: text.replace("getIt", "get_it") for name, text in files.items()}
    apply(files, plugin=NAMING_RULE, expected=renamed)


@pytest.mark.parametrize(
    ("other", "words"),
    [
        ("int my_count;", "'my_count' is taken by another unit, at "),
        ("extern int my_count; int *p = &my_count;", "'my_count' is taken by another unit"),
        ("int myCOUNT;", "is to get that name too"),
        ('extern int n asm("myCount"); int *p = &n;', "another unit keeps that name"),
        ("extern int inLibrary; int *p = &inLibrary;", "none of the units defines it"),
    ],
)
def test_names_clash_across_files(apply, other, words):
    assert words in apply({"a.c": "int myCount;", "b.c": other}, plugin=NAMING_RULE)


def test_a_report_without_commands_is_checked_with_the_flags_given(work):
    work.write("a.c", "int x_to_y;\n#ifdef WITH_Y\nfloat y;\n#endif\n")
    work.neverc(work.plugin(REPLACE), "-fsyntax-only", "a.c", "--sarif=a.sarif")
    report = json.loads(work.read("a.sarif"))
    del report["runs"][0]["properties"]
    work.write("a.sarif", json.dumps(report))
    assert "redefinition" in work.neverc_error("--fixes-from=a.sarif", "--apply-fixes", "-DWITH_Y")
    work.neverc("--fixes-from=a.sarif", "--apply-fixes")
    assert work.read("a.c").startswith("int y;")


def test_a_report_keeps_options_to_their_owner(work):
    work.write("a.c", "int x_to_y;\n#if KEY\nfloat y;\n#endif\n")
    command = (work.plugin(REPLACE), "-fsyntax-only", "-DKEY=0x5ec2e7", "-I/opt/private", "a.c")

    def report(user):
        env = {"NEVERC_UNITS_DIR": "", "XDG_CACHE_HOME": work / user}
        return work.neverc(*command, "--sarif=-", env=env).stdout

    first = report("one")
    assert not any(word in first for word in ("KEY", "5ec2e7", "private", "-cc1"))
    # Nobody else can tell which options give a record's name.
    assert first == report("one") != report("two")
    store = work / "one/neverc/units"
    [unit] = json.loads(first)["runs"][0]["properties"]["units"]
    assert store.stat().st_mode & 0o077 == (store / unit["record"]).stat().st_mode & 0o077 == 0
    work.write("a.sarif", first)
    saved = ("--fixes-from=a.sarif", "--apply-fixes")
    assert "redefinition" in work.neverc_error(*saved, env={"NEVERC_UNITS_DIR": store})


@pytest.mark.parametrize("store", ["elsewhere", "a.c/unwritable"])
def test_without_its_record_a_unit_has_the_options_given(work, store):
    work.write("a.c", '#include "h.h"\n#ifdef WITH_Y\nfloat y;\n#endif\n')
    work.write("inc/h.h", "int x_to_y;\n")
    command = (work.plugin(REPLACE), "-fsyntax-only", "-Iinc", "a.c", "--sarif=a.sarif")
    work.neverc(*command, env={"NEVERC_UNITS_DIR": store})
    saved = ("--fixes-from=a.sarif", "--apply-fixes")
    assert "redefinition" in work.neverc_error(*saved, "-Iinc", "-DWITH_Y")
    assert "only with this command's options" in work.neverc(*saved, "-Iinc").stderr
    work.write("inc/h.h", "int x_to_y;\n")
    assert f"not checked in '{work.path}/a.c': 'h.h' file not found" in work.neverc(*saved).stderr
    assert work.read("inc/h.h") == "int y;\n"


def test_an_empty_fix_needs_no_unit(work):
    plugin = work.plugin("""
        @ctx.observer(phases.DRIVER_SELECT_TOOLCHAIN)
        def nothing(frame):
            frame.rewrite({})
            frame.report("warning", "early", notes=["a note"])
    """)
    work.write("a.c", "int x;\n")
    assert "early" in work.neverc(plugin, "-fsyntax-only", "--apply-fixes", "a.c").stderr


def test_what_only_plugins_make_valid_is_not_held_against_a_fix(work):
    plugin = work.plugin(REPLACE + "ctx.virtual_file('v.h', 'typedef int number;')")
    start = '#include "v.h"\nnumber n;\n'
    work.write("a.c", start + "int x_to_y;\nfloat y;\n")
    assert "redefinition" in work.neverc_error(plugin, "-fsyntax-only", "--apply-fixes", "a.c")
    work.write("a.c", start + "int x_to_y;\n")
    work.neverc(plugin, "-fsyntax-only", "--apply-fixes", "a.c")
    assert work.read("a.c") == start + "int y;\n"


def test_a_precompiled_header_is_read_from_its_source(work):
    work.write("h.h", "extern int x_to_y;\n")
    work.write("a.c", "int *p = &x_to_y;\n")
    plugin = work.plugin(REPLACE)
    work.neverc(plugin, "h.h", "-o", "h.pch")
    work.neverc(plugin, "-include-pch", "h.pch", "-c", "-MD", "--apply-fixes", "a.c")
    assert (work.read("h.h"), work.read("a.c")) == ("extern int y;\n", "int *p = &y;\n")
