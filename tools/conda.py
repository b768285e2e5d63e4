"""Environments of conda-forge packages, pinned by the lock files in tools/locks.

python3 -m tools.conda NAME            prints the folder of an environment, creating it if needed
python3 -m tools.conda NAME SPEC...    solves the specs and writes the lock file NAME
"""

import json
import shutil
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from tools.project import ROOT, ToolError, cached, run, run_tool, sha256

LOCKS = ROOT / "tools/locks"


def find_client() -> str | None:
    return next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)


def create(prefix: Path, arguments: Iterable[str]) -> None:
    client = find_client()
    if client is None:
        raise ToolError("this step needs a conda client on PATH: micromamba, mamba or conda")
    channel = ("--override-channels", "--channel", "conda-forge")
    run(client, "create", "--yes", "--prefix", prefix, *channel, *arguments)


def installed_packages(prefix: Path) -> dict[str, dict[str, Any]]:
    """The client's record of each package, by its `name=version=build`."""
    records = (json.loads(path.read_bytes()) for path in sorted(prefix.glob("conda-meta/*.json")))
    return {"{name}={version}={build}".format_map(record): record for record in records}


def install_locked(lock: Path, prefix: Path, *options: str) -> None:
    """Installs the packages of a lock file and no others."""
    lines = lock.read_text().splitlines()
    pinned = dict(line.split() for line in lines if not line.startswith("#"))
    create(prefix, ["--no-deps", *options, *pinned])
    # The client has checked each archive against the digest that it recorded.
    packages = installed_packages(prefix)
    for spec, expected in pinned.items():
        if (actual := packages[spec]["sha256"]) != expected:
            shutil.rmtree(prefix)
            raise ToolError(f"{spec} has SHA-256 {actual}, but {lock.name} pins {expected}")


def environment(name: str) -> Path:
    """The folder in the cache that holds the packages of tools/locks/NAME.lock."""
    lock = LOCKS / f"{name}.lock"
    folder = f"conda/{name}-{sha256(lock.read_bytes())[:12]}"
    return cached(folder, lambda prefix: install_locked(lock, prefix))


def write_lock(name: str, specs: list[str]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        create(Path(scratch, name), specs)
        packages = installed_packages(Path(scratch, name))
    lines = [f"# Written by: python3 -m tools.conda {name} {' '.join(specs)}"]
    lines += [f"{spec} {record['sha256']}" for spec, record in packages.items()]
    (LOCKS / f"{name}.lock").write_text("\n".join(lines) + "\n")


def main() -> None:
    match sys.argv[1:]:
        case [name]:
            print(environment(name))
        case [name, *specs]:
            write_lock(name, specs)
        case _:
            raise ToolError(__doc__)


if __name__ == "__main__":
    run_tool(main)
