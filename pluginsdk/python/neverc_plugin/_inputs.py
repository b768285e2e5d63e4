"""The present state of what a compile has depended on."""

from __future__ import annotations

import functools
import hashlib
import os
import stat
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from neverc_plugin._process import Receipt

SECOND = 10**9
# On a file system that keeps only seconds, a change can be dated this much too early.
COARSE_TICK = 2 * SECOND

# For each kind of input but files, what gives its state from its text in a receipt.
Lookups = Mapping[str, Callable[[str], str]]


class File(NamedTuple):
    # None if no later run could tell whether it is the same, as with a pipe.
    state: str | None
    inode: int = 0
    changed_at: int = 0


def digest_of(texts: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(texts).encode(errors="surrogatepass")).hexdigest()


class Snapshot:
    """Looks at each file once. Files go by their contents, since a checkout changes their times."""

    def __init__(self) -> None:
        self.file = functools.cache(self._read)
        self._real_folder = functools.cache(os.path.realpath)
        self._states_from = functools.cache(self._new_states)

    def _read(self, path: str) -> File:
        try:
            own = os.lstat(path)
            is_link = stat.S_ISLNK(own.st_mode)
            facts = os.stat(path) if is_link else own
            # Findings name a file by its real path.
            folder, name = os.path.split(path)
            real = os.path.realpath(path) if is_link else f"{self._real_folder(folder)}/{name}"
            if not stat.S_ISREG(facts.st_mode):
                return File(real if stat.S_ISDIR(facts.st_mode) else None, facts.st_ino)
            with open(path, "rb", buffering=0) as stream:
                contents = hashlib.sha256(stream.readall()).hexdigest()
                changed_at = max(own.st_ctime_ns, os.fstat(stream.fileno()).st_ctime_ns)
        except (FileNotFoundError, NotADirectoryError):
            return File("absent")
        except OSError:
            return File(None)
        slack = 0 if changed_at % SECOND else COARSE_TICK
        return File(f"{contents} {real}", facts.st_ino, changed_at + slack)

    def _new_states(self, directory: Path) -> Callable[[str], str]:
        return functools.cache(lambda path: str(self.file(os.path.join(directory, path)).state))

    def digest(self, inputs: Receipt, directory: Path, lookups: Lookups) -> str:
        states = {**lookups, "file": self._states_from(directory)}
        return digest_of(digest_of(map(states[kind], texts)) for kind, texts in inputs.items())


class Witness:
    """Tells whether files are as a compile saw them. It must be newer than that compile."""

    def __init__(self, began: int) -> None:
        self.began = began
        self.snapshot = Snapshot()
        self._confirms = functools.cache(self._new_check)

    def _new_check(self, directory: Path) -> Callable[[str], str | None]:
        @functools.cache
        def confirm(item: str) -> str | None:
            inode, _, path = item.partition(" ")
            now = self.snapshot.file(os.path.join(directory, path))
            is_same = now.state and now.inode == int(inode) and now.changed_at < self.began
            return path if is_same else None

        return confirm

    def paths(self, items: Iterable[str], directory: Path) -> list[str] | None:
        """Those of a receipt's files, or None if one may have changed since the run began."""
        paths = dict.fromkeys(map(self._confirms(directory), items))
        return None if None in paths else list(filter(None, paths))
