"""Random programs print what Clang's builds print, through every example that transforms code.

Each is split into two files and a shared library. NEVERC_SEEDS=START:END chooses the programs of
the long form, without END.
"""

import os
import random

import pytest

from tests.support import AARCH64, EXAMPLES, X86_64
from tests.support.csmith import CSMITH_FLAGS, random_program, split_program

TRANSFORMS = {
    "ollvm/ollvm_plugin": ["--ollvm-sub", "--ollvm-bcf", "--ollvm-fla", "--ollvm-probability=50"],
    "checked_division": [],
    "negate": [],
    "edge_coverage": ["-g"],
    "trace_functions": [],
    "afl_coverage": [],
    "inline_advisor": ["--inline-never=func_1?", "--inline-loop-bonus=200"],
    "register_convention": [],
    "clear_scratch": [],
    "patchable_entries": ["--patch-bytes=12"],
    "provenance": [],
}
FILES = ("main.c", "other.c", "library.c")
SEEDS = range(*map(int, os.environ.get("NEVERC_SEEDS", "0:2000").split(":")))


def draw_options(choose, index):
    target = choose.choice([X86_64, X86_64, AARCH64])
    lto = choose.choice(["-fno-lto", "-fno-lto", "-flto", "-flto=thin"])
    options = [choose.choice(["-O0", "-O1", "-O2", "-O3", "-Os", "-Oz"]), lto, f"--target={target}"]
    if choose.random() < 0.7:
        options += ["-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections"]
    if (target, lto) == (X86_64, "-fno-lto") and choose.random() < 0.5:
        options.append("-fuse-ld=bfd")
    # Debian has AFL++'s run-time object only for the host.
    usable = [name for name in TRANSFORMS if target == X86_64 or name != "afl_coverage"]
    names = choose.sample(usable, len(usable) if index % 4 == 0 else 3)
    for name in names:
        options += [f"-fplugin={EXAMPLES / name}.py", *TRANSFORMS[name]]
    # Build systems often give their flags twice.
    return options * choose.choice([1, 2])


def check(work, index):
    choose = random.Random(index)
    expected = random_program(work, index, "--max-funcs", "4", "--max-block-depth", "4")
    for file, text in split_program(work.read("random.c"), FILES, choose).items():
        work.write(file, text)
    options = [*CSMITH_FLAGS, *draw_options(choose, index)]
    work.neverc(*options, "-fPIC", "-shared", "library.c", "-o", "library.so")
    work.neverc(*options, "main.c", "other.c", "./library.so")
    assert work.execute() == expected, options


@pytest.mark.parametrize("index", range(6))
def test_a_few(work, index):
    check(work, index)


@pytest.mark.campaign
@pytest.mark.parametrize("index", SEEDS)
def test_many(work, index):
    check(work, index)
