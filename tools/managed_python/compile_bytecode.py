"""Run by the managed CPython: gives each module of a folder bytecode that survives copying.

Bytecode that is checked against a time stamp goes stale when an installation is copied, and in a
read-only one every compile would then pay for compiling the modules again.
"""

import py_compile
import sys
from importlib.util import MAGIC_NUMBER, cache_from_source, source_hash
from pathlib import Path

UNCHECKED_HASH = (1).to_bytes(4, "little")

folder = Path(sys.argv[1])
for source in folder.rglob("*.py"):
    bytecode = Path(cache_from_source(str(source)))
    header = MAGIC_NUMBER + UNCHECKED_HASH + source_hash(source.read_bytes())
    if not (bytecode.exists() and bytecode.read_bytes().startswith(header)):
        py_compile.compile(
            str(source),
            dfile=str(source.relative_to(folder)),
            doraise=True,
            invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH,
        )
