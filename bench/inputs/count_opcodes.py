"""The loops that every side of the IR benchmark runs. As a script, it counts over llvmlite."""

import importlib
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

REPEATS = 3


def count_opcodes(module: Any) -> dict[str, int]:
    counts: dict[str, int] = defaultdict(int)
    for function in module.functions:
        for block in function.blocks:
            for instruction in block.instructions:
                counts[instruction.opcode] += 1
    return counts


def count_calls(module: Any) -> int:
    calls = 0
    for function in module.functions:
        for block in function.blocks:
            for instruction in block.instructions:
                if instruction.opcode == "call":
                    calls += 1
    return calls


def report(module: object, loop: Callable[[Any], object] = count_opcodes) -> None:
    """Prints the seconds of the fastest pass."""
    times = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        loop(module)
        times.append(time.perf_counter() - start)
    print(min(times))


if __name__ == "__main__":
    report(
        importlib.import_module("llvmlite.binding").parse_assembly(Path(sys.argv[1]).read_text())
    )
