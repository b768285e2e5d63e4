"""Jobs with plugins: tasks, diagnostics, standing in for a job, and every way to fail."""

import os
import signal

import pytest

from tests.support import NEVERC

PHASES = ["RAW_ARGUMENTS", "PARSED_ARGUMENTS", "SELECT_TOOLCHAIN", "BUILD_ACTIONS", "BUILD_JOBS"]
PHASES += ["EXECUTE_JOB", "DEPENDENCIES"]


def test_the_order_of_phases_and_tasks(work, main, printed):
    plugin = work.plugin(
        f"""
        for name in {PHASES}:
            ctx.observer(getattr(phases, "DRIVER_" + name), when=("before", "after"),
                         fn=lambda frame, name=name: print(repr(f"{{frame.when}} {{name}}")))
        """,
        """
        def on_task_begin(self, ctx): print(repr(f"begin {ctx.kind} {ctx.task_name}"))
        def on_task_end(self, ctx): print(repr("end"))
        """,
    )
    planning = [f"{when} {name}" for name in PHASES[:5] for when in ("before", "after")]
    assert printed(plugin, "-MD", main) == [
        *planning,
        *("begin translation_unit main.c", "before EXECUTE_JOB"),
        *("before DEPENDENCIES", "after DEPENDENCIES", "after EXECUTE_JOB", "end"),
        *("begin link a.out", "before EXECUTE_JOB", "after EXECUTE_JOB", "end"),
    ]


def test_outside_tools_have_tasks_and_routes(work, main, at, printed):
    body = "print((frame.kind, frame.job.kind, frame.cpu, '+avx2' in frame.features))"
    arguments = ("-fno-integrated-as", "-fuse-ld=bfd", "-march=x86-64-v2", "-mavx2", main)
    assert printed(at("observer", "EXECUTE_JOB", body), *arguments) == [
        ("translation_unit", "compile", "x86-64-v2", True),
        ("assembly", "assemble", "x86-64-v2", True),
        ("link", "link", "x86-64-v2", True),
    ]


def test_outputs_appear_at_the_commit(work, main, at, printed):
    body = """
        [output] = frame.job.outputs
        assert frame.input_handle is not None
        print((frame.when, os.path.exists(output.staged_path), os.path.exists(output.path)))
        """
    moments = 'when=("before", "after", "after_commit")'
    assert printed(
        at("observer", "EXECUTE_JOB", body, moments, header="import os"), "-c", main
    ) == [
        ("before", False, False),
        ("after", True, False),
        ("after_commit", True, True),
    ]


def test_an_interceptor_edits_what_the_job_wrote(work, at):
    body = """
        if proceed():
            path = pathlib.Path(frame.job.outputs[0].staged_path)
            path.write_text(path.read_text().upper())
        """
    plugin = at("interceptor", "EXECUTE_JOB", body, header="import pathlib")
    assert work.neverc(plugin, "-E", "-P", "-", input="word").stdout == "WORD\n"
    assert "error: on purpose" in work.neverc_error(plugin, "-E", "-", input="#error on purpose")


def test_a_provider_replaces_the_compile(work, main, at):
    work.neverc("-c", "-DVALUE=8", main, "-o", "prebuilt.o")
    body = 'shutil.copy("prebuilt.o", frame.job.outputs[0].staged_path)'
    work.neverc(at("provider", "EXECUTE_JOB", body, 'only="compile"', header="import shutil"), main)
    assert work.execute() == "8"


def test_a_provider_runs_the_job_and_learns_what_it_used(work, at, printed):
    work.write("a.c", '#if !__has_include("absent.h")\n#warning missing\n#endif\n')
    body = "job = frame.job; print((job.run(), job.warning_count, job.files_consulted))"
    [(succeeded, warnings, files)] = printed(at("provider", "EXECUTE_JOB", body), "-c", "a.c")
    assert (succeeded, warnings) == (True, 1)
    assert {"a.c", "absent.h", "plugin.py"} <= {os.path.basename(path) for path in files}  # noqa: PTH119


@pytest.mark.parametrize(
    ("role", "body", "keywords", "complaint"),
    [
        ("provider", "pass", "", "took over the job for 'main.o'"),
        ("interceptor", "pass", "", "took over the job for 'main.o'"),
        ("provider", "frame.job.run(); frame.job.run()", "", "has run already"),
        ("interceptor", "frame.job.run()", "", "only a job's provider"),
        ("provider", "pass", "only='compiler'", "did you mean 'compile'?"),
    ],
)
def test_mistakes_in_standing_in(work, main, at, role, body, keywords, complaint):
    work.write("main.o", "stale")
    assert complaint in work.neverc_error(at(role, "EXECUTE_JOB", body, keywords), "-c", main)
    assert work.files() == {main, "plugin.py"}


@pytest.mark.parametrize("when", ["before", "after"])
@pytest.mark.parametrize("phase", PHASES)
def test_an_error_at_any_phase_leaves_nothing(work, main, at, phase, when):
    work.write("a.out", "stale")
    plugin = at("observer", phase, 'frame.emit_error("no", code=3)', f"when={when!r}")
    errors = work.neverc_error(plugin, "-MD", main, env={"TMPDIR": work.path})
    assert errors.startswith("neverc: error: no [test.plugin:3]\n")
    assert work.files() == {main, "plugin.py"}


@pytest.mark.parametrize("hook", ["on_task_end", "on_session_end", "on_destroy"])
def test_a_late_failure_takes_every_output(work, main, hook):
    work.write("last.c", "")
    plugin = work.plugin(methods=f"def {hook}(self, ctx): assert ctx.task_name == 'main.c'")
    assert "AssertionError" in work.neverc_error(plugin, "-c", "-MD", main, "last.c")
    assert work.files() == {main, "last.c", "plugin.py"}


def test_a_plugin_that_does_not_load_leaves_no_stale_output(work, main):
    work.write("main.o", "stale")
    work.neverc_error(work.python_plugin("oops("), "--its-option", "42", "-c", main)
    assert work.files() == {main, "plugin.py"}


@pytest.mark.parametrize("phase", ["RAW_ARGUMENTS", "EXECUTE_JOB", "DEPENDENCIES"])
def test_warnings_obey_the_command_line(work, main, at, phase):
    plugin = at("observer", phase, 'frame.emit_warning("100%0"); frame.emit_remark("seen")')
    remark = "neverc: remark: seen [test.plugin]\n"
    arguments = (plugin, "-c", "-MD", main)
    assert work.neverc(*arguments).stderr == "neverc: warning: 100%0 [test.plugin]\n" + remark
    assert work.neverc(*arguments, "-w").stderr == remark
    assert "neverc: warning: 100%0" in work.neverc(*arguments, "-Werror", "-Wno-error").stderr
    assert "neverc: error: 100%0" in work.neverc_error(*arguments, "-Werror")


def test_end_hooks_are_heard_after_a_fatal_error(work):
    work.write("a.c", '#include "absent.h"')
    plugin = work.plugin(methods='def on_task_end(self, ctx): ctx.emit_remark("ended")')
    assert "remark: ended" in work.neverc_error(plugin, "-c", "a.c")


@pytest.mark.parametrize("concurrency", ["session_serial", "thread_safe"])
def test_threads_need_every_plugins_consent(work, at, concurrency):
    threaded = concurrency == "thread_safe" and len(os.sched_getaffinity(0)) > 1
    # The two jobs meet only if they run at once; the first then reports last.
    plugin = at(
        "observer",
        "EXECUTE_JOB",
        f"""
        if {threaded} and frame.task_name == "a.c":
            assert second.wait(300)
        main = threading.get_native_id() == os.getpid()
        frame.emit_remark(f"{{frame.task_name}} {{main}}")
        second.set()
        """,
        header="import os, threading; second = threading.Event()",
        concurrency=concurrency,
    )
    log = work.neverc(plugin, "-c", work.write("a.c", "").name, work.write("b.s", "").name).stderr
    assert [line.split()[2:4] for line in log.splitlines()] == [
        ["a.c", "True"],
        ["b.s", str(not threaded)],
    ]


@pytest.mark.parametrize("phase", PHASES)
def test_termination_at_any_phase_leaves_nothing(work, main, at, phase):
    body = "os.kill(os.getpid(), 15)"
    plugin = at("observer", phase, body, 'when="after"', header="import os")
    work.neverc(plugin, "-MD", main, status=-signal.SIGTERM, env={"TMPDIR": work.path})
    assert work.files() == {main, "plugin.py"}


def test_a_kill_leaves_nothing_that_looks_finished(work, main, at):
    plugin = at(
        "observer", "EXECUTE_JOB", "os.kill(os.getpid(), 9)", 'when="after"', header="import os"
    )
    work.neverc(plugin, "-c", "-MD", main, status=-signal.SIGKILL)
    assert {name for name in work.files() if not name.endswith(".tmp")} == {main, "plugin.py"}


def test_ctrl_c_cancels_the_session(work, main):
    plugin = work.plugin(
        'ctx.observer(phases.DRIVER_EXECUTE_JOB, when="after", fn=self.spin, only="link")',
        """
        def spin(self, frame):
            print("spinning", flush=True)
            while True:
                pass

        def on_session_end(self, ctx):
            print("ended")
        """,
    )
    with work.start(NEVERC, plugin, "-MD", main) as compiler:
        assert compiler.stdout.readline() == "spinning\n"
        compiler.send_signal(signal.SIGINT)
        assert compiler.communicate()[0] == "ended\n"
    assert compiler.returncode == -signal.SIGINT
    assert work.files() == {main, "plugin.py"}


def test_ctrl_c_stops_a_compiler_that_is_busy_between_callbacks(work):
    work.write("a.c", '#include "pipe"\n')
    os.mkfifo(work / "pipe")
    with work.start(NEVERC, work.plugin(), "-c", "a.c") as compiler, (work / "pipe").open("w"):
        compiler.send_signal(signal.SIGINT)
        assert compiler.wait() == -signal.SIGINT


def test_a_plugins_own_processes_and_pipes_are_its_own_affair(work, main, at):
    body = """
        child = os.fork()
        if child == 0:
            os.kill(os.getpid(), 15)
        os.waitpid(child, 0)
        reader, writer = os.pipe()
        os.close(reader)
        try:
            os.write(writer, b"x")
        except BrokenPipeError:
            print("broken")
        """
    plugin = at("observer", "EXECUTE_JOB", body, 'when="after", only="link"', header="import os")
    assert work.neverc(plugin, main).stdout == "broken\n"
    assert work.execute() == "0"


@pytest.mark.parametrize(
    ("call", "status", "complaint"),
    [
        ("abort()", -signal.SIGABRT, "inside plugin 'test.plugin', at neverc.driver.execute_job"),
        ("strlen(None)", -signal.SIGSEGV, "Segmentation fault\nneverc: note: this happened inside"),
        ("exit(0)", 1, "plugin 'test.plugin' called exit(0) at neverc.driver.execute_job"),
    ],
)
def test_native_code_that_ends_the_process_is_named(work, main, at, call, status, complaint):
    body = f"ctypes.CDLL(None).{call}"
    plugin = at("observer", "EXECUTE_JOB", body, 'when="after"', header="import ctypes")
    environment = {"LLVM_DISABLE_SYMBOLIZATION": 1}
    assert complaint in work.neverc(plugin, "-c", main, status=status, env=environment).stderr
    assert work.files() == {main, "plugin.py"}
