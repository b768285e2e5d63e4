"""Finds the compiler, for the tools that run it from an ordinary Python."""

import os
import shutil
from pathlib import Path


def find_compiler() -> str:
    """$NEVERC, else the compiler that this SDK was installed with, else neverc on PATH."""
    beside = Path(__file__, "../../../../bin/neverc").resolve()
    name = os.environ.get("NEVERC") or (str(beside) if beside.is_file() else "neverc")
    found = shutil.which(name)
    if not found:
        raise FileNotFoundError(f"cannot find '{name}': put neverc on PATH, or its path in NEVERC")
    return os.path.abspath(found)
