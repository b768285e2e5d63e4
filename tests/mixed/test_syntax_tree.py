"""The syntax tree is for C. A plugin that uses it on another language is told so."""

import pytest

from tests.mixed.helpers import PRINTS, make
from tests.support import EXAMPLES

TEMPLATE = """
    extern "C" char *strcpy(char *, const char *);
    template <class T> void copy(T to, const char *from) { strcpy(to, from); }
    struct Holder { void keep(char *to) { copy(to, ""); } };
    void use(char *to) { Holder().keep(to); }
"""
WAY_OUT = "--plugin-c-only=test.plugin"
USES = {
    "visitor": "ctx.ast_visitor('CallExpr', fn=lambda *_: print('ran'))",
    "editor": "ctx.ast_editor('CallExpr', fn=lambda *_: print('ran'))",
    "attribute": "ctx.attribute('mine', fn=lambda *_: print('ran'))",
    "layout": "ctx.provider(phases.SEMA_RECORD_LAYOUT, fn=lambda _: print('ran'))",
    "unit": "ctx.observer(phases.SEMA_ANALYZE, when='after', fn=lambda f: print(f.unit))",
    "node": "ctx.observer(phases.SEMA_ANALYZE, when='after', fn=lambda f: print(f.node))",
    "lookup": "ctx.observer(phases.SEMA_ANALYZE, when='after', fn=lambda f: print(f.lookup('x')))",
}
IR_PASS = "ctx.module_pass(phases.IR_PASS_PRE_OPT, fn=lambda *_: print('module'))"


@pytest.mark.parametrize("use", USES)
def test_a_use_is_an_error_that_names_the_way_out(work, use):
    work.write("a.cpp", TEMPLATE)
    plugin = work.plugin(f"{USES[use]}; {IR_PASS}")
    error = work.neverc_error(plugin, "-w", "-c", "a.cpp")
    for part in ("API for C", "'a.cpp'", WAY_OUT):
        assert part in error
    assert "a.o" not in work.files()
    result = work.neverc(plugin, "--plugin-c-only=test.other", WAY_OUT, "-c", "a.cpp")
    assert (result.stdout, result.stderr) == ("module\n", "")


@pytest.mark.parametrize(
    "arguments",
    [
        "a.m",
        "a.mm",
        "a.ii",
        "a.hpp",
        "-x c++ a.c",
        "-ObjC a.c",
        "--driver-mode=g++ a.c",
        "-save-temps a.cc",
        "-fsyntax-only a.cc",
        "first.c a.cc",
    ],
)
def test_the_language_counts_however_it_is_chosen(work, arguments):
    for name in ("first.c", arguments.split()[-1]):
        work.write(name, "int f(void) { return f(); }\n")
    result = work.neverc(work.plugin(USES["visitor"]), "-c", *arguments.split(), status=1)
    assert "API for C" in result.stderr
    assert result.stdout == ""


def test_nothing_is_said_where_nothing_is_parsed(work):
    work.write("a.cpp", TEMPLATE)
    plugin = work.plugin(USES["visitor"])
    work.neverc("-c", "a.cpp")
    for arguments in (["-E", "a.cpp"], ["-M", "a.cpp"], ["--driver-mode=g++", "-r", "a.o"]):
        assert work.neverc(plugin, *arguments).stderr == ""


def test_the_way_out_leaves_c_files_checked(work):
    flags = (work.plugin(USES["visitor"]), WAY_OUT)
    assert make(work, *flags).stdout == "ran\n"
    assert work.execute("program") == PRINTS


def test_an_editor_still_edits_the_c_files(work):
    work.write("a.c", "int divide(int n) { return 1 / n; }")
    work.write(
        "b.cpp", 'extern "C" int divide(int); int main(int n, char **) { divide(n - n / n); }'
    )
    plugin = (f"-fplugin={EXAMPLES}/checked_division.py", "a.c", "b.cpp")
    work.neverc(*plugin, "--plugin-c-only=com.example.checked-division")
    assert "a.c:1:" in work.run("./a.out", status=None).stderr


def test_idle_observers_change_nothing_and_hear_what_they_miss(work):
    work.write("a.cpp", TEMPLATE)
    plugin = work.plugin("for each in phases.ALL_PHASES: ctx.observer(each, fn=lambda _: None)")
    warnings = work.neverc(plugin, "-O2", "-c", "a.cpp").stderr
    assert warnings.count("warning:") == warnings.count("API for C") == 1
    work.clang("-O2", "-c", "a.cpp", "-o", "clang.o")
    assert work.read_bytes("a.o") == work.read_bytes("clang.o")


def test_the_ir_does_not_lead_into_the_tree(work):
    work.write("a.cpp", TEMPLATE)
    plugin = work.plugin(
        "ctx.function_pass(phases.IR_PASS_PRE_OPT, lambda _, f: print(f.declaration))"
    )
    assert "API for C, and 'a.cpp' is C++" in work.neverc_error(plugin, "-c", "a.cpp")
