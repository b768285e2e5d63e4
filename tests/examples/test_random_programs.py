"""Random programs print what Clang's builds print, through every example that transforms code."""

import random

import pytest

from tests.support import AARCH64, EXAMPLES, X86_64
from tests.support.csmith import CSMITH_FLAGS, random_program

TRANSFORMS = {
    "ollvm/ollvm_plugin": ["--ollvm-sub", "--ollvm-bcf", "--ollvm-fla", "--ollvm-probability=50"],
    "checked_division": [],
    "negate": [],
    "edge_coverage": ["-g"],
    "trace_functions": [],
    "inline_advisor": ["--inline-never=func_1?", "--inline-loop-bonus=200"],
    "register_convention": [],
    "clear_scratch": [],
    "patchable_entries": [],
    "provenance": [],
}


def check(work, index):
    choose = random.Random(index)
    expected = random_program(work, index, "--max-funcs", "4", "--max-block-depth", "4")
    options = [
        choose.choice(["-O0", "-O1", "-O2", "-O3", "-Os", "-Oz"]),
        choose.choice(["-fno-lto", "-fno-lto", "-flto", "-flto=thin"]),
        f"--target={choose.choice([X86_64, X86_64, AARCH64])}",
    ]
    names = {*choose.sample(list(TRANSFORMS), 2), *list(TRANSFORMS)[: index % 2]}
    for name in sorted(names):
        options += [f"-fplugin={EXAMPLES / name}.py", *TRANSFORMS[name]]
    work.neverc("random.c", *CSMITH_FLAGS, *options)
    assert work.execute() == expected, options


@pytest.mark.parametrize("index", range(6))
def test_a_few(work, index):
    check(work, index)


@pytest.mark.campaign
@pytest.mark.parametrize("index", range(2000))
def test_many(work, index):
    check(work, index)
