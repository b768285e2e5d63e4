"""Large arrays are moved and given back by our own code."""

import random

from tests.support import CLANG


def test_an_array_that_outgrows_many_huge_pages_arrives_whole(work):
    numbers = ",".join(map(str, random.Random(0).randbytes(1_500_000)))
    work.write("table.c", f"int table[] = {{{numbers}}};\n")
    work.neverc("-c", "table.c", "-o", "ours.o")
    work.run(CLANG, "-c", "table.c", "-o", "theirs.o")
    assert work.read_bytes("ours.o") == work.read_bytes("theirs.o")
