"""Gets the results of many compiles with the least work: replayed, or with shared includes."""

from __future__ import annotations

import contextlib
import math
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from threading import Event

from neverc_plugin._inputs import Lookups
from neverc_plugin._leading_includes import Family, families_of
from neverc_plugin._process import Command, Result, execute
from neverc_plugin._replay import Replay
from neverc_plugin._shared_includes import check_family, is_exact

# A family is one thread's work. With this many for each, the threads end at about the same time.
FAMILIES_PER_JOB = 3
FAMILY_SIZES = range(8, 200)


class Batch:
    """Runs commands on threads. Each result comes with the number of its command."""

    def __init__(self, owner: Compiles, commands: Mapping[int, Command]) -> None:
        self.owner, self.commands = owner, commands
        self.finished: SimpleQueue[tuple[int, Result] | BaseException] = SimpleQueue()
        self.stopped = Event()
        self.pool = ThreadPoolExecutor(owner.jobs)

    def results(self) -> Generator[tuple[int, Result], None, None]:
        share = math.ceil(len(self.commands) / (self.owner.jobs * FAMILIES_PER_JOB))
        most = min(max(share, FAMILY_SIZES.start), FAMILY_SIZES.stop)
        families = list(families_of(self.commands, most)) if self.owner.shares else []
        alone = self.commands.keys() - {x.number for family in families for x in family.sources}
        try:
            for family in sorted(families, key=lambda each: -sum(x.size for x in each.sources)):
                self.submit(partial(self.run_family, family))
            for number in sorted(alone):
                self.submit(partial(self.run_alone, number))
            for _ in self.commands:
                if isinstance(outcome := self.finished.get(), BaseException):
                    raise outcome
                yield outcome
        finally:
            self.stopped.set()
            self.pool.shutdown(cancel_futures=True)

    def submit(self, work: Callable[[], None]) -> None:
        def pass_on_failure(future: Future[None]) -> None:
            if not future.cancelled() and (error := future.exception()):
                self.finished.put(error)

        self.pool.submit(work).add_done_callback(pass_on_failure)

    def run_alone(self, number: int) -> None:
        if not self.stopped.is_set():
            result = execute(self.owner.compiler, self.commands[number], self.owner.scratch)
            self.finished.put((number, result))

    def run_family(self, family: Family) -> None:
        """Any doubt ends in a compile of the source's own."""
        left = {each.number for each in family.sources}
        results = check_family(self.owner.compiler, family, self.owner.scratch)
        with contextlib.closing(results):
            while self.owner.shares and not self.stopped.is_set() and (each := next(results, None)):
                number, result = each
                if is_exact(result):
                    left.remove(number)
                    self.finished.put(each)
                elif result.receipt.get("sharing") == ["barred"]:
                    self.owner.shares = False
        for number in sorted(left):
            with contextlib.suppress(RuntimeError):  # The pool has been shut down.
                self.submit(partial(self.run_alone, number))


@dataclass
class Compiles:
    compiler: str
    scratch: Path
    jobs: int
    replay: Replay | None
    shares: bool
    lookups: Lookups
    # Of the latest `run`.
    replayed: int = 0
    unrepeatable: Counter[str] = field(default_factory=Counter)

    def run(self, commands: Sequence[Command]) -> Generator[Result, None, None]:
        """The results, in order."""
        replay, lookups = self.replay, self.lookups
        known = [replay.find(each, lookups) if replay else None for each in commands]
        stale = {number: each for number, each in enumerate(commands) if not known[number]}
        self.replayed, self.unrepeatable = len(commands) - len(stale), Counter()
        fresh = Batch(self, stale).results()
        try:
            for wanted in range(len(commands)):
                while not (result := known[wanted]):
                    number, new = next(fresh)
                    known[number] = new
                    if replay:
                        replay.keep(commands[number], new, lookups)
                        self.unrepeatable.update(new.receipt.get("unrepeatable", [])[:1])
                known[wanted] = None
                yield result
        finally:
            fresh.close()
            if replay:
                replay.flush()

    def notes(self) -> Iterator[str]:
        """Why the next run will do work again."""
        for reason, count in self.unrepeatable.items():
            yield f"{count} of the compiles will run each time, since {reason}"
        if self.replay and self.replay.store.problem:
            yield f"results cannot be kept: {self.replay.store.problem}"
