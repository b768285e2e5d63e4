"""Builds one seed's program with its edits, and compares what it prints with the references."""

import json
import random
import re
import shlex
import shutil
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from tests.edits.campaign.cases import UNITS, Case, case_number, source
from tests.edits.campaign.chains import Chain
from tests.edits.campaign.probes import Probe
from tests.edits.campaign.reference import stripped_program
from tests.edits.campaign.settings import setting_of
from tests.support.paths import NEVERC

HERE = Path(__file__).parent
CHAINS, PROBES = 18, 4
REFUSAL = re.compile(r"^.*has already optimised.*$", re.MULTILINE)
COMMAND = "PYTHONPATH=pluginsdk/python python3 -m tests.edits.campaign"


@dataclass
class Difference:
    text: str
    # The names of the edits that may be at fault.
    suspects: list


@dataclass
class Tally:
    """Edits by kind. If a case differs, all of its edits count as differing."""

    applied: Counter = field(default_factory=Counter)
    refused: Counter = field(default_factory=Counter)
    differing: Counter = field(default_factory=Counter)
    differences: list = field(default_factory=list)

    def add(self, other):
        self.applied += other.applied
        self.refused += other.refused
        self.differing += other.differing
        self.differences += other.differences

    def __str__(self):
        columns = (self.applied, self.refused, self.differing)
        rows = [("kind", "applied", "refused", "differing")]
        rows += [(kind, *(each[kind] for each in columns)) for kind in sorted(self.tried)]
        rows.append(("all", *(each.total() for each in columns)))
        share = self.refused.total() / max(self.tried.total(), 1)
        summary = (
            f"{share:.1%} of {self.tried.total()} refused; {len(self.differences)} differences"
        )
        return "\n".join(["{:20} {:>8} {:>8} {:>10}".format(*row) for row in rows] + [summary])

    @property
    def tried(self):
        return self.applied + self.refused


def generate(seed, setting):
    cases = [Case(number) for number in range(CHAINS + PROBES)]
    for case in cases:
        chance = random.Random(f"case {seed} {case.number}")
        (Chain if case.number >= PROBES else Probe)(case, setting, chance).generate()
        firing = chance.randint(1, 4) if setting.point == "ir.pass.peephole" else 1
        for edit in case.edits:
            edit["firing"] = firing
    return cases


def build_runtime(work):
    work.clang("-O1", "-c", HERE / "runtime.c", "-o", "runtime.o")
    return work / "runtime.o"


class Run:
    def __init__(self, work, runtime, seed, *, may_keep_open=True, only=None):
        """`only` names the edits to keep."""
        self.work, self.runtime, self.seed = work, runtime, seed
        self.tally = Tally()
        self.setting = setting_of(seed, may_keep_open)
        self.options = "" if may_keep_open else " --never-keep-open"
        self.flags = (self.setting.level, self.setting.lto, "-o", "edited")
        self.cases = generate(seed, self.setting)
        self.drop([edit for edit in self.edits if only and edit["name"] not in only])

    @property
    def edits(self):
        return [edit for case in self.cases for edit in case.edits]

    def drop(self, edits):
        for case in self.cases:
            case.edits = [edit for edit in case.edits if edit not in edits]
        self.cases = [case for case in self.cases if case.edits]

    def check(self):
        if self.build_without_refused():
            self.compare()
        return self.tally

    def compare(self):
        applied = {case.number: self.edits_that_were("applied", case.edits) for case in self.cases}
        cases = [case for case in self.cases if applied[case.number]]
        printed = self.output("edited")
        references = self.references(cases)
        for case in cases:
            edits, got = applied[case.number], printed[case.number]
            self.tally.applied.update(edit["kind"] for edit in edits)
            for name, lines in references.items():
                wanted = lines.get(case.number)
                if wanted is not None and (wanted != got or "died" in wanted):
                    self.tally.differing.update(edit["kind"] for edit in edits)
                    self.report(f"printed:{got}\n  {name}:{wanted}", edits)
                    break

    def arguments(self, flags):
        return ("-w", f"-fplugin={HERE / 'plugin.py'}", *UNITS, self.runtime, *flags)

    def compile(self, *flags):
        shutil.rmtree(self.work / "dumps", ignore_errors=True)
        self.work.write("dumps/outcomes", "")
        return self.work.neverc(*self.arguments(flags), status=None)

    def write_inputs(self):
        for unit in UNITS:
            self.work.write(unit, source(self.cases, unit))
        plan = {
            key: getattr(self.setting, key) for key in ("point", "unit", "in_link", "keeps_open")
        }
        plan["edits"] = self.edits
        self.work.write("plan.json", json.dumps(plan, indent=1))

    def build_without_refused(self):
        """A refusal fails the whole build, so it is tried again without the refused edit."""
        while self.cases:
            self.write_inputs()
            result = self.compile(*self.flags)
            if result.returncode == 0:
                return True
            refused = self.refused_edits(result)
            if not refused:
                self.report(f"the build exited with {result.returncode}:\n{result.stderr}", [])
                return False
            self.tally.refused.update(edit["kind"] for edit in refused)
            self.drop(refused)
        return False

    def refused_edits(self, result):
        """The edits at which a module stopped, if the error names a symbol of their case."""
        if result.returncode != 1 or not self.setting.may_refuse:
            return []
        symbols = re.findall(r"'([\w.]+)'", "\n".join(REFUSAL.findall(result.stderr)))
        numbers = set(map(case_number, symbols))
        stopped = self.edits_that_were("tried", self.edits)
        return [edit for edit in stopped if case_number(edit["prefix"]) in numbers]

    def edits_that_were(self, outcome, edits):
        """Those of the edits for which this is the last word of some module."""
        notes = map(str.split, self.work.read("dumps/outcomes").splitlines())
        last = {(name, unit): word for name, unit, word in notes}
        names = {name for (name, _), word in last.items() if word == outcome}
        return [edit for edit in edits if edit["name"] in names]

    def output(self, program):
        lines = (line.partition(":") for line in self.work.execute(program).splitlines())
        return {int(number): text for number, _, text in lines}

    def references(self, cases):
        """What each reference prints, for the cases that it is sound for."""
        known = {
            case.number: "".join(f" {value}" for value in case.expected)
            for case in cases
            if case.expected
        }
        chains = [case for case in cases if not case.expected]
        self.work.write("stripped.ll", stripped_program(chains, self.work / "dumps"))
        self.work.clang("-O0", "-w", "stripped.ll", self.runtime, "-o", "stripped")
        stripped = self.output("stripped")
        assert stripped.keys() == {case.number for case in chains}
        references = {"known result": known, "stripped IR": stripped}
        if self.setting.is_early:
            # Even at -O0, a call that promises no effect is dropped if its result is unused.
            result = self.compile("-O0", "-DNO_PROMISES", "-o", "unoptimised")
            assert result.returncode == 0, f"seed {self.seed} at -O0:\n{result.stderr}"
            references["at -O0"] = self.output("unoptimised")
        return references

    def report(self, problem, edits):
        described = "".join(f"; {each['name']} {each['kind']} in {each['host']}" for each in edits)
        names = [each["name"] for each in edits]
        selection = f" --edits {','.join(names)}" if edits else ""
        command = shlex.join(map(str, (NEVERC, *self.arguments(self.flags))))
        text = (
            f"seed {self.seed} ({self.setting}){described}\n  {problem}\n  command: {command}\n"
            f"  again: {COMMAND} {self.seed}{selection}{self.options} --keep FOLDER"
        )
        planned = [edit["name"] for edit in self.edits]
        self.tally.differences.append(Difference(text, names or planned))
