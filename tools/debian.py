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


def fetch_index(state: Path, suites: dict[str, str]) -> None:
    """`suites` gives each suite the label of its mirror."""
    for folder in ("lists/partial", "cache", "none"):
        (state / folder).mkdir(parents=True)
    lines = [
        f"deb-src [signed-by={KEYRING}] {mirror(label)} {suite} main\n"
        for suite, label in suites.items()
    ]
    (state / "sources.list").write_text("".join(lines))
    run("apt-get", *apt_options(state), "update", "--error-on=any")


def unpack(index: Path, request: str, destination: Path, *options: str) -> None:
    with tempfile.TemporaryDirectory(dir=destination.parent) as scratch:
        download = ("source", "--only-source", "--download-only", request)
        run("apt-get", *apt_options(index), *download, cwd=scratch)
        (description,) = Path(scratch).glob("*.dsc")
        run("dpkg-source", "--no-copy", *options, "--extract", description, destination)


def source_package(name: str) -> Path:
    """A package's source without Debian's patches. It is shared: build in a `source_copy`."""

    def fetch(destination: Path) -> None:
        index = cached(
            f"debian/{SUITE}/.index", lambda state: fetch_index(state, {SUITE: "Debian"})
        )
        unpack(index, name, destination, "--skip-patches")

    return cached(f"debian/{SUITE}/sources/{name}", fetch)


def origin_of(*packages: str) -> str:
    """`NAME=VERSION` of the one source package that these installed ones were built from."""
    listing = run("dpkg-query", "--show", "-f=${source:Package}=${source:Version}\n", *packages)
    origins = set(listing.split())
    if len(origins) != 1:
        raise ToolError(f"{', '.join(packages)} are of different versions:\n{listing}")
    return origins.pop()


def patched_source(origin: str) -> Path:
    """The source that `origin_of` names, with Debian's patches."""

    def fetch(destination: Path) -> None:
        with tempfile.TemporaryDirectory(dir=destination.parent) as index:
            fetch_index(Path(index), {SUITE: "Debian", f"{SUITE}-security": "Debian-Security"})
            try:
                unpack(Path(index), origin, destination)
            except ToolError as error:
                raise ToolError(
                    f"cannot get the source of the installed {origin}. Debian keeps only the "
                    f"newest version, so upgrade the packages.\n{error}"
                ) from None

    return cached(f"debian/{SUITE}/patched/{origin.replace(':', '_').replace('=', '_')}", fetch)


def source_copy(name: str, parent: Path) -> Path:
    """A copy of a package's source in `parent`, to build in."""
    return Path(shutil.copytree(source_package(name), parent / name, symlinks=True))


def main() -> None:
    if len(sys.argv) != 2:
        raise ToolError(__doc__)
    print(source_package(sys.argv[1]))


if __name__ == "__main__":
    run_tool(main)
