"""In a compile job, Clang prints and counts plugins' diagnostics as it does its own."""

import pytest

SOURCE = """
    int twice(int x);
    int twice(int x) {
      return abs(x) * 2;
    }
    """
AT_CALL = """\
a.c:3:10: warning: here [test.plugin:12]
    3 |   return abs(x) * 2;
      |          ^~~~~~
"""
WARN = "lambda frame, it: frame.emit_warning('here', code=12, at=it)"


@pytest.fixture
def arguments(work):
    work.write("a.c", SOURCE)
    return ("-c", "-include", "stdlib.h", "a.c")


def test_carets_counts_and_colours(work, arguments):
    plugin = work.plugin(f"ctx.ast_visitor('CallExpr', fn={WARN})")
    assert work.neverc(plugin, *arguments).stderr == AT_CALL + "1 warning generated.\n"
    assert work.neverc(plugin, "-w", *arguments).stderr == ""
    assert "\x1b[0;1;35mwarning" in work.neverc(plugin, "-fcolor-diagnostics", *arguments).stderr
    errors = work.neverc_error(plugin, "-Werror", *arguments)
    assert errors == AT_CALL.replace("warning", "error") + "1 error generated.\n"
    assert "a.o" not in work.files()


@pytest.mark.parametrize(("flag", "place"), [("-g0", "a.c:2:5"), ("-g", "a.c:3:")])
def test_places_in_ir(work, arguments, flag, place):
    report = f"lambda frame, function: ({WARN})(frame, function.find('call')[0])"
    plugin = work.plugin(f"ctx.function_pass(phases.IR_PASS_PRE_OPT, fn={report})")
    log = work.neverc(plugin, flag, "-fno-builtin", *arguments).stderr
    assert log.startswith(place)
    assert log.endswith("^\n1 warning generated.\n")


@pytest.mark.parametrize(
    "flags", ["", "--serialize-diagnostics a.dia", "-fdiagnostics-format=sarif"]
)
def test_places_in_an_end_hook(work, arguments, flags):
    plugin = work.plugin(
        "ctx.ast_visitor('CallExpr', fn=lambda frame, call: setattr(self, 'call', call))",
        "def on_task_end(self, ctx): ctx.emit_warning('here', code=12, at=self.call)",
    )
    log = work.neverc(plugin, *flags.split(), *arguments).stderr
    assert (AT_CALL.splitlines()[0] if flags else AT_CALL) in log
