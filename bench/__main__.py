"""Measures a build against its targets. Exits with 1 if one is missed."""

import argparse
import dataclasses
import importlib
import json
import os
import pkgutil
import re
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from bench import groups, report
from bench.harness import Bench, Result, children_cpu_time, measure
from tools.project import ROOT, run_tool

GROUPS = [module.name for module in pkgutil.iter_modules(groups.__path__)]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m bench", description=__doc__)
    parser.add_argument("groups", nargs="*", help=f"all by default: {', '.join(GROUPS)}")
    parser.add_argument("--build-dir", type=Path, default=ROOT / "build")
    parser.add_argument("--match", default="", help="a regular expression, to find in the titles")
    parser.add_argument("--seconds", type=float, default=5, help="to spend on a short row")
    parser.add_argument("--cpu", action="store_true", help="CPU time, for a busy machine")
    parser.add_argument("--json", type=Path, help="also write the results to this file")
    options = parser.parse_args()
    if unknown := [name for name in options.groups if name not in GROUPS]:
        parser.error(f"no group {', '.join(unknown)}: choose from {', '.join(GROUPS)}")
    return options


def measure_group(name: str, options: argparse.Namespace) -> Iterator[Result]:
    clock = children_cpu_time if options.cpu else time.perf_counter
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options.build_dir.resolve(), Path(scratch))
        for row in importlib.import_module(f"{groups.__name__}.{name}").rows(bench):
            if re.search(options.match, row.title):
                yield measure(row, tuned=bench.is_tuned, clock=clock, budget=options.seconds)


def main() -> None:
    options = parse_options()
    # As by default, the warm-up leaves a plugin's bytecode beside it.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    results = []
    print(report.header(), flush=True)
    for name in options.groups or GROUPS:
        for result in measure_group(name, options):
            print(report.row(result), flush=True)
            results.append(result)
    if options.json:
        options.json.write_text(json.dumps(list(map(dataclasses.asdict, results)), indent=1))
    sys.exit(1 if any(result.misses for result in results) else 0)


run_tool(main)
