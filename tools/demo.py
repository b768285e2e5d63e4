"""Builds a program with and without the OLLVM example, and shows what changed."""

import itertools
import re
import shlex
import sys
from pathlib import Path

from tools.project import ROOT, ToolError, run, run_tool

EXAMPLE = Path("pluginsdk/python/examples/ollvm")
PROTECTION = [
    f"-fplugin={EXAMPLE}/ollvm_plugin.py",
    *("--ollvm-sub", "--ollvm-bcf", "--ollvm-fla"),
    *("--ollvm-seed", "42", "--ollvm-probability", "80"),
]
FUNCTION = re.compile(r"^(\w+): .*?\n(.*?)^\.Lfunc_end", re.MULTILINE | re.DOTALL)
SHOWN_LINES = 20


def shown(*command: str | Path) -> str:
    print("$", shlex.join(map(str, command)), flush=True)
    output = run(*command, cwd=ROOT, with_errors=True)
    print(output, end="")
    return output


def assembly(*command: str | Path) -> dict[str, list[str]]:
    """The instructions and labels of each function."""
    functions = {}
    for name, body in FUNCTION.findall(run(*command, "-S", "-o", "-", cwd=ROOT)):
        lines = (line.partition("#")[0].rstrip() for line in body.splitlines())
        functions[name] = [line.expandtabs() for line in lines if line and "\t." not in line[:2]]
    return functions


def compare(before: dict[str, list[str]], after: dict[str, list[str]]) -> None:
    print("\nLines of assembly, before and after:")
    for name, lines in before.items():
        print(f"  {name:24} {len(lines):5} -> {len(after[name])}")
    name = next(iter(before))
    print(f"\n{name + ', before:':48}after:")
    pairs = itertools.zip_longest(before[name], after[name], fillvalue="")
    for old, new in itertools.islice(pairs, SHOWN_LINES):
        print(f"{old:48}{new}")
    print(f"{'':48}...")


def main() -> None:
    build = Path(sys.argv[1])
    plain: list[str | Path] = [build / "bin/neverc", "-O2", EXAMPLE / "demo.c"]
    outputs = []
    for name, command in (("plain", plain), ("protected", [*plain, *PROTECTION])):
        shown(*command, "-o", build / f"demo-{name}")
        outputs.append(shown(build / f"demo-{name}"))
    compare(assembly(*plain), assembly(*plain, *PROTECTION))
    if outputs[0] != outputs[1]:
        raise ToolError("The two programs printed different things.")
    print("\nThe two programs printed the same.")


run_tool(main)
