"""The loop that every side of the IR benchmark runs. As a script, it runs it over llvmlite."""

import importlib
import sys
import time
from pathlib import Path
from typing import Any

REPEATS = 3


def count_calls(module: Any) -> int:
    calls = 0
    for function in module.functions:
        for block in function.blocks:
            for instruction in block.instructions:
                if instruction.opcode == "call":
                    calls += 1
    return calls


def report(module: object) -> None:
    """Prints the seconds of the fastest pass."""
    times = []
    for _ in range(REPEATS):
        start = time.process_time()
        count_calls(module)
        times.append(time.process_time() - start)
    print(min(times))


if __name__ == "__main__":
    report(
        importlib.import_module("llvmlite.binding").parse_assembly(Path(sys.argv[1]).read_text())
    )
