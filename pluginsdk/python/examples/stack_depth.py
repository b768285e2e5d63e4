"""Finds the worst-case stack depth of a whole program, from the call graph of its machine code.

    neverc -fplugin=stack_depth.py -O2 -flto a.c b.c --stack-budget=4096 --call-graph=calls.dot

Each function that nothing calls is listed with its deepest chain of calls. A "+" marks a figure
that is only a lower bound, and the lines below it say why.
"""

from __future__ import annotations

import json
from dataclasses import dataclass, field

from neverc_plugin import Plugin, phases
from neverc_plugin.objects import Context, Frame, MachineFunction

# A static function is known by its task's name too.
Key = tuple[str, str]


@dataclass(eq=False)
class Function:
    name: str
    module: str
    size: int
    # For each callee, the bytes of this function's that lie beneath its frame.
    calls: dict[str, int] = field(default_factory=dict)
    doubts: set[str] = field(default_factory=set)
    callees: dict[Function, int] = field(default_factory=dict)
    depth: int = 0
    deepest: Function | None = None


def measure(code: MachineFunction, module: str, is_x86: bool) -> Function:
    stack = code.stack_frame
    # An x86 call pushes its return address, and a leaf may use a red zone beyond its frame.
    size = max([stack.size + 8 * is_x86, *(-each.offset for each in code.stack_objects)])
    function = Function(code.name, module, size + (stack.alignment if stack.alignment > 16 else 0))
    if stack.is_dynamic:
        function.doubts.add(f"{code.name} grows its frame")
    pushed = 0
    for inst in code.instructions:
        if inst.opcode.startswith("PUSH") and "prologue" not in inst.flags:
            pushed += 8
        elif inst.is_call and inst.callee:
            beneath = 0 if inst.is_return else function.size + pushed + pushed % 16
            function.calls[inst.callee] = max(beneath, function.calls.get(inst.callee, 0))
            pushed = 0
        elif inst.is_call:
            function.doubts.add(f"{code.name} calls through a pointer")
    return function


def connect(functions: dict[Key, Function]) -> None:
    for caller in functions.values():
        for name, beneath in caller.calls.items():
            if callee := functions.get((caller.module, name)) or functions.get(("", name)):
                caller.callees[callee] = beneath
            else:
                caller.doubts.add(f"{name} is outside the bitcode")


def descend(root: Function, done: set[Function]) -> None:
    """Finds the depth of all that `root` reaches, callees first. A cycle is followed once."""
    path = {root: iter(root.callees)}
    while path:
        caller = next(reversed(path))
        callee = next(path[caller], None)
        if callee in path:
            caller.doubts.add(f"{caller.name} is recursive")
        elif callee and callee not in done:
            path[callee] = iter(callee.callees)
        elif not callee:
            caller.depth = caller.size
            for each, beneath in caller.callees.items():
                if each in done and beneath + each.depth > caller.depth:
                    caller.depth, caller.deepest = beneath + each.depth, each
            done.add(path.popitem()[0])


def reach(root: Function) -> set[Function]:
    found, pending = {root}, [root]
    while pending:
        fresh = pending.pop().callees.keys() - found
        found |= fresh
        pending += fresh
    return found


def chain(function: Function | None) -> str:
    names = []
    while function:
        names.append(function.name)
        function = function.deepest
    return " -> ".join(names)


def graphviz(functions: list[Function]) -> str:
    numbers = {function: number for number, function in enumerate(functions)}
    lines = ["digraph calls {", "  node [shape=box]"]
    for function, number in numbers.items():
        text = f"{function.name}\nframe {function.size}, depth {function.depth}"
        lines.append(f"  {number} [label={json.dumps(text, ensure_ascii=False)}]")
        for callee in function.callees:
            style = " [style=bold]" if callee is function.deepest else ""
            lines.append(f"  {number} -> {numbers[callee]}{style}")
    return "\n".join([*lines, "}\n"])


@Plugin(id="com.example.stack-depth", name="Stack depth", version="1.0.0")
class StackDepth:
    def register(self, ctx: Context) -> None:
        ctx.option("--stack-budget", "separate", "uint", help="Fail beyond this", metavar="BYTES")
        ctx.option("--call-graph", "separate", "path", help="Write Graphviz text", metavar="FILE")
        ctx.bypass_lto_cache()
        ctx.observer(phases.CODEGEN_MIR_TO_MC, fn=self.record)
        ctx.observer(phases.LINK_LTO_GENERATE, when="after", fn=self.report)
        self.functions: dict[Key, Function] = {}

    def on_task_end(self, ctx: Context) -> None:
        if ctx.kind == "link" and not ctx.lto_inputs:
            ctx.emit_warning("there is no bitcode to measure; compile with -flto")

    def record(self, frame: Frame) -> None:
        if frame.kind != "lto":
            return
        code = frame.machine_function
        module = frame.lto_input.path if frame.lto_input else "merged"
        is_static = code.ir_function.linkage in ("internal", "private")
        function = measure(code, module, frame.target.architecture == "x86_64")
        self.functions[module if is_static else "", code.name] = function

    def report(self, frame: Frame) -> None:
        connect(self.functions)
        functions = sorted(self.functions.values(), key=lambda each: (each.name, each.module))
        called = {callee for function in functions for callee in function.callees}
        budget = frame.option_value("--stack-budget")
        done: set[Function] = set()
        # What is left after the uncalled functions lies on or below a cycle that nothing enters.
        for root in sorted(functions, key=called.__contains__):
            if root in done:
                continue
            descend(root, done)
            doubts = sorted({doubt for each in reach(root) for doubt in each.doubts})
            print(f"{root.depth:8}{'+' if doubts else ' '} {chain(root)}")
            for doubt in doubts:
                print(f"{'':12}{doubt}")
            if budget is not None and root.depth > budget:
                frame.emit_error(f"'{root.name}' needs {root.depth} bytes of stack, over {budget}")
        if path := frame.option_value("--call-graph"):
            frame.write_output(path, graphviz(functions))
