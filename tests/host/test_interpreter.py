"""The embedded interpreter: what it loads, what it leaves alone, and how it ends."""

import signal

import pytest

from tests.support import BUILD, NEVERC
from tools import conda


def test_the_environment_does_not_change_what_loads(work):
    for folder in (".", "path", "user/lib/python3.12/site-packages"):
        work.write(f"{folder}/random.py", "raise SystemExit('the wrong random')")
    work.write("user/lib/python3.12/site-packages/from_user.py", "")
    work.write("path/from_path.py", "")
    plugin = work.plugin(
        "print(sys.version_info[:3], sys.prefix, find_spec('from_user'), hash('seeded'))",
        header="import from_path, random, sys\nfrom importlib.util import find_spec",
    )
    env = {"PYTHONHOME": "/absent", "PYTHONUSERBASE": work / "user", "PYTHONPATH": ":path"}
    printed = work.neverc(plugin, "-c", "a.c", env=env).stdout
    assert printed.startswith(f"(3, 12, 10) {BUILD.resolve() / 'python'} None ")
    assert work.neverc(plugin, "-c", "a.c", env=env).stdout == printed


def test_each_script_has_its_own_module_and_neighbours(work):
    plugins = []
    for name in "ab":
        work.write(f"{name}/helper.py", "from parts.deep import NAME")
        work.write(f"{name}/parts/__init__.py", "")
        work.write(f"{name}/parts/deep.py", f"NAME = '{name}'")
        work.plugin("import helper, parts.deep; print(helper.NAME, parts.deep.NAME)", name=name)
        (work / f"{name}.py").rename(work / name / "plugin.py")
        plugins.append(f"-fplugin={name}/plugin.py")
    assert work.neverc(*plugins, "-c", "a.c").stdout == "a a\nb b\n"


def test_exit_flushes_files_runs_handlers_and_releases_objects(work):
    plugin = work.plugin(
        """
        print("no newline", end="")
        sys.leaked = open("open.txt", "w")
        sys.leaked.write("kept")
        self.packed = gzip.open("open.gz", "wt")
        self.packed.write("packed")
        atexit.register(print, ", at exit", end="")
        threading.Thread(target=lambda: time.sleep(0.2) or print(", thread", end="")).start()
        """,
        "def __del__(self): print(', released')",
        header="import atexit, gzip, sys, threading, time",
    )
    assert work.neverc(plugin, "-c", "a.c").stdout == "no newline, thread, at exit, released\n"
    assert work.read("open.txt") == "kept"
    assert work.run("gzip", "-dc", "open.gz").stdout == "packed"


@pytest.mark.parametrize("flags", [["-E"], ["-M"], ["-S", "-o", "-"]])
def test_printing_stays_out_of_the_compilers_output(work, flags):
    result = work.neverc(work.plugin("print('noise')", header="print('noise')"), *flags, "a.c")
    assert result.stderr == "noise\nnoise\n"
    assert "a.c" in result.stdout
    assert "noise" not in result.stdout


@pytest.mark.parametrize(
    "statement",
    [
        "sys.stdout.close()",
        "sys.stdout = None",
        "sys.stdout = io.StringIO()",
        "sys.dead = weakref.proxy(set())",
    ],
)
def test_exit_bears_what_python_itself_bears(work, statement):
    header = "import io, sys, weakref"
    plugin = work.plugin(f"print('printed'); {statement}", header=header)
    assert work.neverc(plugin, "-c", "a.c").stdout == "printed\n"
    plugin = work.plugin(f"{statement}; raise ValueError('the reason')", header=header)
    assert "ValueError: the reason" in work.neverc_error(plugin, "-c", "a.c")


def test_a_forked_child_never_returns_into_the_compiler(work):
    plugin = work.plugin(
        methods="""
        def on_task_end(self, ctx):
            for ending in ("pass", "sys.exit(7)", "sys.exit()", "1 / 0"):
                if not (child := os.fork()):
                    return exec(ending)
                print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
        """,
        header="import os, sys",
    )
    result = work.neverc(plugin, "-c", "a.c")
    assert result.stdout.split() == ["0", "7", "0", "1"]
    assert "ZeroDivisionError" in result.stderr
    assert "a.o" in work.files()


def test_an_object_under_another_class_is_refused(work):
    register = "ctx.__class__ = objects.Continuation; ctx()"
    plugin = work.plugin(register, header="from neverc_plugin import objects")
    assert "is not callable" in work.neverc_error(plugin, "-c", "a.c")


def test_collections_are_sequences(work):
    pick = "lambda frame, module: print(random.sample(module.functions, 1)[0].name)"
    register = f"ctx.module_pass(phases.IR_PASS_PRE_OPT, fn={pick})"
    assert work.neverc(work.plugin(register, header="import random"), "a.c").stdout == "main\n"


def test_ctrl_c_stops_a_python_loop(work):
    plugin = work.plugin(
        "ctx.function_pass(phases.IR_PASS_PRE_OPT, fn=self.spin)",
        """
        def spin(self, frame, function):
            try:
                print("spinning", flush=True)
                while True:
                    pass
            except KeyboardInterrupt:
                try:
                    frame.check_cancelled()
                except RuntimeError as error:
                    print(error)
                raise
        def on_destroy(self, ctx):
            print("ended")
        """,
        header="import asyncio",
    )
    with work.start(NEVERC, plugin, "-c", "a.c") as process:
        assert process.stdout.readline() == "spinning\n"
        process.send_signal(signal.SIGINT)
        stdout, stderr = process.communicate(timeout=60)
    assert stdout == "CORE.CheckCancelled: the compilation is cancelled\nended\n"
    assert (process.returncode, "Traceback" in stderr) == (-signal.SIGINT, False)
    assert work.files() == {"a.c", "plugin.py"}


def test_locale_and_signals_are_left_alone(work):
    show = "print(locale.setlocale(locale.LC_CTYPE), signal.getsignal(signal.SIGINT))"
    plugin = work.plugin(show, header="import locale, signal")
    assert work.neverc(plugin, "-c", "a.c", env={"LC_ALL": "C.UTF-8"}).stdout == "C None\n"


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_other_processes_work(work, method):
    work.write("helper.py", "def square(x): return x * x")
    plugin = work.plugin(
        "ctx.function_pass(phases.IR_PASS_PRE_OPT, fn=self.use)",
        f"""
        def use(self, frame, function):
            print(subprocess.check_output(["echo", "child"], text=True), end="", flush=True)
            with multiprocessing.get_context("{method}").Pool(2) as pool:
                print(pool.map(helper.square, [2, 3]))
        """,
        header="import helper, multiprocessing, subprocess",
    )
    result = work.neverc(plugin, "a.c")
    assert (result.stdout, result.stderr) == ("child\n[4, 9]\n", "")
    assert work.execute() == ""


@pytest.mark.parametrize(
    ("head", "encoding", "newline"),
    [("", "utf-8", "\n"), ("", "utf-8-sig", "\r\n"), ("# coding: big5\n", "big5", "\r\n")],
)
def test_scripts_as_people_save_them(work, head, encoding, newline):
    work.plugin("ctx.emit_remark('中文 ' + __file__.split('/')[-2]); print('中文')")
    text = (head + work.read("plugin.py")).replace("\n", newline)
    work.write("外 掛/插件.py", text.encode(encoding))
    result = work.neverc("-fplugin=外 掛/插件.py", "-c", "a.c", env={"LC_ALL": "C"})
    assert (result.stdout, result.stderr) == (
        "中文\n",
        "neverc: remark: 中文 外 掛 [test.plugin]\n",
    )


def test_arguments_that_are_not_utf8_make_the_round_trip(work):
    plugin = work.plugin(
        "ctx.option('--text', 'separate', 'string')",
        """
        def on_session_begin(self, ctx):
            ctx.emit_remark(ctx.option_value('--text'))
            print(ctx.option_value('--text'))
        """,
    )
    result = work.neverc(plugin, "--text", "a\udcffb", "-c", "a.c")
    assert (result.stdout, result.stderr) == (
        "a\udcffb\n",
        "neverc: remark: a\udcffb [test.plugin]\n",
    )


def test_quick_edits_never_run_stale_bytecode(work):
    for number in range(3):
        work.write("helper.py", f"NUMBER = {number}")
        plugin = work.plugin(f"import helper; print({number}, helper.NUMBER)")
        work.run("touch", "-d", "2020-01-01", "helper.py", "plugin.py")
        printed = work.neverc(plugin, "-c", "a.c", env={"PYTHONDONTWRITEBYTECODE": ""}).stdout
        assert printed == f"{number} {number}\n"
    assert len(list(work.path.glob("__pycache__/*"))) == 2


@pytest.mark.parametrize("cache_is_blocked", [False, True])
def test_many_compilers_start_at_once(work, cache_is_blocked):
    # Root can write anywhere, so a file in the cache folder's place stands for a read-only folder.
    if cache_is_blocked:
        work.write("__pycache__", "")
    work.write("helper.py", "WORD = 'ready'")
    plugin = work.plugin("import helper; print(helper.WORD)")
    env = {"PYTHONDONTWRITEBYTECODE": ""}
    processes = [work.start(NEVERC, plugin, "-fsyntax-only", "a.c", env=env) for _ in range(50)]
    assert {process.communicate() for process in processes} == {("ready\n", "")}


def test_an_sdk_of_another_version_is_refused(work):
    work.run("cp", "-r", BUILD / "pluginsdk/python", "sdk")
    plugin = work.plugin("import neverc_plugin; print(neverc_plugin.__file__)")
    env = {"PYTHONPATH": work / "sdk"}
    assert work.neverc(plugin, "-c", "a.c", env=env).stdout.startswith(str(work / "sdk"))
    work.write("sdk/neverc_plugin/_digest.py", "DIGEST = 'other'")
    assert "is the SDK of another version" in work.neverc_error(plugin, "-c", "a.c", env=env)


@pytest.mark.campaign
def test_compiled_packages_from_an_environment(work):
    plugin = work.plugin("import numpy; print(numpy.arange(5).sum())")
    option = f"--plugin-python-env={conda.environment('numpy')}"
    assert work.neverc(plugin, option, "-c", "a.c").stdout == "10\n"


def test_packages_from_an_environment(work):
    work.run(BUILD / "python/bin/python3", "-m", "venv", "--without-pip", "my env")
    work.write("my env/lib/python3.12/site-packages/extra.py", "VALUE = 10")
    plugin = work.plugin("import extra; print(extra.VALUE)")
    assert "No module named 'extra'" in work.neverc_error(plugin, "-c", "a.c")
    assert work.neverc(plugin, "--plugin-python-env=my env", "-c", "a.c").stdout == "10\n"
    work.write("old/lib/python3.11/site-packages/extra.py", "")
    error = work.neverc_error(plugin, "--plugin-python-env=old", "-c", "a.c")
    assert "is not an environment for python3.12: it is for python3.11" in error
