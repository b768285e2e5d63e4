"""Has one compiler check a family of sources, and parse once the includes that they start with.

`neverc/driver/shared_includes.h` has the compiler's side.
"""

from __future__ import annotations

import contextlib
import fcntl
import os
import re
import socket
import tempfile
from collections.abc import Generator, Iterator, Sequence
from itertools import groupby
from pathlib import Path

from neverc_plugin._leading_includes import Family, Source
from neverc_plugin._process import Result, decode, start, take_results

# How the names of the files that stand in for a source's start begin, also in a URI.
STAND_IN_NAMES = ("<shared includes", "%3Cshared%20includes")
# The report leaves these lines out.
INCLUDED_FROM = re.compile(r"^In file included from .*", re.MULTILINE)
# A step costs a process. A later include is small as a rule, so it takes more users to repay that.
MIN_USERS_OF_FIRST = 2
MIN_USERS = 4


def is_exact(result: Result) -> bool:
    """Whether a compile of its own would have given the same."""
    texts = (result.stdout, INCLUDED_FROM.sub("", result.stderr), *result.files.values())
    return (
        result.status in {0, 1}
        and result.receipt.get("sharing") == ["exact"]
        and not any(name in text for name in STAND_IN_NAMES for text in texts)
    )


def common_steps(first: Source, last: Source) -> int:
    pairs = enumerate(zip(first.steps, last.steps, strict=False))
    shorter = min(len(first.steps), len(last.steps))
    return next((level for level, (one, other) in pairs if one != other), shorter)


@contextlib.contextmanager
def new_stream() -> Iterator[int]:
    descriptor = os.memfd_create("neverc-run")
    try:
        fcntl.fcntl(descriptor, fcntl.F_SETFL, os.O_APPEND)
        yield descriptor
    finally:
        os.close(descriptor)


class Conversation:
    def __init__(self, channel: socket.socket, folder: Path, streams: Sequence[int]) -> None:
        self.channel, self.folder, self.streams = channel, folder, streams

    def answer(self) -> bytes:
        # No more than one line is ever waiting.
        if not (line := self.channel.recv(64).strip()):
            raise ConnectionError
        return line

    def ask(self, request: bytes, path: str = "", text: bytes = b"") -> bytes:
        self.channel.sendall(b"\0".join([request, os.fsencode(path), text, b""]))
        return self.answer()

    def check(self, source: Source, level: int) -> Result:
        skipped = source.ends[level - 1] if level else 0
        status = int(self.ask(b"check", source.path, b"%d" % skipped))
        printed, messages = (decode(os.pread(x, os.fstat(x).st_size, 0)) for x in self.streams)
        return Result(status, printed, messages, *take_results(self.folder))

    def walk(self, sources: Sequence[Source], level: int) -> Iterator[tuple[int, Result]]:
        """The compiler has parsed `level` steps, which all these sources have."""
        for step, each in groupby(sources, lambda source: source.steps[level : level + 1]):
            branch = list(each)
            if not step or len(branch) < (MIN_USERS if level else MIN_USERS_OF_FIRST):
                yield from ((source.number, self.check(source, level)) for source in branch)
                continue
            deeper = common_steps(branch[0], branch[-1])
            text = b"".join(shared.text for shared in branch[0].steps[level:deeper])
            if self.ask(b"include", branch[0].path, text) != b"ready":
                raise ConnectionError
            yield from self.walk(branch, deeper)
            self.ask(b"leave")


def check_family(
    compiler: str, family: Family, scratch: Path
) -> Generator[tuple[int, Result], None, None]:
    """Results by the numbers of their commands. It stops early if the compiler cannot go on."""
    with contextlib.ExitStack() as stack, contextlib.suppress(OSError):
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=scratch)))
        ours, theirs = socket.socketpair()
        setting = f"{theirs.fileno()} {max(1, *(each.size for each in family.sources))}"
        variables = {**family.command.variables, "NEVERC_SHARED_INCLUDES": setting}
        stack.callback(ours.close)
        out, err = (stack.enter_context(new_stream()) for _ in range(2))
        with theirs:
            command = family.command._replace(variables=variables)
            process = start(
                compiler, command, folder, stdout=out, stderr=err, pass_fds=[theirs.fileno()]
            )
        # Its processes end when the socket does.
        stack.callback(process.wait)
        stack.callback(ours.close)
        conversation = Conversation(ours, folder, (out, err))
        conversation.answer()
        yield from conversation.walk(family.sources, 0)
