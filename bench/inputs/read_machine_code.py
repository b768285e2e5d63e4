"""Reads the opcode and the operands of every machine instruction."""

from collections import Counter

from neverc_plugin import Plugin, phases
from neverc_plugin.objects import Context, Frame, MachineFunction


@Plugin(id="bench.read-machine-code", name="Read machine code", version="1.0.0")
class ReadMachineCode:
    def __init__(self) -> None:
        self.seen: Counter[object] = Counter()

    def register(self, ctx: Context) -> None:
        ctx.machine_pass(phases.MIR_PASS_PREEMIT, fn=self.read)

    def read(self, frame: Frame, function: MachineFunction) -> None:
        for block in function.blocks:
            for instruction in block.instructions:
                self.seen[instruction.opcode] += 1
                self.seen.update([operand.kind for operand in instruction.operands])
