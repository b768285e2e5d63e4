"""Hooks, their order and their states."""

import pytest

HOOKS = (
    *("on_process_begin", "register", "on_session_begin", "on_task_begin"),
    *("on_task_end", "on_session_end", "on_destroy"),
)

RECORDER = """
    from neverc_plugin import Plugin

    def hook(name):
        def run(self, ctx):
            print("{id}", name)
            if name == {fails!r}:
                raise ValueError("on purpose")
        return run

    Base = type("Base", (), {{name: hook(name) for name in {hooks!r}}})

    @Plugin(id="test.{id}", name="Recorder", version="1.0.0")
    class Recorder(Base):
        pass
"""


def recorder(work, name, fails=None):
    return work.python_plugin(RECORDER.format(id=name, fails=fails, hooks=HOOKS), name)


def test_end_hooks_run_after_a_fatal_error_of_llvm(work):
    work.write("bad.c", "#pragma clang __debug llvm_fatal_error\n")
    plugins = recorder(work, "a"), recorder(work, "b")
    printed = work.neverc(*plugins, "-c", "a.c", "bad.c", status=1).stdout
    assert printed.splitlines()[-6:] == [f"{name} {hook}" for hook in HOOKS[4:] for name in "ba"]
    assert not {"a.o", "bad.o"} & work.files()


@pytest.mark.parametrize("flags", [["-c"], ["-flto=thin"], ["-flto"]], ids=str)
def test_a_fatal_error_of_llvm_on_any_thread_ends_every_task(work, flags):
    # The back end gives up on a register that it may allocate.
    bad = 'register long r asm("rbp"); long NAME(void) { return r; }'
    for name in "bc":
        work.write(f"{name}.c", bad.replace("NAME", name))
    plugin = work.plugin(
        "self.open = set(); ctx.module_pass(phases.LTO_PRE_OPT, fn=lambda frame, module: None)",
        """
        def on_task_begin(self, ctx): self.open.add(ctx.task_id)
        def on_task_end(self, ctx): self.open.remove(ctx.task_id)
        def on_session_end(self, ctx): print(self.open)
        """,
        header="import threading",
        concurrency="thread_safe",
    )
    command = ("--target=x86_64-linux-gnu", "-O1", "-fPIC", "-shared", "-w", "a.c", "b.c", "c.c")
    result = work.neverc(plugin, *flags, *command, status=1)
    assert "neverc: error: register rbp is allocatable" in result.stderr
    assert result.stdout == "set()\n"
    assert work.files() == {"a.c", "b.c", "c.c", "plugin.py"}


def test_hooks_run_in_order_and_end_in_reverse(work):
    printed = work.neverc(recorder(work, "a"), recorder(work, "b"), "-c", "a.c").stdout
    expected = [f"{name} {hook}" for hook in HOOKS[:4] for name in "ab"]
    expected += [f"{name} {hook}" for hook in HOOKS[4:] for name in "ba"]
    assert printed.splitlines() == expected


@pytest.mark.parametrize(
    ("fails", "ends"),
    [
        ("on_process_begin", ["a on_destroy"]),
        ("register", ["b on_destroy", "a on_destroy"]),
        ("on_session_begin", ["a on_session_end", "b on_destroy", "a on_destroy"]),
        ("on_task_begin", ["a on_task_end", *(f"{n} {h}" for h in HOOKS[5:] for n in "ba")]),
        ("on_task_end", ["a on_task_end", *(f"{n} {h}" for h in HOOKS[5:] for n in "ba")]),
        ("on_session_end", ["a on_session_end", "b on_destroy", "a on_destroy"]),
        ("on_destroy", ["a on_destroy"]),
    ],
)
def test_a_failure_runs_the_owed_end_hooks_and_leaves_no_output(work, fails, ends):
    result = work.neverc(recorder(work, "a"), recorder(work, "b", fails), "-c", "a.c", status=1)
    lines = result.stdout.splitlines()
    assert lines[lines.index(f"b {fails}") + 1 :] == ends
    assert f"error: plugin failed in {fails}: ValueError: on purpose [test.b]" in result.stderr
    assert "a.o" not in work.files()


def test_states_are_returned_or_assigned_and_reach_frames(work):
    work.write("b.s", ".text\n")
    plugin = work.plugin(
        "ctx.observer(phases.DRIVER_EXECUTE_JOB, fn=self.look)",
        """
        def on_process_begin(self, ctx):
            ctx.state = "process"
        def on_session_begin(self, ctx):
            return "session"
        def on_task_begin(self, ctx):
            assert ctx.state is None
            return ctx.kind
        def look(self, frame):
            print(frame.process_state, frame.session_state, frame.task_state)
        def on_task_end(self, ctx):
            print("end", ctx.state, ctx.task_name.rpartition("/")[2])
        def on_session_end(self, ctx):
            print("end", ctx.state, ctx.kind)
        def on_destroy(self, ctx):
            print("end", ctx.state)
        """,
    )
    assert work.neverc(plugin, "a.c", "b.s").stdout.splitlines() == [
        *("process session translation_unit", "end translation_unit a.c"),
        *("process session assembly", "end assembly b.s"),
        *("process session link", "end link a.out"),
        *("end session None", "end process"),
    ]


def test_a_native_plugin_has_the_same_lifecycle(work):
    plugin = work.c_plugin(r"""
        #include "neverc/plugin.h"
        #include <stdio.h>
        static const NevercCoreAPI *core;
        static NevercStatus begin(void *data, NevercContext context) {
          static const char *names[] = {"process", "session", "task"};
          static int level;
          return core->SetState(context, (void *)names[level++]);
        }
        static NevercStatus end(void *data, NevercContext context) {
          static NevercStateLevel level = NEVERC_STATE_TASK;
          void *state;
          NEVERC_TRY(core->GetState(context, level--, &state));
          printf("%s %s %d\n", (char *)data, (char *)state, core->SetState(context, NULL));
          return NEVERC_STATUS_OK;
        }
        const NevercPluginDescriptor *neverc_plugin_entry(const NevercCoreAPI *table) {
          static const NevercPluginDescriptor plugin = {
              NEVERC_PLUGIN_HEADER, .Id = "test.native", .Name = "Native", .Version = "1.0.0",
              .UserData = "end", .OnProcessBegin = begin, .OnSessionBegin = begin,
              .OnTaskBegin = begin, .OnTaskEnd = end, .OnSessionEnd = end, .OnDestroy = end};
          core = table;
          return &plugin;
        }
    """)
    printed = work.neverc(plugin, recorder(work, "python"), "-c", "a.c").stdout.splitlines()
    assert [line for line in printed if line.startswith("end")] == [
        f"end {level} 5" for level in ("task", "session", "process")
    ]
    assert "python on_destroy" in printed


@pytest.mark.parametrize(
    ("register", "methods", "message"),
    [
        ("return 1", "", "TestPlugin.register (*must return None, not 1"),
        ("pass", "def on_session_end(self, ctx): return 0", "must return None, not 0"),
        ("ctx.observer(phases.DRIVER_RAW_ARGUMENTS, fn=lambda f: 'x')", "", "must return None"),
        ("ctx.observer(phases.DRIVER_RAW_ARGUMENTS)", "", "ctx.observer(...) got no fn="),
        (
            "pass",
            "def on_session_begin(self, ctx): ctx.option('--late')",
            "registration is open only in the register hook, not in on_session_begin",
        ),
    ],
)
def test_misused_hooks_are_errors(work, register, methods, message):
    error = work.neverc_error(work.plugin(register, methods), "-c", "a.c")
    assert all(part in error for part in message.split("*"))


def test_what_outlives_its_callback_raises(work):
    plugin = work.plugin(
        """
        self.kept = [lambda: ctx.option("--late"), lambda: ctx.state]
        scope = ctx.ffi
        table = core.CORE.query(scope)
        slot = table.function("CheckCancelled")
        self.kept += [lambda: scope.handle, lambda: table.call("GetLastError", None), slot]

        @ctx.interceptor(phases.DRIVER_RAW_ARGUMENTS)
        def keep(frame, proceed):
            self.kept += [lambda: frame.arguments, frame.check_cancelled, proceed]
            self.frame = frame
            thread = threading.Thread(target=self.expect_error, args=[frame.check_cancelled])
            thread.start()
            thread.join()
            proceed()
        """,
        """
        def expect_error(self, use):
            try:
                use()
            except RuntimeError as error:
                print(error)
        def on_session_end(self, ctx):
            for use in self.kept:
                self.expect_error(use)
            print(repr(self.frame))
        """,
        header="import threading\nfrom neverc_plugin.domains import core",
    )
    on_thread, *later, shown = work.neverc(plugin, "-c", "a.c").stdout.splitlines()
    assert "on a thread where no callback is running" in on_thread
    assert len(later) == 8
    assert all("has expired" in line for line in later)
    assert shown == "<Frame, expired>"
