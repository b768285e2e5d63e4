"""One run of the compiler on one file of a project."""

from __future__ import annotations

import os
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

# Stands for the folder whose files are a compile's result.
RESULTS = "\0results"

# The texts of each kind of item. `neverc/host/receipt.h` describes them.
Receipt = dict[str, list[str]]


class Command(NamedTuple):
    directory: Path
    # Without the compiler.
    arguments: Sequence[str]
    variables: Mapping[str, str]
    # Tells apart the runs of a command that the cache keeps side by side.
    label: str = ""


@dataclass
class Result:
    # None if the compiler did not start, as `stderr` then says.
    status: int | None
    stdout: str = ""
    stderr: str = ""
    # By their paths in the folder RESULTS.
    files: dict[str, str] = field(default_factory=dict)
    receipt: Receipt = field(default_factory=dict)


def read_receipt(path: Path) -> Receipt:
    receipt: Receipt = {}
    for item in os.fsdecode(path.read_bytes()).split("\0")[:-1] if path.exists() else ():
        kind, _, text = item.partition(" ")
        receipt.setdefault(kind, []).append(text)
    return receipt


def read_text(path: Path) -> str:
    return path.read_bytes().decode(errors="surrogateescape")


def write_text(path: Path, text: str) -> None:
    path.write_bytes(text.encode(errors="surrogateescape"))


def execute(compiler: str, command: Command, scratch: Path, **variables: str) -> Result:
    with tempfile.TemporaryDirectory(dir=scratch) as own:
        results, receipt = Path(own, "results"), Path(own, "receipt")
        results.mkdir()
        # The last of each wins, also over those in a response file.
        outputs = ("-c", "-o", f"{own}/unit.o", "-MD", "-MF", f"{own}/unit.d")
        arguments = (each.replace(RESULTS, str(results)) for each in command.arguments)
        variables |= {k: v.replace(RESULTS, str(results)) for k, v in command.variables.items()}
        try:
            done = subprocess.run(
                [compiler, *arguments, *outputs],
                cwd=command.directory,
                env={**os.environ, **variables, "NEVERC_RECEIPT": str(receipt)},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                errors="surrogateescape",
                check=False,
            )
        except OSError as error:
            return Result(None, stderr=str(error))
        written = (Path(folder, name) for folder, _, names in os.walk(results) for name in names)
        files = {str(each.relative_to(results)): read_text(each) for each in written}
        return Result(done.returncode, done.stdout, done.stderr, files, read_receipt(receipt))
