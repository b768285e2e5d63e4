"""A copy of git's sources with a compile_commands.json, for tests and benchmarks."""

import json
import shlex
from pathlib import Path

from tools import debian
from tools.project import run

WITHOUT_LIBRARIES = ("NO_OPENSSL=1", "NO_CURL=1", "NO_EXPAT=1", "NO_GETTEXT=1")
GENERATED_HEADERS = ("command-list.h", "config-list.h", "hook-list.h")


def configured_git(parent: Path) -> Path:
    """The database has the commands that git's makefile would run. Nothing is compiled."""
    git = debian.source_copy("git", parent)
    run("make", *WITHOUT_LIBRARIES, *GENERATED_HEADERS, cwd=git)
    lines = run("make", "--dry-run", "V=1", "CC=cc", *WITHOUT_LIBRARIES, "git", cwd=git)
    compiles = (each for each in lines.splitlines() if each.startswith("cc ") and " -c " in each)
    entries = [
        {"directory": str(git), "file": shlex.split(command)[-1], "command": command}
        for command in compiles
    ]
    (git / "compile_commands.json").write_text(json.dumps(entries))
    return git
