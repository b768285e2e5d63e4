"""Writes a copy of the compiler whose code is laid out for the training workload."""

import argparse
import tempfile
from pathlib import Path

from tools.project import run, run_tool
from tools.tune import profile, workload

LAYOUT = (
    "--reorder-blocks=ext-tsp",
    "--reorder-functions=cdsort",
    "--split-functions",
    "--split-all-cold",
    "--split-eh",
    "--icf=safe",
    "--align-functions=16",
    # Debian's libraries are compiled a file at a time, so even their accessors are calls.
    "--inline-small-functions",
    "--inline-small-functions-bytes=96",
    "--inline-ap",
    "--indirect-call-promotion=calls",
    "--indirect-call-promotion-calls-topn=2",
    "--plt=hot",
)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m tools.tune", description=__doc__)
    parser.add_argument("compiler", type=Path, help="linked with --emit-relocs, in its build tree")
    parser.add_argument("output", type=Path)
    options = parser.parse_args()
    compiler = options.compiler.resolve()
    build = compiler.parents[1]
    commands = workload.commands(python=(build / "lib/neverc/python-bridge.so").exists())
    with tempfile.TemporaryDirectory(dir=build, prefix="training-") as scratch:
        data = profile.record(compiler, commands, Path(scratch))
        print("Laying out the code", flush=True)
        tuned = Path(scratch, "tuned")
        run(profile.BOLT, compiler, "-o", tuned, f"--data={data}", *LAYOUT)
        tuned.replace(options.output)


run_tool(main)
