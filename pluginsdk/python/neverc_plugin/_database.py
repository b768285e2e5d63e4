"""Reads the C compiles of a compile_commands.json."""

import functools
import json
import re
import shlex
from collections.abc import Container
from pathlib import Path
from typing import Any, NamedTuple

LAUNCHERS = {"ccache", "sccache", "distcc", "icecc"}
CROSS_COMPILER = re.compile(r"(\w+(?:-\w+){1,3})-(?:gcc|cc|clang|neverc)(?:-[\d.]+)?")
# A word of a shell command. A quote that is never closed is left for shlex to refuse.
WORD = re.compile(r"""(?:[^ \t\r\n'"\\]+|\\.|"(?:\\.|[^"\\])*"|'[^']*'|['"\\])+""", re.DOTALL)
QUOTING = re.compile(r"""['"\\]""")


class Unit(NamedTuple):
    """One compile. Its arguments leave out the compiler."""

    directory: Path
    file: Path
    arguments: tuple[str, ...]


@functools.cache
def unquoted(word: str) -> str:
    """shlex takes a millisecond for a command, and few words need it."""
    return shlex.split(word)[0] if QUOTING.search(word) else word


def words_of(entry: dict[str, Any]) -> list[Any]:
    if "arguments" in entry:
        return list(entry["arguments"])
    return list(map(unquoted, WORD.findall(entry["command"])))


def unit_of(entry: dict[str, Any], home: Path) -> Unit:
    words = words_of(entry)
    compiler, *arguments = (Path(words[0]).name in LAUNCHERS and words[1:]) or words
    if cross := CROSS_COMPILER.fullmatch(Path(compiler).name):
        arguments.insert(0, f"--target={cross[1]}")
    directory = home / entry["directory"]
    return Unit(directory, (directory / entry["file"]).resolve(), tuple(map(str, arguments)))


def read_units(path: Path, suffixes: Container[str] = (".c",)) -> list[Unit]:
    """`path` is the database or its folder. Raises OSError, or ValueError if it is malformed."""
    if path.is_dir():
        path /= "compile_commands.json"
    try:
        units = [unit_of(entry, path.absolute().parent) for entry in json.loads(path.read_bytes())]
    except KeyError as error:
        raise ValueError(f"{path}: an entry has no {error}") from error
    except (ValueError, TypeError, IndexError) as error:
        raise ValueError(f"{path} is not a compilation database: {error}") from error
    return [unit for unit in dict.fromkeys(units) if unit.file.suffix in suffixes]
