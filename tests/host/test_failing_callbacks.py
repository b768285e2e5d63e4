"""Callbacks that raise, or that Ctrl-C finds waiting."""

import signal
import time

import pytest

from tests.support import NEVERC

SOURCE = """\
int counter;

int faulty(int n) {
  for (int i = 0; i < n; i++)
    counter += MARK;
  return faulty(n - 1);
}
"""


@pytest.mark.parametrize(
    ("register", "place"),
    [
        ('ctx.ast_visitor("CallExpr", fn=fail)', "a.c:6:10"),
        ('ctx.match("forStmt()", fn=fail)', "a.c:4:3"),
        ('ctx.ast_editor("ReturnStmt", fn=fail)', "a.c:6:3"),
        ('ctx.macro("MARK", fn=fail)', "a.c:5:16"),
        ("ctx.observer(phases.SEMA_FUNCTION_BODY, fn=fail)", "a.c:3:5"),
        ("ctx.function_pass(phases.IR_PASS_PRE_OPT, fn=fail)", "a.c:3:5"),
        ("ctx.loop_pass(phases.IR_PASS_PRE_OPT, fn=fail)", "a.c:3:5"),
        ("ctx.machine_pass(phases.MIR_PASS_PREEMIT, fn=fail)", "a.c:3:5"),
        ("ctx.module_pass(phases.IR_PASS_PRE_OPT, fn=fail)", "neverc"),
        ("ctx.object_pass(fn=fail)", "neverc"),
    ],
)
def test_an_exception_names_the_c_code(work, register, place):
    work.write("a.c", SOURCE)
    plugin = work.plugin(register, header="def fail(*arguments): 1 / 0")
    flags = [] if "MARK" in register else ["-DMARK=1"]
    messages = work.neverc_error(plugin, *flags, "-c", "a.c")
    assert f"division by zero\n{place}: note: it was working on " in messages
    assert "'a.c'\n" in messages


def test_an_exception_in_a_link_names_the_function(work):
    work.write("a.c", "int main(void) { return 0; }")
    plugin = work.plugin("ctx.function_pass(phases.LTO_PRE_OPT, fn=lambda frame, function: 1 / 0)")
    assert "it was working on 'main' in " in work.neverc_error(plugin, "-flto=thin", "a.c")


WAITS = (
    "time.sleep(30)",
    "subprocess.run(['sleep', '30'])",
    "threading.Event().wait()",
    "os.read(os.pipe()[0], 1)",
)
WAITER = """
    def wait(self, frame, function):
        try:
            os.write(1, b"waiting\\n")
            {}
        except KeyboardInterrupt:
            time.sleep(0.02)
            os.write(1, b"interrupted\\n")
            raise

    def on_session_end(self, ctx):
        time.sleep(0.02)
        os.write(1, b"ended\\n")
"""


def interrupt(work, phase, wait, arguments, waiters=1, **declaration):
    work.write("a.c", "int f(void); int main(void) { return f(); }")
    work.write("b.c", "int f(void) { return 0; }")
    plugin = work.plugin(
        f"ctx.function_pass(phases.{phase}, fn=self.wait)",
        WAITER.format(wait),
        header="import os, subprocess, threading, time",
        **declaration,
    )
    with work.start(NEVERC, plugin, *arguments, "a.c", "b.c") as compiler:
        for _ in range(waiters):
            assert compiler.stdout.readline() == "waiting\n"
        time.sleep(0.1)
        compiler.send_signal(signal.SIGINT)
        assert compiler.stdout.read() == "interrupted\n" * waiters + "ended\n"
        assert compiler.wait() == -signal.SIGINT
        assert "Traceback" not in compiler.stderr.read()
    assert work.files() == {"a.c", "b.c", "plugin.py"}


@pytest.mark.parametrize("wait", WAITS)
def test_ctrl_c_ends_a_wait(work, wait):
    interrupt(work, "IR_PASS_PRE_OPT", wait, ["-c"])


@pytest.mark.parametrize(("concurrency", "waiters"), [("thread_safe", 2), ("session_serial", 1)])
def test_ctrl_c_ends_waits_on_other_threads(work, concurrency, waiters):
    link = ["-flto=thin", "-Wl,--thinlto-jobs=2"]
    interrupt(work, "LTO_PRE_OPT", WAITS[0], link, waiters, concurrency=concurrency)
