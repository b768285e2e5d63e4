"""A Python checker against a native one, each as a whole process."""

from collections.abc import Iterator

from bench.groups.real_code import lua_sources
from bench.harness import Bench, Row, Work, faster
from tools.project import ROOT

CHECKER = ROOT / "pluginsdk/python/examples/banned_api.py"
TIDY = ("clang-tidy-22", "--quiet", "--config={Checks: '-*,bugprone-unsafe-functions'}")


def rows(bench: Bench) -> Iterator[Row]:
    files = lua_sources()
    ours = (bench.neverc, f"-fplugin={CHECKER}", "-fsyntax-only")
    yield Row(
        "Banned-API check of Lua, a process for each file",
        Work([[*ours, path] for path in files], bench.scratch),
        "clang-tidy-22",
        Work([[*TIDY, path, "--"] for path in files], bench.scratch),
        # Starting Python for each file costs about half as much again as parsing it.
        faster(1),
    )
    yield Row(
        "Banned-API check of Lua in one command",
        bench.command(*ours, *files),
        "clang-tidy-22",
        bench.command(*TIDY, *files, "--"),
        faster(2),
    )
