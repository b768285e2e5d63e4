"""Draws each translation unit's control flow and its calls, for Graphviz.

    neverc -fplugin=ir_graphs.py -O1 -c input.c && dot -Tsvg -O input.flow.dot input.calls.dot

The files are named after the source, and go into the folder that --graphs-in names.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path

from neverc_plugin import Plugin, phases
from neverc_plugin.objects import Context, Frame, IRFunction, IRModule


def quoted(text: str) -> str:
    escaped = text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
    return '"' + escaped.replace("\n", "\\l") + '"'


def digraph(statements: Iterable[str]) -> str:
    body = "".join(f"  {each}\n" for each in statements)
    return f"digraph {{\n  node [shape=box, fontname=monospace]\n{body}}}\n"


def control_flow(function: IRFunction, number: int) -> Iterator[str]:
    """Loop headers are shaded, and the edges back to them are dashed."""
    nodes = {block: f"f{number}b{index}" for index, block in enumerate(function.blocks)}
    headers = {loop.header for loop in function.loops}
    yield f"subgraph cluster{number} {{ label={quoted(function.name)}"
    for block, node in nodes.items():
        code = "".join(f"{str(each).strip()}\n" for each in block.instructions)
        label = quoted(f"{block.reference}:\n{code}")
        yield f"  {node} [label={label}{', style=filled' if block in headers else ''}]"
        for successor in dict.fromkeys(block.successors):
            goes_back = successor in headers and successor.dominates(block)
            yield f"  {node} -> {nodes[successor]}{' [style=dashed]' if goes_back else ''}"
    yield "}"


def calls(module: IRModule) -> Iterator[str]:
    """Functions from elsewhere are dotted, and recursive ones red."""
    for function in module.functions:
        if function.is_intrinsic:
            continue
        style = "style=dotted" if function.is_declaration else ""
        yield f"{quoted(function.name)} [{'color=red' if function.call_cycle else style}]"
        for callee in function.callees:
            yield f"{quoted(function.name)} -> {quoted(callee.name)}"


@Plugin(id="org.neverc.ir-graphs", name="IR graphs", version="1.0.0")
class Graphs:
    def register(self, ctx: Context) -> None:
        ctx.option(
            "--graphs-in",
            kind="separate",
            value_type="path",
            multiplicity="last_wins",
            metavar="FOLDER",
            help="Where the graphs go",
        )
        ctx.observer(phases.IR_PASS_POST_OPT, when="after", fn=self.draw)

    def draw(self, frame: Frame) -> None:
        module = frame.module
        stem = Path(frame.option_value("--graphs-in", "."), Path(module.name).stem)
        defined = (function for function in module.functions if not function.is_declaration)
        flow = (line for n, function in enumerate(defined) for line in control_flow(function, n))
        frame.write_output(f"{stem}.flow.dot", digraph(flow))
        frame.write_output(f"{stem}.calls.dot", digraph(calls(module)))
