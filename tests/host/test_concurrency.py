"""The concurrency and reentrancy models, with the compiler's real threads."""

import os

import pytest

# Each task waits inside a callback for another to be there too. Where that must never happen, the
# wait is short: it only gives a broken lock its chance to show.
PATIENCE = {"thread_safe": 300, "session_serial": 0.05, "process_serial": 0.05}

PYTHON = """
import threading
from neverc_plugin import Plugin, phases

@Plugin(id="test.meeting", name="Meeting", version="1.0.0", concurrency="{model}")
class Meeting:
    def register(self, ctx):
        self.inside, self.threads, self.met = [], set(), threading.Event()
        ctx.observer(phases.{phase}, fn=self.wait)

    def wait(self, frame):
        self.threads.add(threading.get_ident())
        self.inside.append(frame.task_id)
        if len(self.inside) > 1:
            self.met.set()
        self.met.wait({patience})
        self.inside.remove(frame.task_id)

    def on_session_end(self, ctx):
        print(int(self.met.is_set()), int(len(self.threads) > 1))
"""

C = """
#include <neverc/plugin.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

static const NevercCoreAPI *core;
static atomic_int inside, met, threads;

static NevercStatus wait_inside(void *data, NevercFrame frame) {{
  static _Thread_local int counted;
  threads += !counted++;
  met |= ++inside > 1;
  for (int i = 0; i < {patience} * 1000 && !met; i++)
    usleep(1000);
  inside--;
  return NEVERC_STATUS_OK;
}}

static NevercStatus subscribe(void *data, NevercContext context) {{
  NevercObserverDescriptor observer = {{sizeof observer, NEVERC_PHASE_{phase}, 0, wait_inside}};
  return core->RegisterObserver(context, &observer);
}}

static NevercStatus report(void *data, NevercContext context) {{
  printf("%d %d\\n", met, threads > 1);
  return NEVERC_STATUS_OK;
}}

const NevercPluginDescriptor *neverc_plugin_entry(const NevercCoreAPI *host) {{
  static const NevercPluginDescriptor plugin = {{
      NEVERC_PLUGIN_HEADER, "test.meeting", "Meeting", "1.0.0", NEVERC_CONCURRENCY_{MODEL},
      .Register = subscribe, .OnSessionEnd = report}};
  core = host;
  return &plugin;
}}
"""

SOURCES = ("a.c", "b.c", "c.c", "d.c")


@pytest.fixture(params=["python", "c"])
def meeting(request, work):
    """Runs the compiler with a plugin that waits at a phase.

    Gives whether two callbacks were ever running at once, and whether several threads called.
    """
    for name in SOURCES[1:]:
        work.write(name, f"int {name[0]}(void) {{ return 1; }}")

    def run(model, phase, *arguments, patience=None):
        fields = {"model": model, "MODEL": model.upper(), "phase": phase}
        fields["patience"] = PATIENCE[model] if patience is None else patience
        if request.param == "python":
            plugin = work.python_plugin(PYTHON.format(**fields))
        else:
            plugin = work.c_plugin(C.format(**fields))
        return tuple(word == "1" for word in work.neverc(plugin, *arguments).stdout.split())

    return run


@pytest.mark.parametrize("model", PATIENCE)
@pytest.mark.parametrize(
    ("phase", "flags"),
    [
        ("LTO_POST_OPT", "-flto=thin -Wl,--thinlto-jobs=4"),
        ("CODEGEN_COARSE_LOWER", "-flto -Wl,--lto-partitions=4"),
    ],
    ids=["thin", "partitions"],
)
def test_only_thread_safe_plugins_overlap_on_the_links_workers(meeting, model, phase, flags):
    assert meeting(model, phase, *flags.split(), *SOURCES) == (model == "thread_safe", True)


@pytest.mark.parametrize("model", PATIENCE)
def test_only_thread_safe_plugins_overlap_on_several_inputs(meeting, model):
    overlaps = model == "thread_safe" and len(os.sched_getaffinity(0)) > 1
    patience = None if overlaps else PATIENCE["session_serial"]
    seen = meeting(model, "IR_PASS_PRE_OPT", "-c", *SOURCES, patience=patience)
    assert seen == (overlaps, overlaps)


def test_a_serial_plugin_does_not_hold_up_a_thread_safe_one_in_a_link(work, meeting):
    serial = work.plugin("ctx.observer(phases.LTO_POST_OPT, fn=lambda frame: None)", name="serial")
    flags = (serial, "-flto=thin", "-Wl,--thinlto-jobs=4")
    assert meeting("thread_safe", "LTO_POST_OPT", *flags, *SOURCES) == (True, True)


REENTERING_PYTHON = """
    ctx.object_reader("mine", magic=b"MINE", fn=lambda frame, data, file: print("entered"))
    ctx.observer(phases.IR_PASS_PRE_OPT, fn=lambda frame: frame.read_object(b"MINE") and None)
"""

REENTERING_C = """
#include <neverc/object/core.h>
#include <neverc/object/format.h>
#include <neverc/plugin.h>
#include <stdio.h>

static const NevercCoreAPI *core;
static const NevercObjectAPI *objects;
static const NevercBytes magic = {(const uint8_t *)"MINE", 4};

static NevercStatus enter(void *data, NevercFrame frame, NevercBytes bytes, NevercObjectFile file) {
  puts("entered");
  return NEVERC_STATUS_OK;
}

static NevercStatus call_slot(void *data, NevercFrame frame) {
  NevercObjectFile file;
  return objects->Read(frame, magic, &file);
}

static NevercStatus subscribe(void *data, NevercContext context) {
  const NevercObjectFormatAPI *formats;
  NEVERC_TRY(NEVERC_QUERY(core, OBJECT, &objects));
  NEVERC_TRY(NEVERC_QUERY(core, OBJECT_FORMAT, &formats));
  NevercObjectReaderDescriptor reader = {sizeof reader, "mine", magic, enter};
  NEVERC_TRY(formats->RegisterReader(context, &reader));
  NevercObserverDescriptor observer = {sizeof observer, NEVERC_PHASE_IR_PASS_PRE_OPT, 0, call_slot};
  return core->RegisterObserver(context, &observer);
}

const NevercPluginDescriptor *neverc_plugin_entry(const NevercCoreAPI *host) {
  static const NevercPluginDescriptor plugin = {
      NEVERC_PLUGIN_HEADER, "test.plugin", "Plugin", "1.0.0", .Reentrancy = REENTRANCY,
      .Register = subscribe};
  core = host;
  return &plugin;
}
"""


@pytest.mark.parametrize("language", ["python", "c"])
def test_a_slot_calls_its_caller_back_only_if_that_is_reentrant(work, language):
    def plugin(reentrancy):
        if language == "python":
            return work.plugin(REENTERING_PYTHON, reentrancy=reentrancy)
        return work.c_plugin(REENTERING_C, f"-DREENTRANCY=NEVERC_REENTRANCY_{reentrancy.upper()}")

    assert work.neverc(plugin("allowed"), "-c", "a.c").stdout == "entered\n"
    refused = work.neverc(plugin("none"), "-c", "a.c", status=1)
    assert refused.stdout == ""
    assert "only a reentrant plugin can call its own reader" in refused.stderr
