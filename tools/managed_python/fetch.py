"""Downloads CPython into the cache, from conda-forge or from python-build-standalone."""

import platform
import shutil
import tempfile
import urllib.request
from collections.abc import Callable
from pathlib import Path

from tools import conda
from tools.managed_python.stage import RECIPE, VERSION, stage
from tools.project import ToolError, cached, run, sha256

LOCK = conda.LOCKS / "python.lock"
RELEASE = "20250409"
RELEASES = "https://github.com/astral-sh/python-build-standalone/releases/download"
ARCHIVE_SHA256 = {
    "x86_64": "8c59b9ac6bff2dc3934181d7bc82594f9f59a613afed8d72c9e89d7194e790ee",
    "aarch64": "e1f450b77b81a250411855bb5e5cbd0f0acbc9ad46b5ea97f224452831bb3276",
}


def fetch(archive: str | None, digest: str | None) -> Path:
    machine = platform.machine()
    client = conda.find_client()
    if client and machine == "x86_64" and not archive:
        return prepared(LOCK.read_text(), lambda folder: from_conda(client, folder))
    expected = (digest or ARCHIVE_SHA256[machine]).lower()
    name = f"cpython-{VERSION}+{RELEASE}-{machine}-unknown-linux-gnu-install_only_stripped.tar.gz"
    location = archive or f"{RELEASES}/{RELEASE}/{name}"
    return prepared(expected, lambda folder: from_archive(location, expected, folder))


def prepared(identity: str, unpack: Callable[[Path], Path]) -> Path:
    """Caches the runtime already trimmed and compiled, so that each build tree only copies it."""

    def create(destination: Path) -> None:
        with tempfile.TemporaryDirectory(dir=destination.parent) as scratch:
            stage(unpack(Path(scratch)), destination)

    return cached(f"python/{VERSION}-{sha256(identity.encode(), RECIPE)[:12]}", create)


def from_conda(client: str, folder: Path) -> Path:
    prefix = folder / "python"
    # Libraries get a prefix written into them. /usr gives zoneinfo the system's data, and keeps
    # this scratch folder out of what is shipped. conda itself has no such option.
    relocate = [] if Path(client).name == "conda" else ["--relocate-prefix", "/usr"]
    conda.install_locked(LOCK, prefix, *relocate)
    for record in conda.installed_packages(prefix).values():
        licences = Path(record["extracted_package_dir"], "info/licenses")
        if licences.is_dir():
            shutil.copytree(
                licences, prefix / "share/licenses" / record["name"], dirs_exist_ok=True
            )
    return prefix


def from_archive(location: str, expected: str, folder: Path) -> Path:
    url = location if "://" in location else Path(location).resolve().as_uri()
    archive = folder / "python.tar.gz"
    try:
        with urllib.request.urlopen(url, timeout=60) as response:
            archive.write_bytes(response.read())
    except OSError as error:
        raise ToolError(
            f"cannot fetch {location}: {error}\n"
            f"To build offline, pass -DNEVERC_MANAGED_PYTHON_ROOT=<an unpacked CPython {VERSION}>."
        ) from error
    if (actual := sha256(archive.read_bytes())) != expected:
        raise ToolError(f"{location} has SHA-256 {actual}, but {expected} is pinned")
    run("tar", "--extract", "--no-same-owner", "--file", archive, "--directory", folder)
    return folder / "python"
