"""What plugins report, and their failures."""

import pytest

PHASES = ("DRIVER_RAW_ARGUMENTS", "IR_PASS_PRE_OPT")


def reporter(work, phase, statement):
    return work.plugin(
        f"ctx.observer(phases.{phase}, fn=self.report)",
        f"def report(self, frame):\n    {statement}",
    )


@pytest.mark.parametrize("phase", PHASES)
def test_format_and_warning_flags(work, phase):
    plugin = reporter(
        work, phase, "frame.emit_remark('%s 100%0'); frame.emit_warning('w', code=12)"
    )
    remark, warning = "neverc: remark: %s 100%0 [test.plugin]", "w [test.plugin:12]"
    lines = work.neverc(plugin, "-c", "a.c").stderr.splitlines()
    assert lines[:2] == [remark, f"neverc: warning: {warning}"]
    assert work.neverc(plugin, "-w", "-c", "a.c").stderr.splitlines() == [remark]
    assert f"neverc: error: {warning}" in work.neverc_error(plugin, "-Werror", "-c", "a.c")
    assert "a.o" not in work.files()


@pytest.mark.parametrize("phase", PHASES)
def test_an_error_goes_on_and_a_fatal_one_cancels(work, phase):
    statement = (
        "frame.emit_{}('stop'); print('went on'); frame.check_cancelled(); print('to the end')"
    )
    result = work.neverc(reporter(work, phase, statement.format("error")), "-c", "a.c", status=1)
    assert result.stdout == "went on\nto the end\n"
    result = work.neverc(reporter(work, phase, statement.format("fatal")), "-c", "a.c", status=1)
    assert result.stdout == "went on\n"
    assert "fatal error: stop [test.plugin]" in result.stderr
    assert "Traceback" not in result.stderr
    assert "a.o" not in work.files()


def test_an_exception_shows_only_the_users_frames(work):
    work.write("helper.py", "def fail():\n    raise KeyError('gone')\n")
    error = work.neverc_error(
        reporter(work, PHASES[1], "import helper; helper.fail()"), "-c", "a.c"
    )
    first, *rest = error.splitlines()
    assert first.endswith(
        "error: plugin failed in neverc.ir.pass.pre_opt: KeyError: 'gone' [test.plugin]"
    )
    frames = [line.rpartition("/")[2] for line in rest if line.startswith("  File")]
    assert frames == ['plugin.py", line 10, in report', 'helper.py", line 2, in fail']


@pytest.mark.parametrize(
    ("statement", "name"),
    [
        ("import sys; sys.exit(0)", "SystemExit"),
        ("self.report(frame)", "RecursionError"),
        ("bytearray(1 << 60)", "MemoryError"),
        ("raise KeyboardInterrupt", "KeyboardInterrupt"),
        ("frame.emit_remark('x', at=frame)", "expected an object with a place in the source"),
    ],
)
def test_unusual_exceptions_are_plugin_failures(work, statement, name):
    error = work.neverc_error(reporter(work, PHASES[1], statement), "-c", "a.c")
    assert name in error.splitlines()[0]
    assert "Traceback" in error
    assert "a.o" not in work.files()


def test_runaway_diagnostics_are_stopped(work):
    plugin = reporter(work, PHASES[0], "while True: frame.emit_warning('again')")
    assert "more than 100000 plugin diagnostics" in work.neverc_error(plugin, "-w", "-c", "a.c")


def test_the_debugger_opens_on_request(work):
    plugin = reporter(work, PHASES[1], "secret = 41; breakpoint()")
    assert "42" in work.neverc(plugin, "-c", "a.c", input="p secret + 1\nc\n").stdout
    plugin = reporter(work, PHASES[1], "raise ValueError")
    arguments = (plugin, "--plugin-debug", "-c", "a.c")
    assert (
        "'main'"
        in work.neverc(*arguments, input="p frame.module.functions[0].name\nq\n", status=1).stdout
    )
