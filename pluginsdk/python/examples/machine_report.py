"""Prints each function's stack usage and mix of instructions, the largest frame first.

neverc -fplugin=machine_report.py -O2 -c main.c
"""

from collections import Counter

from neverc_plugin import Plugin, phases
from neverc_plugin.objects import Context, Frame, MachineInstruction

KINDS = {"call": "calls", "branch": "branches", "may_store": "stores", "may_load": "loads"}
COLUMNS = [*KINDS.values(), "other"]


def kind_of(instruction: MachineInstruction) -> str:
    flags = instruction.flags
    return next((kind for flag, kind in KINDS.items() if flag in flags), "other")


@Plugin(id="com.example.machine-report", name="Machine report", version="1.0.0")
class MachineReport:
    def register(self, ctx: Context) -> None:
        ctx.observer(phases.CODEGEN_MIR_TO_MC, fn=self.measure)

    def on_task_begin(self, ctx: Context) -> None:
        ctx.state = []

    def measure(self, frame: Frame) -> None:
        function = frame.machine_function
        mix = Counter(kind_of(each) for each in function.instructions if not each.is_meta)
        frame.task_state.append((function.demangled_name, function.stack_frame, mix))

    def on_task_end(self, ctx: Context) -> None:
        if ctx.state:
            print(f"{'stack':>8} ", *(f"{column:>8}" for column in COLUMNS), " function")
        for name, stack, mix in sorted(ctx.state, key=lambda row: -row[1].size):
            grows = "+" if stack.is_dynamic else " "
            print(f"{stack.size:8}{grows}", *(f"{mix[column]:8}" for column in COLUMNS), "", name)
