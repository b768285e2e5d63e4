"""The rounds in which the runner has each file summarised, so that protocols and taint can follow
calls between files. `neverc/domains/paths/summaries.h` describes the folders."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence

from neverc_plugin._compiles import Compiles
from neverc_plugin._inputs import Lookups
from neverc_plugin._process import RESULTS, Command, Result, write_text

# A call is followed through this many files, as it is in one command.
MAX_ROUNDS = 8
CHANGED = "changed"


def lookups_in(files: Mapping[str, str]) -> Lookups:
    """What a compile gets from a round's files, for each name in its receipt."""
    given: dict[str, str] = defaultdict(str)
    for path, text in sorted(files.items()):
        checker, _, unit = path.partition("/")
        for line in text.split("\n")[1:]:
            function = line.partition("\t")[0]
            given[f"{checker}/{function}"] += f"{unit} {line}\n"
    return {"summary": lambda name: given.get(name, ""), "own": lambda path: files.get(path, "")}


def is_affected(result: Result, before: Lookups, now: Lookups) -> bool:
    """Whether the next round would give a unit other summaries than those that it has had."""
    names = result.receipt.get("summary", ())
    return any(before["summary"](name) != now["summary"](name) for name in names)


def settle(commands: Sequence[Command], compiles: Compiles) -> None:
    """Makes the summaries, and has all later compiles of this process use them.

    A file that does not compile has none. Its real check will say what is wrong.
    """
    results: dict[int, Result] = {}
    pending = list(range(len(commands)))
    lookups = lookups_in({})
    folder = compiles.scratch / "summaries-0"
    for number in range(1, MAX_ROUNDS + 1):
        variables = {"NEVERC_SUMMARIES": str(folder), "NEVERC_NEW_SUMMARIES": RESULTS}
        batch = [commands[x]._replace(variables=variables, label=str(number)) for x in pending]
        compiles.lookups = {**compiles.lookups, **lookups}
        results |= zip(pending, compiles.run(batch), strict=True)
        files = {path: text for each in results.values() for path, text in each.files.items()}
        files.pop(CHANGED, None)
        folder = compiles.scratch / f"summaries-{number}"
        for path, text in files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            write_text(folder / path, text)
        before, lookups = lookups, lookups_in(files)
        pending = [x for x, result in results.items() if is_affected(result, before, lookups)]
        if not pending:
            break
    compiles.lookups = {**compiles.lookups, **lookups}
    os.environ["NEVERC_SUMMARIES"] = str(folder)
