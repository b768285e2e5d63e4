"""One run of the compiler on one file of a project."""

from __future__ import annotations

import os
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from subprocess import PIPE
from typing import Any, NamedTuple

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


def decode(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def read_text(path: Path) -> str:
    return decode(path.read_bytes())


def write_text(path: Path, text: str) -> None:
    path.write_bytes(text.encode(errors="surrogateescape"))


def take_results(folder: Path) -> tuple[dict[str, str], Receipt]:
    """Removes what a compile has left in its own folder, and gives the files and the receipt."""
    results, files = folder / "results", {}
    for path in [Path(each, name) for each, _, names in os.walk(results) for name in names]:
        files[str(path.relative_to(results))] = read_text(path)
        path.unlink()
    receipt = read_receipt(folder / "receipt")
    (folder / "receipt").unlink(missing_ok=True)
    return files, receipt


def start(compiler: str, command: Command, folder: Path, **options: Any) -> subprocess.Popen[bytes]:
    """`folder` is an empty one for this process. `options` are those of Popen."""
    results = str(folder / "results")
    os.mkdir(results)
    variables = {name: text.replace(RESULTS, results) for name, text in command.variables.items()}
    arguments = (each.replace(RESULTS, results) for each in command.arguments)
    # The last of each option wins, also over those in a response file.
    return subprocess.Popen(
        [compiler, *arguments, "-c", "-o", folder / "unit.o"],
        cwd=command.directory,
        env={**os.environ, **variables, "NEVERC_RECEIPT": str(folder / "receipt")},
        stdin=subprocess.DEVNULL,
        **options,
    )


def execute(compiler: str, command: Command, scratch: Path) -> Result:
    with tempfile.TemporaryDirectory(dir=scratch) as own:
        command = command._replace(arguments=[*command.arguments, "-MD", "-MF", f"{own}/unit.d"])
        try:
            process = start(compiler, command, Path(own), stdout=PIPE, stderr=PIPE)
        except OSError as error:
            return Result(None, stderr=str(error))
        printed, messages = map(decode, process.communicate())
        return Result(process.returncode, printed, messages, *take_results(Path(own)))
