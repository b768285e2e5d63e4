"""A Python loop over every IR instruction of duktape at `-O0`."""

import re
from collections.abc import Iterator

from bench.groups.real_code import DUKTAPE
from bench.harness import INPUTS, Bench, Row, Target, faster
from tools import conda
from tools.project import run


def rows(bench: Bench) -> Iterator[Row]:
    module = bench.scratch / "duktape.ll"
    run(bench.neverc, "-w", "-S", "-emit-llvm", DUKTAPE, "-o", module)
    # llvmlite's LLVM is older, and the loop needs no attributes.
    module.write_text(
        re.sub(r"(?m)^(attributes #\d+ =) .*", r"\1 { nounwind }", module.read_text())
    )

    plugin = (bench.neverc, f"-fplugin={INPUTS}/ir_loop_plugin.py", "-c", "-emit-llvm", module)
    ours, plain = bench.self_timed(*plugin), bench.self_timed(*plugin, "--plain")
    python = conda.environment("llvmlite") / "bin/python"
    llvmlite = bench.self_timed(python, INPUTS / "count_opcodes.py", module)
    title = "Count the opcode of every IR instruction from Python"
    yield Row(title, ours, "llvmlite", llvmlite, faster(35))
    yield Row(title, ours, "plain Python objects", plain, Target(None, 1.5, as_speedup=False))
    ours, plain = (bench.self_timed(*plugin, "--only-compare", *more) for more in ([], ["--plain"]))
    title = "The same loop, only comparing each opcode"
    yield Row(title, ours, "plain Python objects", plain, Target(None, None, as_speedup=False))
