"""Zeroes the general scratch registers before each return, so that no secret stays in them.

neverc -fplugin=clear_scratch.py -O2 crypto.c
"""

from neverc_plugin import Plugin, phases
from neverc_plugin.objects import Context, Frame, MachineFunction


@Plugin(id="com.example.clear-scratch", name="Clear scratch registers", version="1.0.0")
class ClearScratch:
    def register(self, ctx: Context) -> None:
        ctx.machine_pass(phases.MIR_PASS_PREEMIT, fn=self.clear)

    def clear(self, frame: Frame, function: MachineFunction) -> None:
        is_arm = frame.target.architecture == "aarch64"
        with function.edit() as b:
            for instruction in function.instructions:
                if not instruction.is_return:
                    continue
                # Results, a tail call's arguments and the caller's registers are not free.
                b.position_before(instruction)
                for name in instruction.free_registers("GPR64" if is_arm else "GR32"):
                    if is_arm:
                        b.insert("MOVZXi", name, 0, 0)
                    else:
                        b.insert("MOV32ri", name, 0)
