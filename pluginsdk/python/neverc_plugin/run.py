"""Applies a plugin to every C file of a compile_commands.json, and merges what it finds.

    python3 -m neverc_plugin.run lint.py build --sarif lint.sarif -- --lint-strict

What follows `--` goes to each compile. The build's own files are left alone.
"""

from __future__ import annotations

import argparse
import contextlib
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Generator
from pathlib import Path
from typing import Any
from urllib.parse import quote

from neverc_plugin import _summaries, _whole_project
from neverc_plugin._changed_lines import changed_lines
from neverc_plugin._compiler import find_compiler
from neverc_plugin._compiles import Compiles
from neverc_plugin._database import Unit, read_units
from neverc_plugin._merged_report import Outcome, Report, new_log, results_of, units_of
from neverc_plugin._process import RESULTS, Command, Receipt, Result, read_receipt
from neverc_plugin._replay import Replay
from neverc_plugin._scratch_flags import without_outputs
from neverc_plugin._store import Store, cache_folder

PROGRAM = "python3 -m neverc_plugin.run"
# The compiler looks for the first two, in this order, when it tries the fixes.
# The findings are the plugin's, and their text is the same from whichever unit they come.
ADDED = (
    "-Wno-everything",
    "-Wno-error",
    "-ferror-limit=0",
    "-fdiagnostics-absolute-paths",
    "-fno-color-diagnostics",
)
PATH_OPTIONS = ("-fplugin", "--plugin-python-env", "--baseline", "--line-filter")
LOADING_FLAGS = ("-fplugin=", "--plugin-python-", "--config=/", "@/")
WARNING_OPTION = re.compile(r"-W(?:no-)?(?:error=)?([\w.-]+:(?!\d+$).*)")
# Warnings other than a plugin's, remarks, and flags that choose what the compiler is to make.
COMPILER_OPTION = re.compile(
    r"-W(?!no-|error$)[^.:]*|-R.*|-[cSE]|--analyze|-Xclang|-mllvm|-pedantic.*"
)
CACHE_MEGABYTES = 512
MATCH = re.compile(r"^(.+?)(:(\d+):\d+:.*\n)", re.MULTILINE)


def start_of(file: Path, root: Path) -> dict[str, Any]:
    """A SARIF location."""
    artifact = {"uri": file.as_uri()}
    if file.is_relative_to(root):
        artifact = {"uri": quote(bytes(file.relative_to(root))), "uriBaseId": "SRCROOT"}
    return {"physicalLocation": {"artifactLocation": artifact, "region": {"startLine": 1}}}


def unchecked(unit: Unit, reason: str, root: Path) -> Outcome:
    """A unit that has no findings to show may hold the other half of an edit, so it blocks all."""
    text = f"{unit.file} was not checked: {reason}"
    result = {
        "ruleId": "compiler",
        "level": "error",
        "message": {"text": text},
        "locations": [start_of(unit.file, root)],
        "properties": {"blocksFixes": True},
    }
    return Outcome(True, "", f"neverc: error: {text}\n", new_log([result]))


def matches_in(printed: str, unit: Unit, options: argparse.Namespace) -> list[str]:
    """What --query has printed, with paths that lead from the working folder."""
    matches = []
    for name, rest, line in MATCH.findall(printed):
        file = (unit.directory / name).resolve()
        ranges = options.changed.get(file, []) if options.since else None
        if ranges is None or any(first <= int(line) <= last for first, last in ranges):
            matches.append(str(file).removeprefix(os.path.join(os.getcwd(), "")) + rest)
    return matches


def command_of(unit: Unit, options: argparse.Namespace, *more: str) -> Command:
    # -w would hide the findings.
    kept = without_outputs(unit.arguments, unit.directory, ("-w", *options.drop))
    variables = {} if asks_of_the_compiler(options) else {"NEVERC_MAY_STOP_EARLY": "1"}
    return Command(unit.directory, [*kept, *ADDED, *options.flags, *more], variables)


def outcome_of(unit: Unit, result: Result, options: argparse.Namespace) -> Outcome:
    if result.status is None:
        return unchecked(unit, result.stderr, options.source_root)
    log = json.loads(result.files["unit.sarif"]) if "unit.sarif" in result.files else new_log()
    outcome = Outcome(result.status != 0, result.stdout, result.stderr, log)
    outcome.facts = result.files.get("unit.facts", "")
    if options.query is not None:
        outcome.printed, outcome.matches = "", matches_in(result.stdout, unit, options)
    if outcome.failed and not any(each["level"] == "error" for each in results_of(log)):
        outcome = unchecked(unit, f"the compiler exited with {result.status}", options.source_root)
        outcome.messages = result.stderr + outcome.messages
    return outcome


def check(units: list[Unit], options: argparse.Namespace) -> Generator[Outcome, None, None]:
    outputs = (f"--sarif={RESULTS}/unit.sarif", f"--write-facts={RESULTS}/unit.facts")
    commands = [command_of(unit, options, *outputs) for unit in units]
    with contextlib.closing(options.compiles.run(commands)) as results:
        for unit, result in zip(units, results, strict=True):
            yield outcome_of(unit, result, options)


def check_project(facts: dict[Unit, str], options: argparse.Namespace) -> Outcome:
    """It needs the facts of all files, also of those that --only has left out."""
    rest = [unit for unit in options.all_units if unit not in facts]
    facts |= zip(rest, map(_whole_project.facts_of, check(rest, options)), strict=True)
    command = [options.compiler, *ADDED, *options.flags]
    return _whole_project.check(command, facts, options.only, options.database)


def check_all(units: list[Unit], options: argparse.Namespace) -> Report:
    report = Report(len(units), sys.stderr if options.fixes == "--diff-fixes" else sys.stdout)
    report.show_progress(visible=True)
    facts, wants_facts = {}, False
    with contextlib.closing(check(units, options)) as outcomes:
        for unit, outcome in zip(units, outcomes, strict=True):
            report.add(unit, outcome)
            facts[unit] = _whole_project.facts_of(outcome)
            wants_facts |= bool(outcome.facts)
    replayed = options.compiles.replayed
    for note in options.compiles.notes():
        print(f"{PROGRAM}: note: {note}", file=sys.stderr)
    if wants_facts and "--no-whole-project" not in options.flags:
        report.add(None, check_project(facts, options))
    print(report.summary(replayed), file=sys.stderr)
    return report


def record_others(checked: list[Unit], options: argparse.Namespace) -> list[Any]:
    """A fix in a header must not break the files that --only has left out."""
    others = sorted(set(options.all_units) - set(checked))
    flags = [f"--source-root={options.source_root}", "-fsyntax-only"]
    plain = argparse.Namespace(**vars(options) | {"flags": flags})
    return [each for outcome in check(others, plain) for each in units_of(outcome.log)]


def pass_on_fixes(report: Report, options: argparse.Namespace) -> bool:
    with tempfile.NamedTemporaryFile("w", suffix=".sarif") as merged:
        print(report.sarif(), file=merged, flush=True)
        return (
            subprocess.call([options.compiler, f"--fixes-from={merged.name}", options.fixes]) == 0
        )


def with_absolute_path(flag: str) -> str:
    """Each compile runs in its own folder. A plugin that is no file is a module's name."""
    option, _, path = flag.partition("=")
    is_path = option in PATH_OPTIONS and os.path.exists(path)
    return f"{option}={os.path.abspath(path)}" if is_path else flag


def new_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        PROGRAM,
        usage="%(prog)s (PLUGIN | --query PATTERN) [DATABASE] [OPTION...] [-- FLAG...]",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("plugin", metavar="PLUGIN", nargs="?", help="what -fplugin= takes")
    add("database", metavar="DATABASE", nargs="?", help="or its folder")
    add("--query", metavar="PATTERN", help="print the code that matches, in place of a plugin")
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
    add("--baseline", action="append", default=[], metavar="FILE", help="hide a report's findings")
    add("--since", metavar="REVISION", help="keep to the lines changed since this git revision")
    add("--source-root", type=Path, metavar="DIR", help="the folder from which reports name files")
    add(
        "--cache-size",
        type=int,
        default=CACHE_MEGABYTES,
        metavar="MB",
        help="for the results of earlier runs; %(default)s by default",
    )
    add("--no-cache", dest="cache_size", action="store_const", const=0, help="check every file")
    add(
        "--no-shared-includes",
        dest="shares_includes",
        action="store_false",
        help="parse each file's includes anew",
    )
    parser.set_defaults(changed={})
    fixes = parser.add_mutually_exclusive_group()
    for flag, text in (("--diff-fixes", "print the fixes"), ("--apply-fixes", "edit the files")):
        fixes.add_argument(flag, dest="fixes", action="store_const", const=flag, help=text)
    return parser


def parse_arguments(words: list[str]) -> argparse.Namespace:
    parser = new_parser()
    end = words.index("--") if "--" in words else len(words)
    options, unknown = parser.parse_known_intermixed_args(words[:end])
    if unknown:
        parser.error(f"unknown: {' '.join(unknown)}; flags for the compiler or plugin follow '--'")
    if options.jobs < 1:
        parser.error("--jobs must be at least 1")
    if options.cache_size < 0:
        parser.error("--cache-size must not be negative")
    if (options.plugin is None) if options.query is None else options.database:
        parser.error("give either a PLUGIN or --query")
    if options.sarif and options.sarif.resolve() in [Path(x).resolve() for x in options.baseline]:
        parser.error("--sarif would replace the baseline with what that does not hide")
    if options.query is None:
        first = f"-fplugin={options.plugin}"
    else:
        first, options.database = f"--query={options.query}", options.plugin
    options.database = Path(options.database or ".")
    flags = (first, *(f"--baseline={each}" for each in options.baseline), *words[end + 1 :])
    options.flags = list(map(with_absolute_path, flags))
    return options


def select_units(options: argparse.Namespace) -> list[Unit]:
    units: list[Unit] = options.all_units
    wanted = options.only or [""]
    for text in wanted:
        if not any(text in str(unit.file) for unit in units):
            named = f" whose path has '{text}' in it" if text else ""
            raise ValueError(f"{options.database} lists no C file to check{named}")
    return [unit for unit in units if any(text in str(unit.file) for text in wanted)]


def find_source_root(file: Path) -> Path:
    """As the compiler does, but once, so that every compile names files from the same folder."""
    here = Path.cwd()
    around, of_file = (
        next((each for each in (start, *start.parents) if (each / ".git").exists()), None)
        for start in (here, file)
    )
    return around if around and file.is_relative_to(around) else of_file or around or here


def try_plugins(options: argparse.Namespace, scratch: Path) -> Receipt | None:
    """A plugin that does not load is reported once, and at once. So is a misspelt tag."""
    flags = [each for each in options.flags if each.startswith(LOADING_FLAGS)]
    done = subprocess.run(
        [options.compiler, *flags, "--list-rules"],
        env=os.environ | {"NEVERC_RECEIPT": str(scratch / "receipt")},
        stdout=subprocess.PIPE,
        errors="replace",
        check=False,
    )
    tags = [line.partition(" ")[0] for line in done.stdout.splitlines()]
    for match in filter(None, map(WARNING_OPTION.fullmatch, options.flags)):
        if match[1] not in tags and not done.returncode:
            print(f"{PROGRAM}: warning: {match[0]} names no rule", file=sys.stderr)
    if done.returncode:
        return None
    if not (receipt := read_receipt(scratch / "receipt")):
        raise ValueError(f"{options.compiler} is of another version, or cannot write in {scratch}")
    return receipt


def keep_to_changes(options: argparse.Namespace, line_filter: Path) -> None:
    entries = changed_lines(options.source_root, options.since)
    line_filter.write_text(json.dumps(entries))
    options.flags.append(f"--line-filter={line_filter}")
    options.changed = {Path(each["name"]): each.get("lines") for each in entries}


def asks_of_the_compiler(options: argparse.Namespace) -> bool:
    """Whether the user wants more than the plugin's findings, and so an ordinary, whole compile."""
    return any(map(COMPILER_OPTION.fullmatch, options.flags))


def new_compiles(options: argparse.Namespace, probe: Receipt, scratch: Path) -> Compiles:
    replay = None
    if options.cache_size:
        store = Store(cache_folder("NEVERC_RUNS_DIR", "runs"), options.cache_size * 2**20)
        replay = Replay(store, probe, scratch, needs_records=bool(options.sarif or options.fixes))
    may_share = probe.get("sharing") == ["allowed"] and not asks_of_the_compiler(options)
    lines = {os.path.realpath(path): str(ranges) for path, ranges in options.changed.items()}
    lookups = {"lines": lambda path: lines.get(path, ""), **_summaries.lookups_in({})}
    shares = may_share and options.shares_includes
    return Compiles(options.compiler, scratch, options.jobs, replay, shares, lookups)


def summarise(options: argparse.Namespace) -> None:
    """Protocols and taint follow calls into every file, also those that are not checked."""
    commands = [command_of(unit, options, "-fsyntax-only") for unit in options.all_units]
    _summaries.settle(commands, options.compiles)


def run(options: argparse.Namespace) -> bool:
    options.compiler = find_compiler()
    options.all_units = read_units(options.database)
    units = select_units(options)
    options.source_root = (options.source_root or find_source_root(units[0].file)).resolve(True)
    options.flags.append(f"--source-root={options.source_root}")
    if folders := os.environ.get("PYTHONPATH"):
        os.environ["PYTHONPATH"] = ":".join(map(os.path.abspath, filter(None, folders.split(":"))))
    with tempfile.TemporaryDirectory(prefix="neverc-run-") as scratch:
        if (probe := try_plugins(options, Path(scratch))) is None:
            return False
        if options.since is not None:
            keep_to_changes(options, Path(scratch, "lines.json"))
        options.compiles = new_compiles(options, probe, Path(scratch))
        if "checkers" in probe:
            summarise(options)
        # Only a report that stays, also in the cache, needs its units' options to stay.
        if not options.sarif and not options.cache_size:
            os.environ["NEVERC_UNITS_DIR"] = f"{scratch}/units"
        elif folder := os.environ.get("NEVERC_UNITS_DIR"):
            os.environ["NEVERC_UNITS_DIR"] = os.path.abspath(folder)
        report = check_all(units, options)
        if options.fixes == "--apply-fixes" and any("fixes" in x for x in report.results.values()):
            report.units += record_others(units, options)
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
