"""Counts the kinds of all nodes, and prints the seconds that took."""

import time
from collections import Counter

from neverc_plugin import Plugin, phases
from neverc_plugin.objects import Context, Frame


@Plugin(id="bench.walk-ast", name="Walk the AST", version="1.0.0")
class WalkAST:
    def register(self, ctx: Context) -> None:
        ctx.observer(phases.SEMA_ANALYZE, when="after", fn=self.walk)

    def walk(self, frame: Frame) -> None:
        start = time.perf_counter()
        Counter(node.kind for node in frame.unit.walk())
        print(time.perf_counter() - start)
