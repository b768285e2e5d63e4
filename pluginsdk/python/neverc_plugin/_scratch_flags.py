"""Takes out of a build's command the flags that would write files of that build."""

import functools
import re
import shlex
from collections.abc import Iterable, Iterator
from fnmatch import translate
from pathlib import Path

MAX_NESTING = 20
# Each hands its next word on to Clang's front end.
FORWARDERS = ("-Xclang", "-Xpreprocessor")
# The next word names a file to write. Outputs that are named after `-o` need no entry.
NAME_AN_OUTPUT = (
    *("-MJ", "-dumpdir", "-gen-cdb-fragment-path", "-serialize-diagnostics"),
    *("--serialize-diagnostics", "-serialize-diagnostic-file", "-diagnostic-log-file"),
    *("-dependency-file", "-dependency-dot", "-module-dependency-dir", "-header-include-file"),
    *("-opt-record-file", "-split-dwarf-output", "-stack-usage-file"),
)
WRITE_FILES = (
    *("-save-temps*", "--save-temps*", "-save-stats*", "--save-stats*", "-stats-file=*"),
    *("-MJ?*", "-ftime-trace*", "-foptimization-record-file=*", "-fthin-link-bitcode=*"),
    *("-coverage-notes-file=*", "-fmodules-cache-path=*", "--sarif=*", "--*-fixes"),
    "--write-facts*",
)


def expand(words: Iterable[str], folder: Path, depth: int = 0) -> Iterator[str]:
    """Spells out response files and `-Wp,`. The compiler reports a file that cannot be read."""
    for word in words:
        if word.startswith("@") and depth < MAX_NESTING and (folder / word[1:]).is_file():
            text = (folder / word[1:]).read_text("utf-8-sig", "surrogateescape")
            try:
                yield from expand(shlex.split(text), folder, depth + 1)
            except ValueError:
                yield word
        elif word.startswith("-Wp,") and set(word.split(",")) & set(NAME_AN_OUTPUT):
            for part in word.split(",")[1:]:
                yield from ("-Xpreprocessor", part)
        else:
            yield word


@functools.cache
def any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(map(translate, patterns)))


def without_outputs(words: Iterable[str], folder: Path, also: Iterable[str]) -> list[str]:
    """`also` are patterns of further flags to take out."""
    unwanted = any_of(*WRITE_FILES, *also)
    kept: list[str] = []
    is_value = False
    rest = expand(words, folder)
    for word in rest:
        group = [word, next(rest, "")] if word in FORWARDERS else [word]
        names_output = group[-1] in NAME_AN_OUTPUT
        if not (is_value or names_output or unwanted.match(group[-1])):
            kept += group
        is_value = names_output
    return kept
