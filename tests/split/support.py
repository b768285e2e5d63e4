"""What the tests of --split-compile share."""

from pathlib import Path

SMALL_PARTS = "--split-compile=small-parts"
ONE_THREAD = {"MAKEFLAGS": "-j2 --jobserver-auth=-1,-1"}
FEATURES = Path(__file__).parent / "inputs/features.c"


def count_parts(work, object_file):
    """Each part of an object with debug information is a compile unit."""
    return work.run("llvm-dwarfdump-22", "--recurse-depth=0", object_file).stdout.count(
        "DW_TAG_compile_unit"
    )


def symbols(work, object_file):
    """The kind of each named symbol, as nm gives it."""
    listing = work.run("llvm-nm-22", "--portability", object_file).stdout
    return sorted(tuple(line.split()[:2]) for line in listing.splitlines() if line[0] not in ".$")
