"""Runs seeds of the campaign of edits, prints each difference, and counts the edits by kind."""

import argparse
import sys
import tempfile
from functools import partial
from pathlib import Path

from tests.edits.campaign.runs import Run, Tally, build_runtime
from tests.support import Workspace


def seed_range(text):
    start, _, end = text.partition(":")
    return range(int(start), int(end or int(start) + 1))


def parse_options():
    parser = argparse.ArgumentParser(prog="tests.edits.campaign", description=__doc__)
    add = parser.add_argument
    add("seeds", type=seed_range, help="SEED, or START:END without END")
    add("--edits", type=lambda text: text.split(","), help="make only these edits, as in 7a,7b")
    add("--reduce", action="store_true", help="try each edit of a difference alone")
    add("--keep", type=Path, metavar="FOLDER", help="leave the last run's files there")
    add("--never-keep-open", action="store_true", help="do not call keep_symbols_open")
    return parser.parse_args()


def run_seeds(work, options):
    run = partial(Run, work, build_runtime(work), may_keep_open=not options.never_keep_open)
    total, alone = Tally(), Tally()
    for seed in options.seeds:
        tally = run(seed, only=options.edits).check()
        total.add(tally)
        for difference in tally.differences:
            reduced = Tally()
            for name in difference.suspects if options.reduce else ():
                reduced.add(run(seed, only=[name]).check())
            alone.add(reduced)
            for each in reduced.differences or [difference]:
                print(each.text, flush=True)
    print(total)
    if options.reduce:
        print("Edits that differ alone:", dict(sorted(alone.differing.items())))
    return bool(total.differences)


def main():
    options = parse_options()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        return run_seeds(Workspace(folder), options)


sys.exit(main())
