"""Reading and trimming the programs and shared libraries that are shipped."""

import re
from collections.abc import Iterable
from pathlib import Path

from tools.project import run


def needed_libraries(binaries: Iterable[Path]) -> dict[str, Path]:
    """Every library that the loader finds for the binaries, by the name that they ask for."""
    listing = run("ldd", *binaries)
    found = re.findall(r"^\t(\S+) => (/.*) \(0x\w+\)$", listing, re.MULTILINE)
    return {name: Path(path).resolve() for name, path in found}


def strip_debug_info(binaries: Iterable[Path]) -> None:
    """Keeps the symbols, which profilers and crash reports need."""
    # Stripping rewrites a file's layout, so files with nothing to gain are left alone.
    if heavy := [path for path in binaries if b".debug_info\0" in path.read_bytes()]:
        run("llvm-strip-22", "--strip-debug", *heavy)
