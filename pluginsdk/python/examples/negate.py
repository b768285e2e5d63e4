"""Rewrites every `x + y` as `x - (0 - y)`, on the object layer.

    neverc -fplugin=negate.py -S -emit-llvm input.c

negate_raw.py is the same pass on raw ctypes, and ../../examples/negate.c is the same in C.
"""

from neverc_plugin import Plugin, phases
from neverc_plugin.objects import Context, Frame, IRFunction


@Plugin(id="org.neverc.negate", name="Negate", version="1.0.0", concurrency="thread_safe")
class Negate:
    def register(self, ctx: Context) -> None:
        ctx.function_pass(phases.IR_PASS_PRE_OPT, fn=self.rewrite)

    def rewrite(self, frame: Frame, function: IRFunction) -> None:
        with function.edit() as b:
            for addition in function.find("add"):
                x, y = addition.operands
                b.position_before(addition)
                b.replace(addition, b.sub(x, b.sub(0, y)))
