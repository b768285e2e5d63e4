"""Random programs print the same on each ELF target, protected and as Clang builds them.

`-k "thumb1 and from100"` chooses a target and a part.
"""

import itertools
import re

import pytest

from tests.support.csmith import CSMITH_FLAGS
from tests.support.targets import on_targets

PROGRAMS, PART = 300, 25
SMALL = (
    "--max-funcs",
    3,
    "--max-block-depth",
    3,
    "--max-block-size",
    3,
    "--max-array-dim",
    2,
    "--no-argc",
)
OWN_NAME = re.compile(r"\b(?:g_\d+|func_\d+|[SU]\d+|main(?= \())\b")
LEVELS = ("-O0", "-O2", "-Os", "-O2 -g --ollvm-budget=50")


def program_that_ends(work, index):
    """Its names end in the index, so that several programs can share a file."""
    for seed in itertools.count(index + 1, PROGRAMS):
        work.run("csmith", "--seed", seed, *SMALL, "-o", "next.c")
        work.clang("next.c", *CSMITH_FLAGS, "-fuse-ld=lld")
        # Those that end take milliseconds. The limit is on CPU time, so load does not matter.
        if work.run("prlimit", "--cpu=1", "./a.out", status=None).returncode == 0:
            return OWN_NAME.sub(rf"\g<0>_of_{index}", work.read("next.c"))
    raise AssertionError


@pytest.fixture(scope="module", params=range(0, PROGRAMS, PART), ids="from{}".format)
def part(request, module_work):
    """The programs' indexes, and one file with them all: csmith's header takes longer than each."""
    indexes = range(request.param, request.param + PART)
    text = "".join(program_that_ends(module_work, index) for index in indexes)
    calls = "".join(f"crc32_context = -1; main_of_{index}();" for index in indexes)
    return indexes, module_work.write("part.c", f"{text}int main(void) {{ {calls} }}".encode())


@on_targets()
def test_random_programs(cross, protect, part):
    indexes, source = part
    level = LEVELS[indexes.start // PART % len(LEVELS)].split()
    cross.clang(source, *CSMITH_FLAGS, "-o", "reference")
    cross.neverc(source, *CSMITH_FLAGS, *level, *protect, f"--ollvm-seed={indexes.start}")
    expected = dict(zip(indexes, cross.execute("reference").splitlines(), strict=True))
    assert dict(zip(indexes, cross.execute().splitlines(), strict=True)) == expected
