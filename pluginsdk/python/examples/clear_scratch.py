"""Zeroes the general scratch registers before each return, so that no secret stays in them.

neverc -fplugin=clear_scratch.py -O2 crypto.c
"""

from neverc_plugin import Plugin, phases
from neverc_plugin.objects import Context, Frame, MachineFunction


@Plugin(id="com.example.clear-scratch", name="Clear scratch registers", version="1.0.0")
class ClearScratch:
    def register(self, ctx: Context) -> None:
        # Later a return may become conditional, and share its registers with the code after it.
        ctx.machine_pass(phases.MIR_PASS_POST_PROLOG_EPILOG, fn=self.clear)

    def on_session_begin(self, ctx: Context) -> None:
        if ctx.object_format == "wasm":
            ctx.emit_error("WebAssembly has no registers to clear")

    def clear(self, frame: Frame, function: MachineFunction) -> None:
        with function.edit() as b:
            for instruction in function.instructions:
                if not instruction.is_return:
                    continue
                # Results, a tail call's arguments and the caller's registers are not free.
                b.position_before(instruction)
                for name in instruction.free_registers():
                    b.clear_register(name)
