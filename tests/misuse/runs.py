"""Compiles under the misuse fuzzer, in a folder that it cannot leave."""

import json
import pickle
import re
import shutil
import signal
import subprocess
from dataclasses import dataclass, field, replace
from pathlib import Path
from random import Random

from tests.misuse.sanitizers import LEAK_SETTINGS, SANITIZER_SETTINGS
from tests.misuse.scenes import Scene, record, shared_scenes, snapshot
from tests.support import NEVERC, ROOT, TARGETS, Workspace
from tools.generate.conveniences import read_conveniences
from tools.generate.headers import read_headers

HERE = Path(__file__).parent
FUZZER = f"-fplugin={HERE / 'fuzzer/plugin.py'}"
HANG_SECONDS = 120
SHOWN_LINES = 150
COMMANDS = [
    ["-c", "subject.c", "-MD"],
    ["-c", "subject.c", "-O2", "-g", "-fexceptions"],
    ["-c", "subject.c", "-O1", "-fPIC", "-ffunction-sections"],
    ["-S", "subject.c", "-O2"],
    ["-E", "subject.c", "-o", "subject.i"],
    ["subject.c", "-O1", "-save-temps", "-fexceptions", "-Wall", "-Rpass=.*"],
    ["subject.c", "-O2", "-flto", "-Wl,--gc-sections"],
    ["subject.c", "-O1", "-flto=thin", "-Wl,--thinlto-jobs=1", "-g"],
]


@dataclass
class Run:
    seed: int
    station: str
    scene: Scene
    calls: int = 1000
    sweeps: float = 0.1
    provides: bool = False
    seeks_leaks: bool = False
    # If given, the only phases and roles at which slots are called.
    places: list[str] | None = None


@dataclass
class Findings:
    runs: int = 0
    calls: int = 0
    called: set[str] = field(default_factory=set)
    succeeded: set[str] = field(default_factory=set)
    visited: set[str] = field(default_factory=set)
    faults: list[str] = field(default_factory=list)


class Fuzzer:
    def __init__(self, folder, compiler=NEVERC):
        self.folder, self.compiler = Path(folder), compiler
        self.model = read_headers(ROOT / "pluginsdk/include")
        package = ROOT / "pluginsdk/python/neverc_plugin"
        self.model.conveniences = read_conveniences(package / "_conveniences")
        (self.folder / "model").write_bytes(pickle.dumps(self.model))
        # Whatever job a run ends up with, this is the only program that it can find.
        (self.folder / "bin").mkdir()
        (self.folder / "bin/true").symlink_to(shutil.which("true"))
        self.findings = Findings()
        self.scenes = self._scenes_by_station()

    def _scenes_by_station(self):
        work = Workspace(shutil.copytree(HERE / "inputs", self.folder / "subject"))
        commands = [[*each, f"--target={target}"] for each in COMMANDS for target in TARGETS]
        inputs = snapshot(work)
        own = [replace(each, before=inputs) for each in record(work, commands)]
        found = {"hooks": own}
        for scene in [*own, *shared_scenes(self.folder)]:
            for phase in scene.phases:
                found.setdefault(phase, []).append(scene)
        for slot in self.model.slots:
            fields = [each.name for each in getattr(slot.parameters[-1].type, "fields", ())]
            if "registers" in slot.flags and slot.table != "CORE" and "Phase" not in fields:
                defined = f"-D{slot.name}"
                found[slot.label] = [replace(s, arguments=[*s.arguments, defined]) for s in own]
        return dict(sorted(found.items()))

    def plan(self, seed, **settings):
        """Consecutive seeds go round all stations."""
        random, stations = Random(seed), list(self.scenes)
        station = stations[seed % len(stations)]
        scene = random.choice(self.scenes[station])
        return Run(seed, station, scene, provides=seed // len(stations) % 3 == 1, **settings)

    def _compile(self, run, *, trace):
        work = run.scene.set_up()
        if run.provides and "provoke.py" in run.scene.before:
            # A phase takes one provider, so the scenario's own gives way.
            constant = run.station.removeprefix("neverc.").upper().replace(".", "_")
            rival = rf"ctx\.provider\(phases\.{constant},.*"
            work.write("provoke.py", re.sub(rival, "", work.read("provoke.py")))
        plan = {**vars(run), "scene": None, "model": str(self.folder / "model"), "trace": trace}
        work.write("plan.json", json.dumps(plan))
        folders = {"PYTHONPATH": ROOT, "TMPDIR": work.path, "PATH": self.folder / "bin"}
        # Without system headers, no location that a slot could edit lies outside the folder.
        command = (self.compiler, FUZZER, "-nostdinc", *run.scene.arguments)
        settings = folders | SANITIZER_SETTINGS | (LEAK_SETTINGS if run.seeks_leaks else {})
        with work.start(*command, env=settings) as process:
            try:
                _, errors = process.communicate(timeout=HANG_SECONDS)
            except subprocess.TimeoutExpired:
                # The compiler's crash report then shows where it hangs.
                process.send_signal(signal.SIGABRT)
                errors = process.communicate()[1] + "(it hung)"
        return work, judge(work, process.returncode, errors), errors

    def run(self, run):
        """Returns standard error. After a fault, a second compile shows the last calls."""
        work, fault, errors = self._compile(run, trace=False)
        self.findings.runs += 1
        if fault:
            _, again, traced = self._compile(run, trace=True)
            shown = "\n".join((traced if again else errors).splitlines()[-SHOWN_LINES:])
            where = f"seed {run.seed} at {run.station}, {run.scene.arguments}"
            self.findings.faults.append(f"{where}: {fault}\n{shown}")
            return errors
        report = json.loads(work.read("report.json"))
        self.findings.calls += report["calls"]
        for name in ("called", "succeeded", "visited"):
            getattr(self.findings, name).update(report[name])
        return errors


def judge(work, status, errors):
    if status not in (0, 1):
        return f"exit status {status}"
    if status == 1 and "error" not in errors:
        return "a failure without a message"
    if not (work / "report.json").exists():
        return "the compiler gave up without ending the plugin"
    return next((f"{name} is left" for name in work.files() if name.endswith(".tmp")), None)
