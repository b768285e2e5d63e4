"""Every phase fires, `before` and `after`, for a Python plugin and for a C plugin alike."""

from tests.conformance import scenarios
from tests.support.targets import on_targets

PYTHON = """
    self.seen = set()
    for phase in phases.ALL_PHASES:
        ctx.observer(phase, ("before", "after"), lambda f: self.seen.add(f"{f.phase} {f.when}"))
"""
REPORT = "def on_session_end(self, ctx): print(*self.seen, sep='\\n')"

NATIVE = r"""
    #include "neverc/plugin.h"
    #include <stdio.h>
    static const NevercCoreAPI *core;
    static const char *const names[] = {NAMES};
    enum { COUNT = sizeof names / sizeof *names };
    static char seen[COUNT][2];

    static NevercStatus observe(void *marks, NevercFrame frame) {
      NevercName when;
      NEVERC_TRY(core->GetWhen(frame, &when));
      ((char *)marks)[when[0] == 'a'] = 1;
      return NEVERC_STATUS_OK;
    }
    static NevercStatus subscribe(void *data, NevercContext context) {
      for (int i = 0; i < COUNT; i++) {
        NevercObserverDescriptor observer = {sizeof observer, names[i],
            NEVERC_WHEN_BEFORE | NEVERC_WHEN_AFTER, observe, .UserData = seen[i]};
        NEVERC_TRY(core->RegisterObserver(context, &observer));
      }
      return NEVERC_STATUS_OK;
    }
    static NevercStatus report(void *data, NevercContext context) {
      for (int i = 0; i < 2 * COUNT; i++)
        if (seen[i / 2][i % 2])
          printf("%s %s\n", names[i / 2], i % 2 ? "after" : "before");
      return NEVERC_STATUS_OK;
    }
    const NevercPluginDescriptor *neverc_plugin_entry(const NevercCoreAPI *table) {
      static const NevercPluginDescriptor plugin = {NEVERC_PLUGIN_HEADER, "test.native", "Native",
          "1.0.0", .Register = subscribe, .OnSessionEnd = report};
      core = table;
      return &plugin;
    }
"""


def listed(work, option):
    return [line.split()[0] for line in work.neverc(option).stdout.splitlines()]


def check_all_fire(work, observer, absent=()):
    seen = set()
    for arguments in scenarios.prepare(work):
        seen.update(work.neverc(observer, *arguments).stdout.splitlines())
    phases = set(listed(work, "--list-phases")) - set(absent)
    assert {f"{name} {when}" for name in phases for when in ("before", "after")} - seen == set()


def test_the_whole_interface_is_published(work):
    assert len(set(listed(work, "--list-phases"))) == 130
    assert len(set(listed(work, "--list-interfaces"))) == 36


def test_every_phase_fires_for_python(work):
    check_all_fire(work, work.plugin(PYTHON, REPORT))


@on_targets()
def test_every_phase_fires_on_each_target(cross):
    absent = [] if cross.target.name == "aarch64" else ["neverc.mir.pass.post_legalize"]
    # These instruction sets have only one form of each instruction.
    absent += ["neverc.mc.emission.relaxation_round"] * (cross.target.name in ("arm", "thumb1"))
    check_all_fire(cross, cross.plugin(PYTHON, REPORT), absent)


def test_every_phase_fires_for_c(work):
    macros = [name.upper().replace(".", "_") for name in listed(work, "--list-phases")]
    names = ",".join(macro.replace("NEVERC_", "NEVERC_PHASE_", 1) for macro in macros)
    check_all_fire(work, work.c_plugin(NATIVE, f"-DNAMES={names}"))
