"""Finds the files that have the same flags, and the includes that each starts with."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from neverc_plugin._process import Command

MAX_INCLUDES = 100
MIN_FAMILY, MAX_FAMILY = 12, 200

# Anything that is not plainly one of these ends the run of directives.
COMMENT = rb"/\*(?s:.*?)\*/|//(?!\*)[^\r\n]*"
DIRECTIVE = re.compile(
    rb"(?>\s+|%b)*+(?P<text>\#[ \t]*(?:"
    rb'(?P<include>include)[ \t]*(?:"[^"\r\n]+"|<[^>\r\n]+>)|define[ \t]+\w+(?:[ \t]+\d\w*)?'
    rb"))(?>[ \t]+|%b)*+\r?\n" % (COMMENT, COMMENT)
)
# These could make a comment end elsewhere.
SPLICE = re.compile(rb"\\\s*[\r\n]|\?\?/|\0")
BYTE_ORDER_MARK = b"\xef\xbb\xbf"

# They name a compile's outputs, which nobody reads.
OUTPUT_OPTIONS = ("-o", "-MF", "-MT", "-MQ")
OUTPUT_FLAG = re.compile(r"-M[FTQ].+|-MM?D|-MP|-o.*\.o|-Wp,-MM?D,[^,]*")


class Step(NamedTuple):
    """An include, with the definitions before it. Its meaning depends on the source's folder."""

    folder: str
    text: bytes


class Source(NamedTuple):
    steps: list[Step]
    # Where each of them ends in the file.
    ends: list[int]
    # As the command spells it.
    path: str
    size: int
    # That of its command.
    number: int


class Family(NamedTuple):
    """Sources that differ in no flag, in the order of their steps. The command names the first."""

    command: Command
    sources: list[Source]


def steps_of(source: bytes, folder: str) -> Iterator[tuple[Step, int]]:
    text, end = b"", len(BYTE_ORDER_MARK) if source.startswith(BYTE_ORDER_MARK) else 0
    while (found := DIRECTIVE.match(source, end)) and not SPLICE.search(found[0]):
        text, end = text + found["text"] + b"\n", found.end()
        if found["include"]:
            yield Step(folder, text), end
            text = b""


def read_source(directory: Path, path: str, number: int) -> Source | None:
    try:
        if not (directory / path).is_file():
            return None
        text = (directory / path).read_bytes()
    except OSError:
        return None
    folder = path.removesuffix(os.path.basename(path))
    found = list(islice(steps_of(text, folder), MAX_INCLUDES))
    return Source([step for step, _ in found], [end for _, end in found], path, len(text), number)


def without_output_names(arguments: Iterable[str]) -> Iterator[str]:
    rest = iter(arguments)
    for word in rest:
        if word in OUTPUT_OPTIONS:
            next(rest, None)
        elif not OUTPUT_FLAG.fullmatch(word):
            yield word


def families_of(commands: Mapping[int, Command], jobs: int) -> Iterator[Family]:
    """Commands that are like no other are left out."""
    alike: dict[tuple[object, ...], list[Source]] = defaultdict(list)
    words_of = {}
    for number, command in commands.items():
        words = words_of[number] = list(without_output_names(command.arguments))
        paths = [word for word in words if word.endswith(".c") and not word.startswith("-")]
        if len(paths) == 1 and (source := read_source(command.directory, paths[0], number)):
            flags = (None if word == source.path else word for word in words)
            alike[command.directory, *flags].append(source)
    left = len(commands)
    for sources in sorted(map(sorted, alike.values()), key=len, reverse=True):
        while len(sources) > 1:
            # Each is one thread's work. They get smaller, so that the threads end together.
            size = min(max(left // (2 * jobs), MIN_FAMILY), MAX_FAMILY)
            first = sources[0].number
            yield Family(commands[first]._replace(arguments=words_of[first]), sources[:size])
            left -= len(sources[:size])
            del sources[:size]
