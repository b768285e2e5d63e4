"""Follows a page as a reader would: in one shell, from top to bottom."""

import os
import re
import shlex
import sys
from dataclasses import dataclass
from pathlib import Path

from tests.docs.pages import Snippet, pattern, snippets
from tests.support import BUILD, NEVERC, ROOT

PROMPTED = re.compile(r"^\$ ((?:.*\\\n)*.*\n)((?:(?!\$ ).*\n)*)", re.MULTILINE)


@dataclass
class Step:
    snippet: Snippet
    command: str
    shown: str = "...\n"
    output: str = ""
    status: int | None = None

    @property
    def prints_what_is_shown(self):
        return pattern(tidy(self.shown)).fullmatch(self.output) is not None

    @property
    def ends_as_shown(self):
        return self.status == 0 or (self.status is not None and "error" in self.shown)


def tidy(text):
    return "".join(f"{line.rstrip()}\n" for line in text.rstrip().splitlines())


def steps_of(snippet):
    if snippet.kind == "file":
        name = shlex.quote(snippet.value)
        write = f'mkdir -p "$(dirname {name})" && printf %s {shlex.quote(snippet.text)} >{name}\n'
        return [Step(snippet, write)]
    if snippet.kind == "sh":
        # `set -e` alone would let the left side of `&&` fail.
        checked = re.sub(r"(?m)^(.*&&.*[^\\\n])$", r"\1\n(exit $?)", snippet.text)
        return [Step(snippet, f"set -e\n{checked}set +e\n")]
    if snippet.kind == "console":
        assert snippet.text.startswith("$ "), f"{snippet.place}: start with '$ ' and a command"
        return [Step(snippet, *parts) for parts in PROMPTED.findall(snippet.text)]
    return []


def follow(page, work):
    """Returns the page's steps, each with what it printed. Those never reached have no status."""
    steps = [step for snippet in snippets(page) for step in steps_of(snippet)]
    (work / "pluginsdk").symlink_to(ROOT / "pluginsdk")
    (work / "build").symlink_to(BUILD)
    folders = (NEVERC.parent, Path(sys.executable).parent, os.environ["PATH"])
    env = {
        "PATH": os.pathsep.join(map(str, folders)),
        "PYTHONPATH": BUILD / "pluginsdk/python",
        "EXAMPLES": work / "pluginsdk/python/examples",
        "LC_ALL": "C.UTF-8",
    }
    script = "".join(
        f"{{\n{step.command}}} </dev/null 2>&1\nprintf '\\0%d\\0' $?\n" for step in steps
    )
    result = work.run("bash", input=script, env=env, status=None)
    printed = result.stdout + result.stderr
    for folder in (work.path, BUILD, ROOT):
        printed = printed.replace(str(folder), "...")
    parts = printed.split("\0")
    for step, output in zip(steps, parts[::2], strict=False):
        step.output = tidy(output)
    for step, status in zip(steps, parts[1::2], strict=False):
        step.status = int(status)
    return steps


def assert_as_shown(steps):
    for step in steps:
        where = f"{step.snippet.place}: {step.command}"
        assert step.ends_as_shown, f"{where}exited with {step.status}\n{step.output}"
        if not step.prints_what_is_shown:
            assert step.output == tidy(step.shown), where
