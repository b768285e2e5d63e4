"""Draws which file includes which, and how many lines each brings in with all that it includes.

System headers are drawn where your files include them, with their own includes folded in.

    neverc -fplugin=include_graph.py --graph-of-includes includes.dot -fsyntax-only *.c
    dot -Tsvg includes.dot -o includes.svg
"""

import os
from collections import defaultdict

from neverc_plugin import Plugin, phases
from neverc_plugin.objects import Context, Frame


def quoted(*lines: str) -> str:
    escaped = (line.replace("\\", "\\\\").replace('"', '\\"') for line in lines)
    return '"' + "\\n".join(escaped) + '"'


@Plugin(id="org.neverc.include-graph", name="Include graph", version="1.0.0")
class IncludeGraph:
    def __init__(self) -> None:
        self.includes: defaultdict[str, set[str]] = defaultdict(set)
        self.lines: dict[str, int] = {}
        self.own_files: set[str] = set()

    def register(self, ctx: Context) -> None:
        ctx.option(
            "--graph-of-includes",
            kind="separate",
            value_type="path",
            multiplicity="last_wins",
            metavar="FILE",
            help="Where to write the graph (default: includes.dot)",
        )
        ctx.observer(phases.SOURCE_OPEN, when="after", fn=self.measure)
        ctx.observer(phases.PREP_INCLUDE, when="after", fn=self.connect)

    def measure(self, frame: Frame) -> None:
        file = frame.source_file
        path = os.path.normpath(file.path)
        self.lines[path] = len(file.data.splitlines())
        if not file.is_system:
            self.own_files.add(path)

    def connect(self, frame: Frame) -> None:
        include = frame.include
        if include.includer and include.path:
            self.includes[os.path.normpath(include.includer)].add(os.path.normpath(include.path))

    def total_lines(self, path: str) -> int:
        reached, pending = {path}, [path]
        while pending:
            new = self.includes[pending.pop()] - reached
            reached |= new
            pending += new
        return sum(self.lines.get(each, 0) for each in reached)

    def on_session_end(self, ctx: Context) -> None:
        edges = sorted((path, each) for path in self.own_files for each in self.includes[path])
        graph = ["digraph includes {"]
        for path in sorted(self.own_files | {included for _, included in edges}):
            label = quoted(path, f"{self.total_lines(path)} lines")
            shape = "box" if path in self.own_files else "ellipse"
            graph.append(f"  {quoted(path)} [label={label}, shape={shape}];")
        graph += [f"  {quoted(path)} -> {quoted(included)};" for path, included in edges]
        path = ctx.option_value("--graph-of-includes", "includes.dot")
        ctx.write_output(path, "\n".join([*graph, "}", ""]))
