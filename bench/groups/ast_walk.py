"""Visiting every node of a large unit from Python."""

from collections.abc import Iterator

from bench.groups.real_code import DUKTAPE
from bench.harness import INPUTS, Bench, Row, faster


def rows(bench: Bench) -> Iterator[Row]:
    plugin = f"-fplugin={INPUTS}/walk_ast.py"
    ours = bench.self_timed(bench.neverc, plugin, "-fsyntax-only", "-w", DUKTAPE)
    theirs = bench.self_timed("/usr/bin/python3", INPUTS / "walk_cindex.py", DUKTAPE)
    yield Row("Walk the AST of duktape.c from Python", ours, "clang.cindex", theirs, faster(35))
