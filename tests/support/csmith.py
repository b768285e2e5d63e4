"""Seeded random programs that terminate."""

import itertools

CSMITH_FLAGS = ("-w", "-I/usr/include/csmith")
# Several seeds belong to each index, since about one program in eight never ends.
SEEDS_PER_INDEX = 100


def random_program(work, index, *csmith_options):
    """Writes random.c, and returns what Clang's build of it prints."""
    for seed in itertools.count(index * SEEDS_PER_INDEX):
        work.run("csmith", "--seed", seed, *csmith_options, "-o", "random.c")
        work.clang("random.c", *CSMITH_FLAGS, "-o", "reference")
        # Those that end take milliseconds. The limit is on CPU time, so load does not matter.
        result = work.run("prlimit", "--cpu=1", "./reference", status=None)
        if result.returncode == 0:
            return result.stdout
    raise AssertionError
