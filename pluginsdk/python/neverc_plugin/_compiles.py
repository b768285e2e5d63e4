"""Gets the results of many compiles with the least work: replayed, or with shared includes."""

from __future__ import annotations

import contextlib
import os
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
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


def edited_at(command: Command) -> float:
    """When its source was, as far as one look can tell."""
    path = next((word for word in reversed(command.arguments) if word.endswith(".c")), "")
    try:
        return os.path.getmtime(os.path.join(command.directory, path))
    except OSError:
        return 0


class Batch:
    """Runs commands on threads. Each result comes with the number of its command."""

    def __init__(self, owner: Compiles, commands: Sequence[Command]) -> None:
        self.owner, self.commands = owner, commands
        self.finished: SimpleQueue[tuple[int, Result] | BaseException] = SimpleQueue()
        self.stopped = Event()
        self.pool = ThreadPoolExecutor(owner.jobs)

    def start(self, numbers: Sequence[int]) -> None:
        chosen = {number: self.commands[number] for number in numbers}
        families = list(families_of(chosen, self.owner.jobs)) if self.owner.shares else []
        for family in families:
            self.submit(partial(self.run_family, family))
        for number in sorted(chosen.keys() - {x.number for each in families for x in each.sources}):
            self.submit(partial(self.run_alone, number))

    def next_result(self) -> tuple[int, Result]:
        if isinstance(outcome := self.finished.get(), BaseException):
            raise outcome
        return outcome

    def close(self) -> None:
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
        with contextlib.ExitStack() as stack:
            if replay:
                stack.callback(replay.flush)
            batch = stack.enter_context(contextlib.closing(Batch(self, commands)))
            known = self._replay_or_start(batch)
            self.replayed, self.unrepeatable = len(known), Counter()
            for wanted in range(len(commands)):
                while wanted not in known:
                    number, result = batch.next_result()
                    known[number] = result
                    if replay:
                        replay.keep(commands[number], result, lookups)
                        self.unrepeatable.update(result.receipt.get("unrepeatable", [])[:1])
                yield known.pop(wanted)

    def _replay_or_start(self, batch: Batch) -> dict[int, Result]:
        """The files that were edited last are compiled while the others are looked up."""
        known: dict[int, Result] = {}
        stale: list[int] = []
        for number in sorted(
            range(len(batch.commands)), key=lambda x: -edited_at(batch.commands[x])
        ):
            if not (
                self.replay and (result := self.replay.find(batch.commands[number], self.lookups))
            ):
                stale.append(number)
                continue
            if not known:
                batch.start(stale)
                stale = []
            known[number] = result
        batch.start(stale)
        return known

    def notes(self) -> Iterator[str]:
        """Why the next run will do work again."""
        for reason, count in self.unrepeatable.items():
            yield f"{count} of the compiles will run each time, since {reason}"
        if self.replay and self.replay.store.problem:
            yield f"results cannot be kept: {self.replay.store.problem}"
