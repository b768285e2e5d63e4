"""A whole project, built by its own makefile."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from bench.harness import CLANG, Bench, Command, Row, Work, faster
from tools import debian

WITHOUT_LIBRARIES = ("NO_OPENSSL=1", "NO_CURL=1", "NO_EXPAT=1", "NO_GETTEXT=1")


def new_folder(bench: Bench) -> Path:
    return Path(tempfile.mkdtemp(dir=bench.scratch))


def make_git(cc: str | Path, flags: str) -> Command:
    return ["make", "-j2", f"CC={cc}", f"CFLAGS={flags}", *WITHOUT_LIBRARIES, "git"]


def build_git(bench: Bench, cc: str | Path, flags: str) -> Work:
    commands = [["find", "-name", "*.o", "-delete"], make_git(cc, flags)]
    return Work(commands, debian.source_copy("git", new_folder(bench)))


def rows(bench: Bench) -> Iterator[Row]:
    for flags, tuned in (("-O2 -g", 1.7), ("-O0 -g", 2)):
        ours, theirs = (build_git(bench, cc, flags) for cc in (bench.neverc, CLANG))
        title = f"git's `make -j2`, `{flags}`"
        yield Row(title, ours, CLANG, theirs, faster(1, tuned=tuned), is_coarse=True)
