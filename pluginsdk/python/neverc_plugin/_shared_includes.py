"""Finds the includes that many files start with, so that they are parsed once.

`neverc/job/preamble.h` has the compiler's side.
"""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from neverc_plugin._process import Command

# Precompiling costs about two parses. More includes than the first are worth another for less gain.
MIN_USERS = 3
MIN_USERS_OF_LONGER = 12
MAX_INCLUDES = 200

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

# They name a compile's outputs, which are replaced.
OUTPUT_OPTIONS = ("-o", "-MF", "-MT", "-MQ")
JOINED_OUTPUT = re.compile(r"-M[FTQ].+|-o.*\.o|-Wp,-MM?D,[^,]*")


class Start(NamedTuple):
    """The directives of a source up to one of its includes, and how many bytes they take there."""

    text: bytes
    size: int


@dataclass
class Group:
    """`users` has the size of the text in each source, by the number of its command."""

    text: bytes
    users: dict[int, int]


def starts_of(source: bytes) -> Iterator[Start]:
    text, end = b"", len(BYTE_ORDER_MARK) if source.startswith(BYTE_ORDER_MARK) else 0
    while (found := DIRECTIVE.match(source, end)) and not SPLICE.search(found[0]):
        text, end = text + found["text"] + b"\n", found.end()
        if found["include"]:
            yield Start(text, end)


def without_output_names(arguments: Iterable[str]) -> Iterator[str]:
    rest = iter(arguments)
    for word in rest:
        if word in OUTPUT_OPTIONS:
            next(rest, None)
        elif not JOINED_OUTPUT.fullmatch(word):
            yield word


def describe(command: Command) -> tuple[Hashable, list[Start]]:
    """All else that decides what the includes mean, and the ways in which the source starts."""
    words = list(without_output_names(command.arguments))
    sources = [word for word in words if word.endswith(".c") and not word.startswith("-")]
    if len(sources) != 1 or not (command.directory / sources[0]).is_file():
        return None, []
    words[words.index(sources[0])] = sources[0].removesuffix(os.path.basename(sources[0]))
    try:
        source = (command.directory / sources[0]).read_bytes()
    except OSError:
        return None, []
    return (command.directory, *words), list(islice(starts_of(source), MAX_INCLUDES))


def split(starts: Mapping[int, list[Start]], level: int) -> Iterator[Group]:
    """Groups files that agree in `level` includes by the next. Those of no group are left out."""
    branches: dict[bytes, dict[int, list[Start]]] = defaultdict(dict)
    for number, own in starts.items():
        if level < len(own):
            branches[own[level].text][number] = own
    for text, branch in branches.items():
        # A longer start that all the files have takes the place of the shorter, and costs nothing.
        least = MIN_USERS_OF_LONGER if level and len(branch) < len(starts) else MIN_USERS
        if len(branch) < least:
            continue
        users = {number: own[level].size for number, own in branch.items()}
        for group in split(branch, level + 1):
            users = {number: size for number, size in users.items() if number not in group.users}
            yield group
        if len(users) >= MIN_USERS:
            yield Group(text, users)


def plan(commands: Mapping[int, Command]) -> list[Group]:
    """Gives each file the longest start that enough others have too."""
    alike: dict[Hashable, dict[int, list[Start]]] = defaultdict(dict)
    for number, command in commands.items():
        setting, starts = describe(command)
        alike[setting][number] = starts
    return [group for starts in alike.values() for group in split(starts, 0)]
