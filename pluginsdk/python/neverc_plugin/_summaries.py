"""The rounds in which the runner has each file summarised, so that protocols and taint can follow
calls between files. `neverc/domains/paths/summaries.h` describes the folders."""

from __future__ import annotations

import contextlib
import os
import subprocess
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

# A call is followed through this many files, as it is in one command.
MAX_ROUNDS = 8

# The arguments, and the folder to run them in.
Command = tuple[Sequence[str | Path], Path]


def _run(command: Command, old: Path, new: Path) -> None:
    """A file that does not compile has no summaries. Its real check will say what is wrong."""
    arguments, directory = command
    folders = {"NEVERC_SUMMARIES": str(old), "NEVERC_NEW_SUMMARIES": str(new)}
    quiet = subprocess.DEVNULL
    with contextlib.suppress(OSError):
        subprocess.call(
            arguments,
            cwd=directory,
            env=os.environ | folders,
            stdin=quiet,
            stdout=quiet,
            stderr=quiet,
        )


def are_wanted(compiler: Sequence[str | Path], scratch: Path) -> bool:
    """Whether a plugin declares such a checker, which makes the folder as it registers."""
    _run(([*compiler, "--help"], Path()), scratch / "0", scratch / "wanted")
    return (scratch / "wanted").exists()


def settle(commands: Sequence[Command], scratch: Path, jobs: int) -> None:
    """Makes the summaries, and has all later compiles of this process use them."""
    old = scratch / "0"
    for number in range(1, MAX_ROUNDS + 1):
        new = scratch / str(number)
        pool = ThreadPoolExecutor(jobs)
        try:
            list(pool.map(partial(_run, old=old, new=new), commands))
        finally:
            pool.shutdown(cancel_futures=True)
        old = new
        if not (new / "changed").exists():
            break
    os.environ["NEVERC_SUMMARIES"] = str(old)
