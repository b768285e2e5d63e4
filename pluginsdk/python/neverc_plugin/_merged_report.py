"""Merges what the compiles of a project print and write."""

from __future__ import annotations

import json
import os
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, TextIO

from neverc_plugin._database import Unit
from neverc_plugin.testing import parse_diagnostics

ABOUT_THE_UNIT = re.compile(r"In file included from .*|\d+ (warning|error).* generated\.")
FIRST_NOTE = re.compile(r"^.*: note: ", re.MULTILINE)
BAR_WIDTH = 30


@dataclass
class Outcome:
    """What one compile gave. `log` is its SARIF."""

    failed: bool
    printed: str
    messages: str
    log: dict[str, Any]
    matches: Sequence[str] = ()
    facts: str = ""


def new_log(results: Sequence[Any] = ()) -> dict[str, Any]:
    rules = [{"id": each["ruleId"]} for each in results]
    run = {"tool": {"driver": {"name": "neverc", "rules": rules}}, "results": list(results)}
    return {"version": "2.1.0", "runs": [run]}


def driver_of(log: dict[str, Any]) -> dict[str, Any]:
    return dict(log["runs"][0]["tool"]["driver"])


def units_of(log: dict[str, Any]) -> list[Any]:
    """How the files were compiled, so that the fixes can be tried on them."""
    return list(log["runs"][0].get("properties", {}).get("units", ()))


def results_of(log: dict[str, Any]) -> list[dict[str, Any]]:
    return list(log["runs"][0]["results"])


def identity_of(result: dict[str, Any]) -> str:
    """A result that has no place of its own is the same whichever unit stands in for one."""
    if any("standIn" in each.get("properties", ()) for each in result.get("locations", ())):
        return json.dumps([result["ruleId"], result["message"], result.get("fixes")])
    return json.dumps(result)


def split_messages(text: str) -> list[str]:
    """Each diagnostic with its excerpt and notes. Paths below the working folder are relative."""
    messages = [""]
    here = os.path.join(os.getcwd(), "")
    for line in text.removesuffix("\n").split("\n") if text else ():
        if any(each.severity != "note" for each in parse_diagnostics(line)):
            messages.append("")
        if not ABOUT_THE_UNIT.fullmatch(line):
            messages[-1] += f"{line.removeprefix(here)}\n"
    return list(filter(None, messages))


@dataclass
class Report:
    """Prints and keeps each finding once, however many units include its header."""

    total: int
    plugin_output: TextIO
    done: int = 0
    failed: int = 0
    shown: set[str] = field(default_factory=set)
    matches: set[str] = field(default_factory=set)
    results: dict[str, Any] = field(default_factory=dict)
    units: list[Any] = field(default_factory=list)
    rules: dict[str, Any] = field(default_factory=dict)
    log: dict[str, Any] = field(default_factory=new_log)

    def add(self, unit: Unit | None, outcome: Outcome) -> None:
        """The check of the whole project has no unit, and counts as one more compile."""
        self.total += unit is None
        self.done += 1
        self.failed += outcome.failed
        if "$schema" in outcome.log:
            self.log = outcome.log
        for result in results_of(outcome.log):
            self.results.setdefault(identity_of(result), result)
        self.units += units_of(outcome.log)
        self.rules |= {each["id"]: each for each in driver_of(outcome.log)["rules"]}
        self.show_progress(visible=False)
        matches = [each for each in dict.fromkeys(outcome.matches) if each not in self.matches]
        self.matches.update(matches)
        print(outcome.printed, *matches, sep="", end="", file=self.plugin_output, flush=True)
        for message in split_messages(outcome.messages):
            # A plugin that fails in every unit has one traceback, and a note for each.
            key = message if not message.startswith("neverc: ") else FIRST_NOTE.split(message)[0]
            if key not in self.shown:
                self.shown.add(key)
                sys.stderr.write(message)
                if unit and message.startswith("neverc: ") and key == message:
                    print(f"neverc: note: first seen in {unit.file}", file=sys.stderr)
        self.show_progress(visible=self.done < self.total)

    def show_progress(self, *, visible: bool) -> None:
        if sys.stderr.isatty():
            filled = "#" * (BAR_WIDTH * self.done // self.total)
            bar = f"[{filled:{BAR_WIDTH}}] {self.done}/{self.total}" if visible else ""
            print(f"\r\033[K{bar}", end="", file=sys.stderr, flush=True)

    def summary(self, replayed: int) -> str:
        findings = len(self.matches) + sum(
            each["level"] != "none" for each in self.results.values()
        )
        counts = f"Compiles: {self.total}, with errors: {self.failed}, findings: {findings}"
        return f"{counts}, unchanged: {replayed}" if replayed else counts

    def sarif(self) -> str:
        run = self.log["runs"][0] | {
            "tool": {"driver": driver_of(self.log) | {"rules": list(self.rules.values())}},
            "properties": {"units": self.units},
            "invocations": [{"executionSuccessful": not self.failed}],
            "results": list(self.results.values()),
        }
        return json.dumps(self.log | {"runs": [run]}, indent=2) + "\n"
