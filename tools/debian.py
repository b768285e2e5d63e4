"""Real C code for tests and benchmarks, from Debian's source packages.

python3 -m tools.debian NAME    prints the folder of a package, fetching it if needed
"""

import shutil
import sys
import tempfile
from pathlib import Path

from tools.project import ToolError, cached, run, run_tool

SUITE = "bookworm"
KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"


def mirror(label: str = "Debian") -> str:
    """The mirror that this system uses for `Debian` or for `Debian-Security`."""
    filters = ("Origin: Debian", f"Label: {label}", "Identifier: Packages")
    listing = run("apt-get", "indextargets", "--format", "$(REPO_URI)", *filters).split()
    if not listing:
        raise ToolError(f"apt knows no {label} mirror: run `apt-get update` on a Debian system")
    return listing[0]


def apt_options(state: Path) -> list[str]:
    """Points apt at a source list and indexes of our own, leaving the system's alone."""
    folders = {"Etc::SourceList": "sources.list", "Etc::SourceParts": "none"}
    folders |= {"State::Lists": "lists", "Cache": "cache"}
    return [f"--option=Dir::{key}={state / name}" for key, name in folders.items()]


def fetch_index(state: Path) -> None:
    for folder in ("lists/partial", "cache", "none"):
        (state / folder).mkdir(parents=True)
    (state / "sources.list").write_text(f"deb-src [signed-by={KEYRING}] {mirror()} {SUITE} main\n")
    run("apt-get", *apt_options(state), "update", "--error-on=any")


def source_package(name: str) -> Path:
    """A package's source without Debian's patches. It is shared: build in a `source_copy`."""

    def fetch(destination: Path) -> None:
        index = cached(f"debian/{SUITE}/.index", fetch_index)
        with tempfile.TemporaryDirectory(dir=destination.parent) as scratch:
            download = ("source", "--only-source", "--download-only", name)
            run("apt-get", *apt_options(index), *download, cwd=scratch)
            (description,) = Path(scratch).glob("*.dsc")
            run("dpkg-source", "--no-copy", "--skip-patches", "--extract", description, destination)

    return cached(f"debian/{SUITE}/sources/{name}", fetch)


def source_copy(name: str, parent: Path) -> Path:
    """A copy of a package's source in `parent`, to build in."""
    return Path(shutil.copytree(source_package(name), parent / name, symlinks=True))


def main() -> None:
    if len(sys.argv) != 2:
        raise ToolError(__doc__)
    print(source_package(sys.argv[1]))


if __name__ == "__main__":
    run_tool(main)
