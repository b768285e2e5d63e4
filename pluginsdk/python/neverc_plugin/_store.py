"""A bounded folder of entries, which several runs may use at once.

An entry is renamed into place and has a checksum, so it is read whole or not at all. Losing one
only costs time, so no failure here is an error.
"""

from __future__ import annotations

import contextlib
import json
import os
import re
import tempfile
import zlib
from pathlib import Path
from typing import Any

# zlib's number for gzip's format, which has a CRC.
GZIP = 31
# Each has its share of the limit, so that a small change need not look at every entry.
SHARDS = 16
# Nothing else is ever removed, whichever folder the user has named.
OWN_FILE = re.compile(r"[0-9a-f]{64}(\.\w+)?")


def cache_folder(variable: str, name: str) -> Path:
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return Path(os.environ.get(variable) or Path(home, "neverc", name)).absolute()


def write_whole(path: Path, data: bytes) -> None:
    """Only the user can read it, since options may be secrets."""
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    descriptor, staged = tempfile.mkstemp(prefix=f"{path.name}.", dir=path.parent)
    with open(descriptor, "wb") as stream:
        stream.write(data)
    os.replace(staged, path)


class Store:
    def __init__(self, folder: Path, limit: int) -> None:
        self.folder, self.limit = folder, limit
        self.grown: set[Path] = set()
        # Why an entry could not be written.
        self.problem: OSError | None = None

    def get(self, key: str) -> Any:
        path = f"{self.folder}/{key[0]}/{key}"
        try:
            with open(path, "rb", buffering=0) as stream:
                owner, entry = json.loads(zlib.decompress(stream.readall(), GZIP))
        except (OSError, zlib.error, ValueError, TypeError):
            return None
        with contextlib.suppress(OSError):
            os.utime(path)
        return entry if owner == key else None

    def put(self, key: str, entry: Any) -> None:
        path = self.folder / key[0] / key
        self.grown.add(path.parent)
        try:
            write_whole(path, zlib.compress(json.dumps([key, entry]).encode(), 1, GZIP))
        except OSError as error:
            self.problem = error

    def trim(self) -> None:
        """Removes the entries that were used longest ago."""
        while self.grown:
            with contextlib.suppress(OSError):
                self._trim_shard(self.grown.pop())

    def _trim_shard(self, shard: Path) -> None:
        files = []
        for each in os.scandir(shard):
            with contextlib.suppress(FileNotFoundError):
                if OWN_FILE.fullmatch(each.name):
                    files.append((each.stat().st_mtime_ns, each.stat().st_size, each.name))
        room = self.limit // SHARDS
        for _, size, name in sorted(files, reverse=True):
            room -= size
            if room < 0:
                (shard / name).unlink(missing_ok=True)
