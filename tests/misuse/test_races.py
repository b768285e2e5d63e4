"""Threaded compiles with plugins, under ThreadSanitizer."""

import shutil

import pytest

from neverc_plugin.phases import ALL_PHASES
from tests.misuse.runs import HERE
from tests.misuse.sanitizers import REPORTED, SANITIZER_SETTINGS, sanitized_compiler
from tests.support import BUILD, EXAMPLES, ROOT

pytestmark = pytest.mark.campaign

# Python's lock would order the threads and hide their races, so this one is native.
NATIVE = r"""
    #include <neverc/plugin.h>
    #include <neverc/source/io.h>
    #include <stdio.h>

    static const NevercCoreAPI *core;
    static const NevercIOAPI *io;

    static NevercStatus observe(void *data, NevercFrame frame) {
      const char *triple;
      NEVERC_TRY(core->GetTargetTriple(frame, &triple));
      return core->DependOn(frame, "subject.h");
    }

    static NevercStatus end_task(void *data, NevercContext context) {
      char path[40];
      uint64_t task;
      NEVERC_TRY(core->GetTaskId(context, &task));
      snprintf(path, sizeof path, "task%d.txt", (int)task);
      NEVERC_TRY(io->WriteOutput(context, path, (NevercText){"done", 4}, false));
      return core->EmitWarning(context, "ended", 1, NEVERC_NO_HANDLE);
    }

    static NevercStatus register_all(void *data, NevercContext context) {
      static const char *const phases[] = {PHASES};
      for (size_t i = 0; i < sizeof phases / sizeof *phases; i++) {
        NevercObserverDescriptor observer = {sizeof observer, phases[i], 7, observe};
        NEVERC_TRY(core->RegisterObserver(context, &observer));
      }
      return NEVERC_QUERY(core, IO, &io);
    }

    const NevercPluginDescriptor *neverc_plugin_entry(const NevercCoreAPI *host) {
      static const NevercPluginDescriptor plugin = {
          NEVERC_PLUGIN_HEADER, "test.native", "Native", "1.0.0", NEVERC_CONCURRENCY_THREAD_SAFE,
          .Register = register_all, .OnTaskEnd = end_task};
      core = host;
      return &plugin;
    }
"""
# Whatever a frame has, and whatever each of those objects has.
READ_EVERYTHING = """
    seen = set()

    def read(found, depth):
        for name in dir(found):
            with contextlib.suppress(RuntimeError):
                value = getattr(found, name)
                if depth and isinstance(value, Object):
                    read(value, depth - 1)

    def observe(frame):
        if (frame.phase, frame.task_id) not in seen:
            seen.add((frame.phase, frame.task_id))
            read(frame, 1)

    for phase in phases.ALL_PHASES:
        ctx.observer(phase, when="after", fn=observe)
"""


@pytest.fixture(scope="module")
def compiler():
    return sanitized_compiler("thread")


def native_plugins(work):
    names = ", ".join(f'"{phase}"' for phase in ALL_PHASES)
    negate = (ROOT / "pluginsdk/examples/negate.c").read_text()
    threaded = negate.replace(
        ".Register", ".Concurrency = NEVERC_CONCURRENCY_THREAD_SAFE, .Register"
    )
    return [work.c_plugin(NATIVE.replace("PHASES", names)), work.c_plugin(threaded, name="negate")]


def python_plugins(work):
    header = "import contextlib\nfrom neverc_plugin.objects import Object"
    reader = work.plugin(READ_EVERYTHING, header=header, concurrency="thread_safe")
    return [reader, f"-fplugin={EXAMPLES / 'ollvm/ollvm_plugin.py'}", "--ollvm-sub"]


def write_units(work):
    shutil.copy(HERE / "inputs/subject.h", work.path)
    source = (HERE / "inputs/subject.c").read_text()
    return [work.write(f"unit{n}.c", source.replace("main(", f"main{n or ''}(")) for n in range(4)]


@pytest.mark.parametrize("plugins", [native_plugins, python_plugins])
@pytest.mark.parametrize("flags", ["-O0 -g -MD", "-O2 --sarif=report.sarif", "-O2 -flto=thin"])
def test_threads_do_not_race(work, compiler, plugins, flags):
    options = (*flags.split(), "-Wl,--allow-multiple-definition,--thinlto-jobs=4")
    work.run(compiler, *plugins(work), *options, *write_units(work), env=SANITIZER_SETTINGS)
    assert work.execute() == "one\n16 7\n"


def test_a_race_would_be_seen(work, compiler):
    racy = NATIVE.replace("const char *triple;", "static const char *triple; triple = NULL;")
    work.write("racy.c", racy.replace("PHASES", "NEVERC_PHASE_PREP_TOKEN"))
    work.clang("-shared", "-fPIC", "-fsanitize=thread", f"-I{BUILD / 'include'}", "racy.c")
    command = (compiler, "-fplugin=./a.out", "-c", *write_units(work))
    assert "data race" in work.run(*command, status=REPORTED, env=SANITIZER_SETTINGS).stderr
