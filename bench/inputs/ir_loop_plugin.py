"""Times the loop over a module's instructions, or over a copy made of plain Python objects."""

from dataclasses import dataclass

from count_opcodes import count_calls, count_opcodes, report  # type: ignore[import-not-found]

from neverc_plugin import Plugin, phases
from neverc_plugin.objects import Context, Frame, IRFunction, IRModule


@dataclass
class Instruction:
    opcode: str


@dataclass
class Block:
    instructions: list[Instruction]


@dataclass
class Function:
    blocks: list[Block]


@dataclass
class Module:
    functions: list[Function]


def plain_copy(function: IRFunction) -> Function:
    blocks = [block.instructions for block in function.blocks]
    return Function([Block([Instruction(each.opcode) for each in block]) for block in blocks])


@Plugin(id="org.neverc.bench.ir-loop", name="IR loop", version="1.0.0")
class Loop:
    def register(self, ctx: Context) -> None:
        ctx.option("--plain", help="Loop over plain Python objects")
        ctx.option("--only-compare", help="Do the least that a loop can: compare each opcode")
        ctx.module_pass(phases.IR_PASS_PRE_OPT, fn=self.run)

    def run(self, frame: Frame, module: IRModule) -> None:
        is_plain = frame.option_value("--plain")
        loop = count_calls if frame.option_value("--only-compare") else count_opcodes
        report(Module(list(map(plain_copy, module.functions))) if is_plain else module, loop)
