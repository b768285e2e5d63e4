"""Commands with the files that they start from, and the phases that each makes fire."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from tests.conformance import scenarios
from tests.support import Workspace

WITNESS = """
    self.fired = {}
    for phase in phases.ALL_PHASES:
        ctx.observer(phase, fn=lambda frame: self.fired.setdefault(frame.phase))
"""
TESTIFY = """
    def on_destroy(self, ctx):
        with open("../fired", "w") as file:
            print(*self.fired, file=file)
"""
BUSY = """
    @ctx.ast_visitor("IntegerLiteral")
    def lengthen(frame, node):
        frame.rewrite({node: "(1 - 1)"})

    @ctx.ast_visitor("CallExpr")
    def respell(frame, node):
        frame.rewrite({node: "(old)()"})
        frame.write_output("calls.txt", "a line that does not fit on a full disk")
"""


def snapshot(work):
    return {name: work.read_bytes(name) for name in work.files()}


@dataclass
class Scene:
    folder: Path
    arguments: list[str]
    before: dict[str, bytes]
    after: dict[str, bytes]
    phases: list[str]

    def set_up(self):
        """Always in the same folder, whose path the arguments and the outputs may hold."""
        shutil.rmtree(self.folder)
        self.folder.mkdir()
        work = Workspace(self.folder)
        for name, content in self.before.items():
            work.write(name, content)
        return work


def record(work, commands):
    """Runs the commands in order. The parent of the folder has to be the caller's too."""
    outer = Workspace(work.path.parent)
    witness = outer.plugin(WITNESS, TESTIFY, name="witness")
    sources = work.files()
    for arguments in commands:
        before = snapshot(work)
        times = {name: (work / name).stat().st_mtime_ns for name in before.keys() - sources}
        work.neverc(witness, *arguments)
        # An earlier command's output that this one replaces is no input.
        for name, time in times.items():
            if (work / name).stat().st_mtime_ns != time:
                del before[name]
        yield Scene(work.path, arguments, before, snapshot(work), outer.read("fired").split())


def shared_scenes(folder):
    """Together they make every phase fire. The first writes every kind of file."""
    busy, plain = Workspace(folder / "busy"), Workspace(folder / "conformance")
    busy.write("old.h", "static int old(void) { return 0; }\n")
    busy.write("main.c", '#include "old.h"\nint main(void) { return old(); }\n')
    outputs = ("--apply-fixes", "--sarif=report.sarif", "-Wl,-Map=a.map", "-MD")
    command = [busy.plugin(BUSY), "-O2", "-flto", "-Rpass=inline", *outputs, "main.c"]
    return [*record(busy, [command]), *record(plain, scenarios.prepare(plain))]
