"""The two kinds of work in which the allocator's habits show most."""

import random
import sys
from collections.abc import Iterator

from bench import crowd
from bench.groups.real_code import typical_files
from bench.harness import CLANG, Bench, Row, Work, at_most, faster

CROWD = 64
TWENTY_MB_OF_NUMBERS = 5_600_000


def rows(bench: Bench) -> Iterator[Row]:
    sides = (bench.neverc, CLANG)
    compile_one = ("-O2", "-c", typical_files()[0], "-o", "/dev/null")
    ours, theirs = (
        Work([[sys.executable, crowd.__file__, str(CROWD), cc, *compile_one]], bench.scratch, float)
        for cc in sides
    )
    title = f"{CROWD} compilers at once, total PSS"
    yield Row(title, ours, CLANG, theirs, at_most(1), unit="MB", is_coarse=True)

    numbers = ",".join(map(str, random.Random(0).randbytes(TWENTY_MB_OF_NUMBERS)))
    (bench.scratch / "table.c").write_text(f"int table[] = {{{numbers}}};\n")
    ours, theirs = (bench.command(cc, "-c", "table.c") for cc in sides)
    title = "An initialiser of 20 MB"
    yield Row(title, ours, CLANG, theirs, faster(None), extra_megabytes=0, is_coarse=True)
