"""Uses of the tables that could cost the size of the input each time. $STRESS names one."""

import os

from neverc_plugin import Plugin, phases
from neverc_plugin.objects import (
    Context,
    Frame,
    IRFunction,
    IRLoop,
    MachineFunction,
    Node,
    ObjectFile,
)


def rewrite_each_term(ctx: Context) -> None:
    @ctx.ast_editor("BinaryOperator")
    def rewrite(frame: Frame, node: Node) -> None:
        with node.edit() as b:
            b.replace(node, b.expression("$0 - -$1", node.left, node.right))


def find_each_statement(ctx: Context) -> None:
    @ctx.ast_visitor("BinaryOperator")
    def find(frame: Frame, node: Node) -> None:
        assert node.statement


def evaluate_each_level(ctx: Context) -> None:
    @ctx.ast_visitor("BinaryOperator")
    def evaluate(frame: Frame, node: Node) -> None:
        node.evaluate()


def keep_each_function(ctx: Context) -> None:
    @ctx.function_pass(phases.IR_PASS_SCALAR_LATE)
    def keep(frame: Frame, function: IRFunction) -> None:
        with function.edit() as b:
            b.keep(b.add_variable(f"{function.name}.mark", "i32"))
            b.add_constructor(b.declare_function(f"{function.name}.start", "void ()"))


def edit_each_loop(ctx: Context) -> None:
    @ctx.loop_pass(phases.IR_PASS_LOOP_END)
    def edit(frame: Frame, loop: IRLoop) -> None:
        function, end = loop.header.function, loop.header.terminator
        total = frame.module.variable("total")
        assert function and end and total
        with function.edit() as b:
            b.position_before(end)
            b.load("i32", total, flags="volatile")


def split_front_to_back(ctx: Context) -> None:
    @ctx.function_pass(phases.IR_PASS_PRE_OPT)
    def split(frame: Frame, function: IRFunction) -> None:
        with function.edit() as b:
            for store in function.find("store"):
                b.split(store)


def print_each_instruction(ctx: Context) -> None:
    @ctx.function_pass(phases.IR_PASS_PRE_OPT)
    def show(frame: Frame, function: IRFunction) -> None:
        for instruction in function.instructions:
            assert instruction.reference in str(instruction) or instruction.type.kind == "void"


def pad_each_machine_instruction(ctx: Context) -> None:
    @ctx.machine_pass(phases.MIR_PASS_PREEMIT)
    def pad(frame: Frame, function: MachineFunction) -> None:
        for instruction in function.instructions:
            if instruction.is_call and instruction.free_registers("GR64"):
                with function.edit() as b:
                    b.position_before(instruction)
                    b.insert_assembly("nop")


def insert_at_each_emission(ctx: Context) -> None:
    @ctx.editor(phases.MC_EMISSION_PRE_INSTRUCTION)
    def insert(frame: Frame) -> None:
        if frame.can_insert:
            frame.insert_code("nop")


def rename_each_symbol(ctx: Context) -> None:
    @ctx.object_pass()
    def rename(frame: Frame, file: ObjectFile) -> None:
        for symbol in file.symbols:
            if symbol.name.startswith("function") and file.symbol(symbol.name):
                with file.edit() as b:
                    b.rename_symbol(symbol, f"renamed_{symbol.name}")


def write_for_each_file(ctx: Context) -> None:
    @ctx.observer(phases.SEMA_ANALYZE, when="after")
    def write(frame: Frame) -> None:
        frame.write_output(f"{frame.output_path}.txt", "notes")


def locate_each_token(ctx: Context) -> None:
    @ctx.observer(phases.PREP_TOKEN)
    def locate(frame: Frame) -> None:
        assert str(frame.token.location)


@Plugin(id="org.neverc.bench.stress", name="Stress", version="1.0.0")
class Stress:
    def register(self, ctx: Context) -> None:
        globals()[os.environ["STRESS"]](ctx)
