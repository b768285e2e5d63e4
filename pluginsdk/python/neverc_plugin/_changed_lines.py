"""Asks git which lines of the work tree have changed since a revision."""

import os
import re
import subprocess
from pathlib import Path
from typing import Any

HUNK = re.compile(rb"^@@ -\S+ \+(\d+)(?:,(\d+))? @@", re.MULTILINE)
FILE_START = re.compile(rb"^diff --git ", re.MULTILINE)
NEW_NAME = re.compile(rb'^\+\+\+ (?:b/(.*?)|"b/(.*)")\t?$', re.MULTILINE)
# Whatever the user's settings are, this is the form that is read here.
DIFF = (
    *("diff", "--unified=0", "--inter-hunk-context=0", "--find-renames", "--text", "--no-color"),
    *("--no-ext-diff", "--no-textconv", "--no-relative", "--submodule=diff", "--dst-prefix=b/"),
)


def git(folder: Path, *arguments: str) -> bytes:
    done = subprocess.run(["git", *arguments], cwd=folder, capture_output=True, check=False)
    if done.returncode:
        raise ValueError(f"git {arguments[0]}: {os.fsdecode(done.stderr).strip()}")
    return done.stdout


def name_of(patch: bytes) -> str | None:
    """None if the file is gone, or has only been renamed."""
    match = NEW_NAME.search(patch.partition(b"\n@@ ")[0])
    return match and os.fsdecode(match[1] or match[2].decode("unicode_escape").encode("latin-1"))


def changed_lines(folder: Path, revision: str) -> list[dict[str, Any]]:
    """The entries of a line filter. A file that git does not track yet is new throughout."""
    top = Path(os.fsdecode(git(folder, "rev-parse", "--show-toplevel").removesuffix(b"\n")))
    entries: list[dict[str, Any]] = []
    for patch in FILE_START.split(git(top, *DIFF, "--end-of-options", revision, "--")):
        hunks = [(int(first), int(count or 1)) for first, count in HUNK.findall(patch)]
        lines = [[first, first + count - 1] for first, count in hunks if count]
        if name := name_of(patch):
            entries.append({"name": str(top / name), "lines": lines})
    untracked = git(top, "ls-files", "-z", "--others", "--exclude-standard").split(b"\0")[:-1]
    entries += [{"name": str(top / os.fsdecode(name))} for name in untracked]
    return entries
