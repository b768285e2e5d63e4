"""What the schema says of each phase is what the compiler does."""

import pytest

from tests.conformance import scenarios
from tools.generate.schema import read_schema
from tools.project import ROOT

PHASES = read_schema(ROOT / "neverc/schema")
LISTED = {member for phase in PHASES for member in phase.frame}

# Records each phase that fires, with the properties that answer there.
SURVEY = """
    from neverc_plugin.objects import Frame
    properties = [name for name in {listed} if not callable(getattr(Frame, name))]
    self.seen = set()

    def survey(frame):
        self.seen.add(f"{{frame.phase}} phase")
        for name in properties:
            try:
                getattr(frame, name)
            except Exception:
                continue
            self.seen.add(f"{{frame.phase}} {{name}}")

    for phase in phases.ALL_PHASES:
        ctx.observer(phase, ("before", "after"), survey)
"""
REPORT = "def on_session_end(self, ctx): ctx.write_output('seen', '\\n'.join(self.seen))"


def survey(work, commands, listed=()):
    plugin = work.plugin(SURVEY.format(listed=sorted(listed)), REPORT)
    seen = set()
    for arguments in commands:
        work.neverc(plugin, *arguments)
        seen |= {tuple(line.split()) for line in (work / "seen").read_text().splitlines()}
    return seen


def fired(seen):
    return {name for name, _ in seen}


def test_frames_hold_what_is_listed(work):
    seen = survey(work, scenarios.prepare(work), LISTED)
    answered = {(name, member) for name, member in seen if member in LISTED}
    properties = {member for _, member in answered}
    listed = {(each.name, member) for each in PHASES for member in properties & set(each.frame)}
    assert sorted(answered - listed) == []
    assert sorted(listed - answered) == []


def test_which_phases_come_after_preprocessing(work):
    provoke, *_ = scenarios.prepare(work)[0]
    options = ["-std=gnu23", "-MD", "--diff-fixes", "-DREDEFINED=1", "-DREDEFINED=2"]
    seen = survey(work, [[provoke, *options, "-E", "main.c", "-o", "main.i"]])
    assert fired(seen) == {phase.name for phase in PHASES if not phase.after_preprocessing}


@pytest.mark.parametrize("mode", ["full", "thin"])
def test_which_phases_link_time_optimisation_fires(work, mode):
    provoke, *_ = scenarios.prepare(work)[0]
    options = [provoke, "-std=gnu23", "-O2", f"-flto={mode}"]
    compiled = fired(survey(work, [[*options, "-c", "main.c", "other.c"]]))
    linked = fired(survey(work, [[*options, "main.o", "other.o"]]))
    in_lto = {phase.name: phase.in_lto for phase in PHASES}
    assert {in_lto[name] for name in compiled} == {"never", "also"}
    outside = {phase.name for phase in PHASES if phase.step in ("driver", "link")}
    assert {name for name in linked - outside if in_lto[name] == "never"} == set()
    # The first needs GlobalISel, and the second a warning.
    missing = {"neverc.mir.pass.post_legalize", "neverc.diagnostic.emit"}
    assert {name for name in in_lto if in_lto[name] != "never"} - linked <= missing
