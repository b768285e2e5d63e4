"""`make tuned` changes the compiler's speed and nothing else."""

import re

import pytest

from bench.groups.real_code import typical_files
from bench.harness import Bench
from tests.build import older_glibc
from tests.build.helpers import OLLVM
from tests.support import AARCH64, RESOURCE_DIR, ROOT
from tools.project import run

pytestmark = pytest.mark.campaign

TUNED = ROOT / "build-tuned"


@pytest.fixture(scope="module")
def tuned():
    run("make", "all", "tuned", "BUILD=build", cwd=ROOT)
    assert Bench(TUNED, TUNED).is_tuned
    return TUNED / "bin/neverc"


@pytest.mark.parametrize(
    "flags",
    [
        ("-O0", "-g"),
        ("-O2", "-g"),
        ("-O3", "-flto"),
        ("-O1", *OLLVM),
        ("-Os", f"--target={AARCH64}"),
    ],
)
def test_output_is_the_same(work, tuned, flags):
    def outputs(compiler):
        work.run(compiler, "-resource-dir", RESOURCE_DIR, *flags, "-r", *typical_files())
        return work.read_bytes("a.out")

    assert outputs(tuned) == outputs(ROOT / "build/bin/neverc")


def test_the_linker_marked_what_goes_on_huge_pages(work, tuned):
    calls = work.run("strace", "-e", "trace=madvise", tuned, "--version").stderr
    sizes = [int(size) >> 20 for size in re.findall(r"(\d+), MADV_(?:COLLAPSE|HUGEPAGE)", calls)]
    zeroed, code, constants, *_ = sizes
    assert zeroed == 2
    assert 4 <= code <= 24 < constants


def test_it_runs_on_glibc_2_34(work, tuned):
    assert not any(map(older_glibc.is_too_new, older_glibc.needed_versions(tuned)))
    build = (tuned, "-O1", *OLLVM, "-r", *typical_files())
    work.run(*older_glibc.loader(), *build, "-o", "old.o")
    work.run(*build, "-o", "new.o")
    assert work.read_bytes("old.o") == work.read_bytes("new.o")
