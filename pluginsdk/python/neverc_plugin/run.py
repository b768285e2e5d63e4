"""Applies a plugin to every C file of a compile_commands.json, and merges what it finds.

    python3 -m neverc_plugin.run lint.py build --sarif lint.sarif -- --lint-strict

What follows `--` goes to each compile. The build's own files are left alone.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TextIO

from neverc_plugin._compiler import find_compiler
from neverc_plugin._database import Unit, read_units
from neverc_plugin._scratch_flags import without_outputs
from neverc_plugin.testing import parse_diagnostics

PROGRAM = "python3 -m neverc_plugin.run"
# The findings are the plugin's, and their text is the same from whichever unit they come.
ADDED = (
    "-Wno-everything",
    "-Wno-error",
    "-ferror-limit=0",
    "-fdiagnostics-absolute-paths",
    "-fno-color-diagnostics",
)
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


def new_log(results: Sequence[Any] = ()) -> dict[str, Any]:
    run = {"tool": {"driver": {"name": "neverc"}}, "results": list(results)}
    return {"version": "2.1.0", "runs": [run]}


def results_of(log: dict[str, Any]) -> list[dict[str, Any]]:
    return list(log["runs"][0]["results"])


def unchecked(unit: Unit, reason: str) -> Outcome:
    """A unit that has no findings to show may hold the other half of an edit, so it blocks all."""
    text = f"{unit.file} was not checked: {reason}"
    result = {
        "ruleId": "compiler",
        "level": "error",
        "message": {"text": text},
        "properties": {"blocksFixes": True},
    }
    return Outcome(True, "", f"neverc: error: {text}\n", new_log([result]))


def check(unit: Unit, options: argparse.Namespace) -> Outcome:
    # -w would hide the findings.
    kept = without_outputs(unit.arguments, unit.directory, ("-w", *options.drop))
    with tempfile.TemporaryDirectory(prefix="neverc-run-") as scratch:
        sarif = Path(scratch, "unit.sarif")
        # The last of each wins, also over those in a response file.
        outputs = ("-c", "-o", f"{scratch}/unit.o", "-MD", "-MF", f"{scratch}/unit.d")
        command = [options.compiler, *kept, *ADDED, *options.flags, *outputs, f"--sarif={sarif}"]
        try:
            done = subprocess.run(
                command,
                cwd=unit.directory,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                errors="surrogateescape",
                check=False,
            )
        except OSError as error:
            return unchecked(unit, str(error))
        log = json.loads(sarif.read_bytes()) if sarif.exists() else new_log()
    outcome = Outcome(done.returncode != 0, done.stdout, done.stderr, log)
    if outcome.failed and not any(each["level"] == "error" for each in results_of(log)):
        outcome = unchecked(unit, f"the compiler exited with {done.returncode}")
        outcome.messages = done.stderr + outcome.messages
    return outcome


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
    results: dict[str, Any] = field(default_factory=dict)
    log: dict[str, Any] = field(default_factory=new_log)

    def add(self, unit: Unit, outcome: Outcome) -> None:
        self.done += 1
        self.failed += outcome.failed
        if "$schema" in outcome.log:
            self.log = outcome.log
        self.results |= {json.dumps(each): each for each in results_of(outcome.log)}
        self.show_progress(visible=False)
        print(outcome.printed, end="", file=self.plugin_output, flush=True)
        for message in split_messages(outcome.messages):
            # A plugin that fails in every unit has one traceback, and a note for each.
            key = message if not message.startswith("neverc: ") else FIRST_NOTE.split(message)[0]
            if key not in self.shown:
                self.shown.add(key)
                sys.stderr.write(message)
                if message.startswith("neverc: ") and key == message:
                    print(f"neverc: note: first seen in {unit.file}", file=sys.stderr)
        self.show_progress(visible=self.done < self.total)

    def show_progress(self, *, visible: bool) -> None:
        if sys.stderr.isatty():
            filled = "#" * (BAR_WIDTH * self.done // self.total)
            bar = f"[{filled:{BAR_WIDTH}}] {self.done}/{self.total}" if visible else ""
            print(f"\r\033[K{bar}", end="", file=sys.stderr, flush=True)

    def summary(self) -> str:
        findings = sum(each["level"] != "none" for each in self.results.values())
        return f"Compiles: {self.total}, with errors: {self.failed}, findings: {findings}"

    def sarif(self) -> str:
        run = self.log["runs"][0] | {
            "invocations": [{"executionSuccessful": not self.failed}],
            "results": list(self.results.values()),
        }
        return json.dumps(self.log | {"runs": [run]}, indent=2) + "\n"


def check_all(units: list[Unit], options: argparse.Namespace) -> Report:
    report = Report(len(units), sys.stderr if options.fixes == "--diff-fixes" else sys.stdout)
    report.show_progress(visible=True)
    pool = ThreadPoolExecutor(options.jobs)
    try:
        outcomes = pool.map(lambda unit: check(unit, options), units)
        for unit, outcome in zip(units, outcomes, strict=True):
            report.add(unit, outcome)
    finally:
        pool.shutdown(cancel_futures=True)
    print(report.summary(), file=sys.stderr)
    return report


def pass_on_fixes(report: Report, options: argparse.Namespace) -> bool:
    with tempfile.NamedTemporaryFile("w", suffix=".sarif") as merged:
        print(report.sarif(), file=merged, flush=True)
        return (
            subprocess.call([options.compiler, f"--fixes-from={merged.name}", options.fixes]) == 0
        )


def with_absolute_plugin(flag: str) -> str:
    path = flag.removeprefix("-fplugin=")
    return flag if path == flag else f"-fplugin={os.path.abspath(path)}"


def parse_arguments(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        PROGRAM,
        usage="%(prog)s PLUGIN [DATABASE] [OPTION...] [-- FLAG...]",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("plugin", metavar="PLUGIN", help="a Python file or a native plugin")
    add("database", metavar="DATABASE", nargs="?", default=".", type=Path, help="or its folder")
    add(
        "-j",
        "--jobs",
        type=int,
        default=len(os.sched_getaffinity(0)),
        metavar="N",
        help="compiles at a time",
    )
    add(
        "--only",
        action="append",
        default=[],
        metavar="TEXT",
        help="take the files whose path has this in it; may be repeated",
    )
    add("--drop", action="append", default=[], metavar="GLOB", help="remove the flags that match")
    add("--sarif", type=Path, metavar="FILE", help="write the merged findings and fixes")
    fixes = parser.add_mutually_exclusive_group()
    for flag, text in (("--diff-fixes", "print the fixes"), ("--apply-fixes", "edit the files")):
        fixes.add_argument(flag, dest="fixes", action="store_const", const=flag, help=text)
    end = words.index("--") if "--" in words else len(words)
    options, unknown = parser.parse_known_intermixed_args(words[:end])
    if unknown:
        parser.error(f"unknown: {' '.join(unknown)}; flags for the compiler or plugin follow '--'")
    if options.jobs < 1:
        parser.error("--jobs must be at least 1")
    flags = (f"-fplugin={options.plugin}", *words[end + 1 :])
    options.flags = list(map(with_absolute_plugin, flags))
    return options


def select_units(options: argparse.Namespace) -> list[Unit]:
    units = read_units(options.database)
    wanted = options.only or [""]
    for text in wanted:
        if not any(text in str(unit.file) for unit in units):
            named = f" whose path has '{text}' in it" if text else ""
            raise ValueError(f"{options.database} lists no C file to check{named}")
    return [unit for unit in units if any(text in str(unit.file) for text in wanted)]


def run(options: argparse.Namespace) -> bool:
    options.compiler = find_compiler()
    units = select_units(options)
    # A plugin that does not load is reported once, and at once.
    if subprocess.call(
        [options.compiler, options.flags[0], "--list-phases"], stdout=subprocess.DEVNULL
    ):
        return False
    report = check_all(units, options)
    if options.sarif:
        options.sarif.write_text(report.sarif())
    return (not options.fixes or pass_on_fixes(report, options)) and not report.failed


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="surrogateescape")  # type: ignore[union-attr]
    try:
        sys.exit(0 if run(parse_arguments(sys.argv[1:])) else 1)
    except (OSError, ValueError) as error:
        sys.exit(f"{PROGRAM}: error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
