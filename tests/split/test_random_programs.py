"""Csmith's programs, in small parts, print what Clang's builds print."""

import itertools

import pytest

from tests.split.support import SMALL_PARTS
from tests.support.csmith import CSMITH_FLAGS

SMALL_FUNCTIONS = ("--max-funcs", 12, "--max-block-depth", 2, "--max-expr-complexity", 4)
SMALL_DATA = ("--max-array-dim", 2, "--max-array-len-per-dim", 4, "--no-argc")
LEVELS = ("-O2", "-O2 -g", "-O3", "-O1", "-Os", "-O2 -fno-inline -fPIC")

# One link serves many programs. The limit is on CPU time, and stops those that never end.
RUNNER = """
    #include <stdio.h>
    #include <stdlib.h>
    #include <sys/time.h>
    #include <sys/wait.h>
    #include <unistd.h>
    #define RUN(seed, microseconds) {                                                  \\
      int main##seed(void);                                                            \\
      if (!fork()) {                                                                   \\
        setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value = {0, microseconds}}, 0); \\
        printf(#seed " ");                                                             \\
        exit(main##seed());                                                            \\
      }                                                                                \\
      wait(0);                                                                         \\
    }
    int main(void) { CALLS }
"""


def checksums(work, compile_with, seeds, microseconds):
    calls = "".join(f"RUN({seed}, {microseconds})" for seed in seeds)
    work.write("runner.c", RUNNER.replace("CALLS", calls))
    compile_with(*CSMITH_FLAGS, "runner.c", *(f"{seed}.c" for seed in seeds))
    return dict(line.split(maxsplit=1) for line in work.execute().splitlines())


def check_programs(work, batch, count):
    expected = {}
    unused = itertools.count(1000 * batch)
    while len(expected) < count:
        seeds = list(itertools.islice(unused, count - len(expected)))
        for seed in seeds:
            text = work.run("csmith", "--seed", seed, *SMALL_FUNCTIONS, *SMALL_DATA).stdout
            work.write(f"{seed}.c", text.replace("int main (", f"int main{seed} ("))
        expected |= checksums(work, work.clang, seeds, 20_000)

    def in_parts(*arguments):
        work.neverc(SMALL_PARTS, *LEVELS[batch % len(LEVELS)].split(), *arguments)

    assert checksums(work, in_parts, expected, 900_000) == expected


def test_a_few(work):
    check_programs(work, 1, 3)


@pytest.mark.campaign
@pytest.mark.parametrize("batch", range(2, 42))
def test_two_thousand(work, batch):
    check_programs(work, batch, 50)
