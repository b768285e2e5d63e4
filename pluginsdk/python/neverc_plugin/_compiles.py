"""Gets the results of many compiles with the least work: from the cache, or with shared includes."""

from __future__ import annotations

import itertools
import shutil
import tempfile
from collections import Counter
from collections.abc import Generator, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from neverc_plugin._inputs import Lookups
from neverc_plugin._process import Command, Result, execute
from neverc_plugin._replay import Replay
from neverc_plugin._shared_includes import Group, plan

# What the compiler calls the file that stands in for the start of a source, also as a URI has it.
STAND_IN_NAMES = ("<shared includes>", "%3Cshared%20includes%3E")


@dataclass
class Preamble:
    group: Group
    text_file: Path
    made: Future[Result]
    released: Iterator[int] = field(default_factory=lambda: itertools.count(1))

    def release(self, _: Future[Result]) -> None:
        if next(self.released) == len(self.group.users):
            shutil.rmtree(self.text_file.parent, ignore_errors=True)


def is_exact(result: Result) -> bool:
    texts = (result.stdout, *result.files.values())
    return (
        result.status == 0
        and result.receipt.get("sharing") == ["exact"]
        and not any(name in text for name in STAND_IN_NAMES for text in texts)
    )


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
        lookups = self.lookups
        known = [self.replay and self.replay.find(each, lookups) for each in commands]
        stale = {number: each for number, each in enumerate(commands) if not known[number]}
        self.replayed, self.unrepeatable = len(commands) - len(stale), Counter()
        pool = ThreadPoolExecutor(self.jobs)
        try:
            running = self._start(stale, pool)
            for number, command in enumerate(commands):
                result = known[number] or running.pop(number).result()
                if self.replay and number in stale:
                    self.replay.keep(command, result, lookups)
                    self.unrepeatable.update(result.receipt.get("unrepeatable", [])[:1])
                yield result
        finally:
            pool.shutdown(cancel_futures=True)
            if self.replay:
                self.replay.flush()

    def notes(self) -> Iterator[str]:
        """Why the next run will do work again."""
        for reason, count in self.unrepeatable.items():
            yield f"{count} of the compiles will run each time, since {reason}"
        if self.replay and self.replay.store.problem:
            yield f"results cannot be kept: {self.replay.store.problem}"

    def _start(
        self, commands: Mapping[int, Command], pool: ThreadPoolExecutor
    ) -> dict[int, Future[Result]]:
        """Works group by group, so that few preambles exist at a time. Each is begun a few groups
        early, so that its users need not wait."""
        groups = plan(commands) if self.shares else []
        running: dict[int, Future[Result]] = {}
        preambles: list[Preamble] = []
        for place in range(len(groups)):
            for group in groups[len(preambles) : place + self.jobs]:
                preambles.append(self._precompile(group, commands[min(group.users)], pool))
            preamble = preambles[place]
            for number in preamble.group.users:
                running[number] = pool.submit(self._use, preamble, number, commands[number])
                running[number].add_done_callback(preamble.release)
        for number, command in commands.items():
            if number not in running:
                running[number] = pool.submit(execute, self.compiler, command, self.scratch)
        return running

    def _precompile(self, group: Group, command: Command, pool: ThreadPoolExecutor) -> Preamble:
        text_file = Path(tempfile.mkdtemp(dir=self.scratch), "preamble")
        text_file.write_bytes(group.text)

        def make() -> Result:
            if not self.shares:
                return Result(None)
            return execute(self.compiler, command, self.scratch, NEVERC_PREAMBLE=str(text_file))

        return Preamble(group, text_file, pool.submit(make))

    def _use(self, preamble: Preamble, number: int, command: Command) -> Result:
        """Any doubt ends in a whole compile."""
        made = preamble.made.result()
        if self.shares and made.status == 0 and made.receipt.get("sharing") == ["exact"]:
            result = execute(
                self.compiler,
                command,
                self.scratch,
                NEVERC_PREAMBLE=str(preamble.text_file),
                NEVERC_PREAMBLE_SIZE=str(preamble.group.users[number]),
            )
            if is_exact(result):
                for kind in {"file", "unrepeatable"} & made.receipt.keys():
                    result.receipt.setdefault(kind, []).extend(made.receipt[kind])
                return result
            if result.receipt.get("sharing") == ["barred"]:
                self.shares = False
        return execute(self.compiler, command, self.scratch)
