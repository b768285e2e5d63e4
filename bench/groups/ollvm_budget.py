"""Protected Lua within a budget, on other scripts than the one that its profile is from."""

import re
from collections.abc import Iterator

from bench.groups.ollvm import PLUGIN
from bench.groups.real_code import lua_sources
from bench.harness import INPUTS, Bench, Row, at_most
from tools.project import run

PASSES = ("strings", "constants", "calls", "sub", "bcf", "fla")


def block_counts(page: str) -> tuple[int, int]:
    """How many blocks a report says are protected, and how many there are."""
    found = re.search(r"Blocks protected: (\d+) of (\d+)", page.replace(",", ""))
    assert found
    return int(found[1]), int(found[2])


def spared_blocks(page: str) -> float:
    protected, total = block_counts(page)
    return total - protected


def rows(bench: Bench) -> Iterator[Row]:
    sources = [path for path in lua_sources() if path.name not in ("luac.c", "onelua.c")]
    folder = bench.scratch

    def build(name: str, *options: str) -> None:
        flags = ("-O2", "-DLUA_USE_POSIX", *options)
        run(bench.neverc, *flags, *sources, "-lm", "-o", name, cwd=folder)

    build("counting", "-fprofile-generate=counts")
    run(folder / "counting", INPUTS / "lua_training.lua", cwd=folder)
    run("llvm-profdata-22", "merge", "counts", "-o", "lua.profdata", cwd=folder)
    build("plain", "-fprofile-use=lua.profdata")
    protection = (f"-fplugin={PLUGIN}", *(f"--ollvm-{name}" for name in PASSES))
    budget = ("--ollvm-budget=25", "--ollvm-report=report.html")
    build("protected", "-fprofile-use=lua.profdata", *protection, *budget)

    title = "Lua with all six OLLVM passes and a budget of 25"
    for script, bound in (("training", 1.25), ("other", 1.35)):
        ours, theirs = (
            bench.command(folder / name, INPUTS / f"lua_{script}.lua")
            for name in ("protected", "plain")
        )
        yield Row(f"{title}, {script} scripts", ours, "no plugin", theirs, at_most(bound))
    spared = bench.self_timed("cat", "report.html", read_seconds=spared_blocks)
    total = bench.self_timed("cat", "report.html", read_seconds=lambda page: block_counts(page)[1])
    yield Row(
        f"{title}, spared", spared, "all", total, at_most(0.15), unit="blocks", is_coarse=True
    )
