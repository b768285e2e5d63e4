"""What every tool shares: the project's folders, the download cache and running programs."""

import fcntl
import functools
import hashlib
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent


class ToolError(Exception):
    """A failure whose message is all that the user needs."""


def run(*command: str | Path, with_errors: bool = False, **options: Any) -> str:
    """Returns what a program prints. All of it is shown if the program fails."""
    words = [str(word) for word in command]
    try:
        result = subprocess.run(
            words, capture_output=True, text=True, errors="replace", check=False, **options
        )
    except OSError as error:
        raise ToolError(f"cannot run {words[0]}: {error.strerror}") from error
    if result.returncode != 0:
        raise ToolError(f"{shlex.join(words)} failed:\n{result.stdout}{result.stderr}")
    return str(result.stdout + result.stderr if with_errors else result.stdout)


def run_tool(main: Callable[[], None]) -> None:
    try:
        main()
    except ToolError as error:
        sys.exit(str(error))


def sha256(*parts: bytes) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()


@functools.cache
def cache_dir() -> Path:
    """NEVERC_CACHE_DIR, or `.cache` in the main checkout, so that git worktrees share it."""
    if chosen := os.environ.get("NEVERC_CACHE_DIR"):
        return Path(chosen).resolve()
    if (ROOT / ".git").is_file():
        common = ROOT / run("git", "rev-parse", "--git-common-dir", cwd=ROOT).rstrip("\n")
        return common.resolve().parent / ".cache"
    return ROOT / ".cache"


def cached(name: str, create: Callable[[Path], object]) -> Path:
    """Returns a folder of the cache, which `create` makes once, whoever else asks meanwhile."""
    folder = cache_dir() / name
    # The folder is made in place, because conda environments cannot be moved.
    complete = folder.with_name(f"{folder.name}.complete")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with folder.with_name(f"{folder.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (complete.exists() and folder.exists()):
            complete.unlink(missing_ok=True)
            shutil.rmtree(folder, ignore_errors=True)
            create(folder)
            complete.touch()
    return folder
