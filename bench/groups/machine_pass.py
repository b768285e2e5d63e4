"""What a machine pass in Python costs."""

from collections.abc import Iterator

from bench.groups.real_code import DUKTAPE
from bench.harness import INPUTS, Bench, Row, at_most


def rows(bench: Bench) -> Iterator[Row]:
    plain = (bench.neverc, "-O2", "-c", DUKTAPE)
    yield Row(
        "duktape.c, `-O2`, a Python pass that reads every machine instruction",
        bench.command(*plain, f"-fplugin={INPUTS}/read_machine_code.py"),
        "no plugin",
        bench.command(*plain),
        at_most(1.05),
    )
