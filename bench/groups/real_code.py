"""Lua, zlib, duktape and SQLite. `make tuned` trains on none of them."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from bench.harness import CLANG, INPUTS, Bench, Row, Target, Work, at_most, faster
from tools import debian
from tools.project import cached, run

DUKTAPE = Path("/usr/share/duktape/duktape.c")


def lua_sources() -> list[Path]:
    return sorted(debian.source_package("lua5.4").glob("src/*.c"))


def typical_files() -> list[Path]:
    return [path for path in lua_sources() if 800 <= path.read_bytes().count(b"\n") <= 1200]


def sqlite() -> Path:
    def amalgamate(destination: Path) -> None:
        destination.mkdir()
        run(debian.source_package("sqlite3") / "configure", cwd=destination)
        run("make", "sqlite3.c", cwd=destination)

    return cached("sqlite", amalgamate) / "sqlite3.c"


def one_by_one(bench: Bench, files: list[Path], *command: str | Path) -> Work:
    return Work([[*command, "-c", path] for path in files], bench.scratch)


def rows(bench: Bench) -> Iterator[Row]:
    def against_clang(
        title: str, work: Callable[[str | Path], Work], target: Target, memory: float | None = None
    ) -> Row:
        return Row(title, work(bench.neverc), CLANG, work(CLANG), target, extra_megabytes=memory)

    def compiles(title: str, files: list[Path], flags: str, tuned: float) -> Row:
        def work(cc: str | Path) -> Work:
            return one_by_one(bench, files, cc, *flags.split())

        return against_clang(f"{title}, `{flags}`", work, faster(1, tuned=tuned), memory=0)

    yield compiles("1,000-line files", typical_files(), "-O0 -g", tuned=1.7)
    yield compiles("1,000-line files", typical_files(), "-O2", tuned=1.3)
    yield against_clang(
        "All of Lua in one command, `-O2`",
        lambda cc: bench.command(cc, "-O2", "-c", *lua_sources()),
        faster(1, tuned=2.4),
    )
    zlib = debian.source_copy("zlib", bench.scratch)
    yield against_clang(
        "zlib's `configure`",
        lambda cc: Work([["env", f"CC={cc}", "./configure"]], zlib),
        faster(1, tuned=2),
    )
    yield compiles("duktape.c", [DUKTAPE], "-O0 -g", tuned=1.3)
    yield compiles("duktape.c", [DUKTAPE], "-O2", tuned=1.55)
    yield compiles("sqlite3.c", [sqlite()], "-O0 -g", tuned=1)
    yield replace(compiles("sqlite3.c", [sqlite()], "-O2", tuned=1.55), is_coarse=True)

    idle = f"-fplugin={bench.c_plugin(INPUTS / 'idle_plugin.c')}"
    yield Row(
        "1,000-line files, `-O2`, idle native plugin",
        one_by_one(bench, typical_files(), bench.neverc, "-O2", idle),
        "no plugin",
        one_by_one(bench, typical_files(), bench.neverc, "-O2"),
        at_most(1.01),
        is_fine=True,
    )
