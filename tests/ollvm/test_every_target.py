"""Random programs print the same on each ELF target, protected and as Clang builds them.

`-k "thumb1 and from100"` chooses a target and a part.
"""

import itertools

import pytest

from tests.support import Workspace
from tests.support.csmith import CSMITH_FLAGS
from tests.support.targets import on_targets

PROGRAMS, PART = 300, 25
SMALL = ("--max-funcs", 3, "--max-block-depth", 3, "--max-array-dim", 2, "--no-argc")
LEVELS = ("-O0", "-O2", "-Os", "-O2 -g")


@pytest.fixture(scope="module")
def program(module_work: Workspace):
    """Gives the source of an index, made once for all targets from the first seed that ends."""

    def make(index):
        path = module_work / f"random{index}.c"
        seeds = itertools.count(index + 1, PROGRAMS)
        while not path.exists():
            module_work.run("csmith", "--seed", next(seeds), *SMALL, "-o", "next.c")
            module_work.clang("next.c", *CSMITH_FLAGS, "-fuse-ld=lld")
            # Those that end take milliseconds. The limit is on CPU time, so load does not matter.
            if module_work.run("prlimit", "--cpu=1", "./a.out", status=None).returncode == 0:
                path.write_text(module_work.read("next.c").replace("int main ", f"int run{index} "))
        return path

    return make


@on_targets()
@pytest.mark.parametrize("start", range(0, PROGRAMS, PART), ids="from{}".format)
def test_random_programs(cross, protect, program, start):
    """One image holds a whole part, since starting the tools takes longer than a program does."""
    indexes = range(start, start + PART)
    calls = "".join(f"int run{index}(void); run{index}();" for index in indexes)
    sources = (cross.write("main.c", f"int main(void) {{ {calls} }}"), *map(program, indexes))
    cross.clang(*sources, *CSMITH_FLAGS, "-o", "reference")
    level = LEVELS[start // PART % len(LEVELS)].split()
    cross.neverc(*sources, *CSMITH_FLAGS, *level, *protect, f"--ollvm-seed={start}")
    expected = dict(zip(indexes, cross.execute("reference").splitlines(), strict=True))
    assert dict(zip(indexes, cross.execute().splitlines(), strict=True)) == expected
