"""Compiles under the misuse fuzzer, each in a folder of its own.

`python3 -m tests.misuse.runs FIRST_SEED COUNT` prints the faults of those runs, and with --trace
every call too.
"""

import argparse
import json
import pickle
import shutil
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from tests.support import NEVERC, ROOT, TARGETS, Workspace
from tools.generate.conveniences import read_conveniences
from tools.generate.headers import read_headers

HERE = Path(__file__).parent
FUZZER = f"-fplugin={HERE / 'fuzzer/plugin.py'}"
HANG_SECONDS = 120
SANITIZER_OPTIONS = dict.fromkeys(
    ("ASAN_OPTIONS", "UBSAN_OPTIONS"), "exitcode=99:print_stacktrace=1:hard_rss_limit_mb=4000"
)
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
WITNESS = """
for phase in phases.ALL_PHASES:
    ctx.observer(phase, fn=lambda frame: print(frame.phase))
"""


@dataclass
class Run:
    seed: int
    stations: list[str]
    arguments: list[str]
    calls: int = 1000
    sweeps: float = 0.1
    provides: bool = False
    trace: bool = False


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
        self.commands = self._commands_by_station()

    def _workspace(self):
        shutil.rmtree(self.folder / "run", ignore_errors=True)
        return Workspace(shutil.copytree(HERE / "inputs", self.folder / "run"))

    def _commands_by_station(self):
        work, found = self._workspace(), {"hooks": COMMANDS}
        witness = work.plugin(WITNESS)
        for command in COMMANDS:
            result = work.neverc(witness, *command)
            for phase in dict.fromkeys((result.stdout + result.stderr).split()):
                if phase.startswith("neverc."):
                    found.setdefault(phase, []).append(command)
        for slot in self.model.slots:
            fields = [each.name for each in getattr(slot.parameters[-1].type, "fields", ())]
            if "registers" in slot.flags and slot.table != "CORE" and "Phase" not in fields:
                found[slot.label] = [[*each, f"-D{slot.name}"] for each in COMMANDS[:6]]
        return found

    def plan(self, seed, **settings):
        """Consecutive seeds go round all stations."""
        random, stations = Random(seed), list(self.commands)
        station = stations[seed % len(stations)]
        command = [*random.choice(self.commands[station]), f"--target={random.choice(TARGETS)}"]
        return Run(seed, [station], command, provides=random.random() < 0.3, **settings)

    def run(self, run):
        work = self._workspace()
        work.write("plan.json", json.dumps({**vars(run), "model": str(self.folder / "model")}))
        places = {"PYTHONPATH": ROOT, "TMPDIR": work.path, "PATH": self.folder / "bin"}
        # Without system headers, no location that a slot could edit lies outside the folder.
        command = (self.compiler, FUZZER, "-nostdinc", *run.arguments)
        with work.start(*command, env=places | SANITIZER_OPTIONS) as process:
            try:
                _, errors = process.communicate(timeout=HANG_SECONDS)
            except subprocess.TimeoutExpired:
                process.kill()
                _, errors = process.communicate()
        self.findings.runs += 1
        if fault := self._judge(work, process.returncode, errors):
            self.findings.faults.append(f"{run}: {fault}\n{errors[-20000 * (1 + 99 * run.trace) :]}")
        if not (work / "report.json").exists():
            return None
        report = json.loads(work.read("report.json"))
        self.findings.calls += report["calls"]
        for name in ("called", "succeeded", "visited"):
            getattr(self.findings, name).update(report[name])
        return report

    @staticmethod
    def _judge(work, status, errors):
        if status not in (0, 1):
            return f"exit status {status}"
        if status == 1 and "error" not in errors:
            return "a failure without a message"
        if not (work / "report.json").exists():
            return "the compiler gave up without ending the plugin"
        return next((f"{name} is left" for name in work.files() if name.endswith(".tmp")), None)


def main():
    parser = argparse.ArgumentParser(prog="python3 -m tests.misuse.runs")
    parser.add_argument("first_seed", type=int)
    parser.add_argument("count", type=int)
    parser.add_argument("--trace", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        fuzzer = Fuzzer(folder)
        for seed in range(arguments.first_seed, arguments.first_seed + arguments.count):
            fuzzer.run(fuzzer.plan(seed, trace=arguments.trace))
    print(*fuzzer.findings.faults, f"{fuzzer.findings.calls} calls", sep="\n")


if __name__ == "__main__":
    main()
