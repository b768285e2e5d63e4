"""Brings the output that pages show up to date: python3 -m tests.docs.refresh PAGE..."""

import shutil
import sys
import tempfile
from itertools import groupby
from textwrap import indent

from tools.project import ROOT

sys.path.append(str(ROOT / "pluginsdk/python"))

from tests.docs.pages import stale_pictures
from tests.docs.shell import follow
from tests.support import Workspace


def transcript(steps):
    return "".join(
        f"$ {step.command}{step.shown if step.prints_what_is_shown else step.output}"
        for step in steps
    )


def refresh(page, work):
    markdown = (ROOT / page).read_text()
    steps = [step for step in follow(page, work) if step.snippet.kind == "console"]
    blocks = [
        (match, transcript(group))
        for match, group in groupby(steps, lambda step: step.snippet.match)
    ]
    for match, text in reversed(blocks):
        start, end = match.span("text")
        markdown = markdown[:start] + indent(text, match["indent"]) + markdown[end:]
    (ROOT / page).write_text(markdown)
    for new, old in stale_pictures(page, work).items():
        shutil.copyfile(new, old)
    for step in steps:
        if step.status != 0:
            print(f"{step.snippet.place}: check that this should fail: {step.command}", end="")


if __name__ == "__main__":
    for name in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as folder:
            refresh(name, Workspace(folder))
