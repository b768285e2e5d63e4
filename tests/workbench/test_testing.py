"""neverc_plugin.testing passes what is right and fails what is wrong."""

import pytest

from neverc_plugin.testing import Diagnostic, Workspace

CHECKER = """
    @ctx.ast_visitor("CallExpr")
    def check(frame, call):
        frame.emit_warning(f"call of {call.callee.name} [sic]", code=7, at=call)
        frame.emit_remark("seen a.c:1:1: error: no")
"""


@pytest.fixture
def cc(work):
    return Workspace(work.path, work.plugin(CHECKER))


def test_diagnostics_have_their_parts(cc):
    source = """
        int f(const char *);
        void g(void) { f("x.c:1:1: error: only text"); return 1; }
        #include "absent.h"
    """
    [*_, missing] = cc.diagnostics(source)
    assert missing == Diagnostic("error", "'absent.h' file not found", "main.c", 3, 10)
    assert cc.diagnostics(source.split("return")[0] + "}") == [
        Diagnostic("warning", "call of f [sic]", "main.c", 2, 16, "test.plugin:7"),
        Diagnostic("remark", "seen a.c:1:1: error: no", rule="test.plugin"),
    ]


def test_verify_names_what_is_missing_and_unexpected(work):
    work.verify("int f(void) { 1; 2; return x; } // error: undeclared", "-w")
    work.verify("void f(void) { 1; 2; } // warning: unused // warning: result")
    with pytest.raises(AssertionError) as failure:
        work.verify("void f(void) { 1; } // error: unused\n// warning: unused")
    assert str(failure.value).splitlines() == [
        "missing: main.c:1: error: unused",
        "missing: main.c:2: warning: unused",
        "unexpected: main.c:1:16: warning: expression result unused",
    ]


def test_an_exception_in_the_plugin_is_no_diagnostic(cc):
    with pytest.raises(AssertionError, match="AttributeError"):
        cc.diagnostics("void f(void (*g)(void)) { g(); }")


def test_ir_assembly_and_output(work):
    source = "int main(void) { return 6 * 7; }"
    assert "ret i32 42" in work.ir(source)
    assert "#42" in work.assembly(source, "--target=aarch64-linux-gnu")
    with pytest.raises(AssertionError, match="exited with 42"):
        work.compile_and_run(source)


def test_fixed_text(work):
    assert work.fixed("struct s { int x };\n") == "struct s { int x; };\n"


def test_a_missing_compiler_is_named(work, monkeypatch):
    monkeypatch.setenv("NEVERC", "absent/neverc")
    with pytest.raises(FileNotFoundError, match="cannot find 'absent/neverc'"):
        work.ir("")
