"""The oracle for renames: the IR stays the same, apart from the names."""

import re

SUFFIX = "_renamed"


def ir_without_suffix(work, *arguments):
    result = work.neverc("-w", "-S", "-emit-llvm", "-o", "-", *arguments)
    # An `asm` statement has its offset as metadata, and a TLS wrapper the length of its name.
    return re.sub(r"!\{i64 \d+\}|_ZTW\d+", "", result.stdout.replace(SUFFIX, ""))
