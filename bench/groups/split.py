"""--split-compile on duktape and SQLite: the compile, and the code that comes out."""

from collections.abc import Iterator
from pathlib import Path

from bench.groups.real_code import DUKTAPE, sqlite
from bench.harness import CLANG, INPUTS, Bench, Row, Work, at_most, faster
from tools import debian
from tools.project import run

Compiler = tuple[str | Path, ...]


def kilobytes_of_code(listing: str) -> float:
    """From what `size` prints: the code and the constants."""
    return int(listing.splitlines()[1].split()[0]) / 1024


def source_rows(bench: Bench, source: Path, driver: Path, *arguments: str) -> Iterator[Row]:
    sides: tuple[Compiler, Compiler] = (bench.neverc, "--split-compile"), (CLANG,)
    for flags in "-O2", "-O2 -g":
        ours, theirs = (bench.command(*cc, *flags.split(), "-c", source) for cc in sides)
        title = f"{source.name}, `{flags} --split-compile`"
        yield Row(
            title, ours, CLANG, theirs, faster(1.3, tuned=2.3), memory_share=1.5, is_coarse=True
        )

    folders = [bench.scratch / f"{source.stem}-{side}" for side in ("split", "whole")]
    for cc, folder in zip(sides, folders, strict=True):
        folder.mkdir()
        run(*cc, "-O2", "-c", source, "-o", "code.o", cwd=folder)
        run(CLANG, "-O2", "-w", "-I", source.parent, driver, "code.o", "-lm", cwd=folder)
    ours, theirs = (Work([[folder / "a.out", *arguments]], folder) for folder in folders)
    title = f"{source.name} split, running {driver.name}"
    yield Row(title, ours, CLANG, theirs, at_most(1.02), is_fine=True)
    ours, theirs = (Work([["size", "code.o"]], folder, kilobytes_of_code) for folder in folders)
    title = f"{source.name} split, size of the code"
    yield Row(title, ours, CLANG, theirs, at_most(1.05), unit="KiB", is_coarse=True)


def rows(bench: Bench) -> Iterator[Row]:
    yield from source_rows(bench, DUKTAPE, INPUTS / "run_javascript.c", "4")
    speedtest = debian.source_package("sqlite3") / "test/speedtest1.c"
    yield from source_rows(bench, sqlite(), speedtest, "--memdb", "--size", "8")
