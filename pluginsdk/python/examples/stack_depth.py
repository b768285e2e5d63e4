"""Finds the worst-case stack depth of a whole program, from the call graph of its machine code.

    neverc -fplugin=stack_depth.py -O2 -flto a.c b.c --stack-budget=4096 --call-graph=calls.dot

Each function that nothing calls is listed with its deepest chain of calls. A "+" marks a figure
that is only a lower bound, and the lines below it say why. Such a figure meets no budget:
`--stack-assume=NAME=BYTES` supplies what a function needs, with all that it calls.
`--stack-budget=NAME=BYTES` is a budget for one function.

On bare metal, each function that nothing calls or whose address is taken may be an interrupt
handler, and all may interrupt each other, so the budget is for their sum. `--stack-level=A,B` says
that A and B never interrupt each other.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial

from neverc_plugin import Plugin, phases
from neverc_plugin.objects import Context, Frame, IRCall, IRFunction, IRGlobal, StackCall

NUMBER = re.compile(r"[0-9]+|0[xX][0-9a-fA-F]+")
START_UP_FILE = re.compile(r"(.*/)?(clang_rt\.|[Srg]*)crt[^/]*\.o")


@dataclass(eq=False)
class Function:
    name: str
    module: str
    size: int
    calls: tuple[StackCall, ...] = ()
    # The static functions of its module, by name.
    statics: dict[str, Function] = field(default_factory=dict)
    # What the source calls it, if that is C++.
    spellings: tuple[str, ...] = ()
    doubts: set[str] = field(default_factory=set)
    # For each callee, the bytes of this function's that lie beneath its frame.
    callees: dict[Function, int] = field(default_factory=dict)
    depth: int = 0
    deepest: Function | None = None


def with_aliases(value: IRGlobal) -> Iterator[IRGlobal]:
    yield value
    for user in value.users:
        if isinstance(user, IRGlobal) and user.kind == "alias":
            yield from with_aliases(user)


def is_address_taken(symbol: IRGlobal) -> bool:
    return any(
        symbol in user.arguments if isinstance(user, IRCall) else user.kind != "alias"
        for user in symbol.users
    )


def interrupt_frame(frame: Frame, function: IRFunction) -> int:
    """What the processor itself pushes when it interrupts the function, with alignment."""
    features = function.attribute("target-features") or ""
    if re.search(r"\+armv[\w.]+-m\b", features):
        return 108 if re.search(r"\+(vfp|mve)", features) else 36
    return {"x86_64": 56, "i386": 24}.get(frame.target.architecture, 0)


def sizes(ctx: Context | Frame, option: str) -> dict[str, int]:
    """The values of an option, as bytes by function. A bare number has the name ""."""
    found = {}
    for text in ctx.option_values(option):
        name, _, size = text.rpartition("=")
        if NUMBER.fullmatch(size) and (name or option == "--stack-budget"):
            found[name] = int(size, 16 if "x" in size.lower() else 10)
        else:
            ctx.emit_error(f"{option} takes NAME=BYTES, not '{text}'")
    return found


def connect(caller: Function, public: dict[str, Function], preemptible: set[str]) -> None:
    for name, beneath in caller.calls:
        if name is None:
            caller.doubts.add(f"{caller.name} calls through a pointer")
        elif callee := caller.statics.get(name) or public.get(name):
            caller.callees[callee] = max(beneath, caller.callees.get(callee, 0))
            if name in preemptible and name not in caller.statics:
                caller.doubts.add(f"{name} is exported, so the loader binds its calls")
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


def doubts_about(root: Function) -> list[str]:
    found, pending = {root}, [root]
    while pending:
        fresh = pending.pop().callees.keys() - found
        found |= fresh
        pending += fresh
    return sorted({doubt for each in found for doubt in each.doubts})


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


def check(frame: Frame, name: str, functions: list[Function], budget: int) -> None:
    if not functions:
        subject = f"'{name}'" if name else "the program"
        frame.emit_error(f"{subject} has a stack budget, but was not measured")
    for each in functions:
        if each.depth > budget:
            frame.emit_error(f"'{each.name}' needs {each.depth} bytes of stack, over {budget}")
        elif doubts := doubts_about(each):
            frame.emit_error(f"'{each.name}' may need over {budget} bytes of stack: {doubts[0]}")


@Plugin(id="com.example.stack-depth", name="Stack depth", version="1.0.0")
class StackDepth:
    def register(self, ctx: Context) -> None:
        option = partial(ctx.option, kind="separate", value_type="string", multiplicity="append")
        option("--stack-budget", help="Fail beyond this", metavar="[NAME=]BYTES")
        option("--stack-assume", help="Take this for a function's depth", metavar="NAME=BYTES")
        option("--stack-level", help="These never interrupt each other", metavar="NAME,NAME")
        option("--call-graph", value_type="path", help="Write Graphviz text", metavar="FILE")
        ctx.bypass_lto_cache()
        ctx.observer(phases.LINK_READ_INPUTS, when="after", fn=self.list_objects)
        ctx.observer(phases.LTO_POST_OPT, when="after", fn=self.find_handlers)
        ctx.observer(phases.CODEGEN_MIR_TO_MC, fn=self.record)
        ctx.observer(phases.LINK_LTO_GENERATE, when="after", fn=self.report)
        self.functions: list[Function] = []
        self.public: dict[str, Function] = {}
        self.handlers: set[str] = set()
        self.interrupt_frame = 0

    def on_session_begin(self, ctx: Context) -> None:
        self.budgets = sizes(ctx, "--stack-budget")
        self.assumed = sizes(ctx, "--stack-assume")

    def on_task_begin(self, ctx: Context) -> None:
        ctx.state = {}

    def on_task_end(self, ctx: Context) -> None:
        if ctx.kind == "link" and not ctx.lto_inputs:
            emit = ctx.emit_error if self.budgets else ctx.emit_warning
            emit("there is no bitcode to measure; compile with -flto, and link with LLD")

    def list_objects(self, frame: Frame) -> None:
        self.objects = [each.name for each in frame.link.inputs if each.kind == "object"]

    def find_handlers(self, frame: Frame) -> None:
        for function in frame.module.functions if frame.target.system == "none" else ():
            self.interrupt_frame = max(self.interrupt_frame, interrupt_frame(frame, function))
            if any(map(is_address_taken, with_aliases(function))):
                self.handlers.add(function.name)

    def record(self, frame: Frame) -> None:
        if frame.kind != "lto":
            return
        code = frame.machine_function
        usage = code.stack_usage
        module = frame.lto_input.path if frame.lto_input else "merged"
        function = Function(code.name, module, usage.depth, usage.calls, frame.task_state)
        function.spellings = code.ir_function.qualified_name, code.demangled_name
        if usage.obstacle:
            function.doubts.add(f"{code.name} {usage.obstacle}")
        self.functions.append(function)
        for symbol in with_aliases(code.ir_function):
            is_static = symbol.linkage in ("internal", "private")
            (function.statics if is_static else self.public)[symbol.name] = function

    def resolve(self, frame: Frame) -> None:
        """Gives each name the function that the linker or the user means by it."""
        symbols = [symbol for each in frame.lto_inputs for symbol in each.symbols]
        # --wrap and --defsym send the calls of these elsewhere.
        redirected = {symbol.name for symbol in symbols if symbol.is_opaque}
        for name, real in {name: self.public.pop(name, None) for name in redirected}.items():
            if wrapper := self.public.get(f"__wrap_{name}"):
                self.public[name] = wrapper
            if real:
                self.public[f"__real_{name}"] = real
        for name, size in self.assumed.items():
            self.public.setdefault(name, Function(name, "", size, depth=size))
            for function in self.named(name):
                function.size, function.calls, function.doubts = size, (), set()
        preemptible = {each.name for each in symbols if each.is_prevailing and each.is_preemptible}
        preemptible -= self.assumed.keys()
        for function in self.functions:
            connect(function, self.public, preemptible)

    def named(self, name: str) -> list[Function]:
        # Link-time optimisation adds a suffix such as ".1" to the names of static functions.
        return [
            each
            for each in self.functions
            if name in (each.name.split(".")[0], *each.spellings)
            or each in (self.public.get(name), each.statics.get(name))
        ]

    def add_up_interrupts(self, frame: Frame, roots: list[Function]) -> None:
        """In the worst case the deepest function of each level is interrupted by the next."""
        taken = {self.public.get(name) for name in self.handlers}
        others = [each for each in self.functions if each in taken or each.name in self.handlers]
        levels: dict[Function, object] = {each: each for each in (*roots, *others)}
        for level in frame.option_values("--stack-level"):
            for name in level.split(","):
                if not (functions := self.named(name)):
                    frame.emit_error(f"--stack-level names '{name}', which was not measured")
                levels.update((each, level) for each in functions if each in levels)
        by_depth = sorted(levels, key=lambda each: (each.depth, each.name))
        nested = [*{levels[each]: each for each in by_depth}.values()]
        if len(nested) < 2:
            return
        nested.sort(key=lambda each: (-each.depth, each.name))
        total = sum(each.depth for each in nested) + self.interrupt_frame * (len(nested) - 1)
        names = " + ".join(each.name for each in nested)
        bound = "+" if any(map(doubts_about, levels)) else " "
        print(f"{total:8}{bound} {names}, with {self.interrupt_frame} for each interrupt")
        if total > (budget := self.budgets.get("", total)):
            frame.emit_error(f"with interrupts, {total} bytes of stack are needed, over {budget}")

    def report(self, frame: Frame) -> None:
        self.resolve(frame)
        called = {callee for function in self.functions for callee in function.callees}
        functions = sorted({*self.functions, *called}, key=lambda each: (each.name, each.module))
        done: set[Function] = set()
        roots = []
        # What is left after the uncalled functions lies on or below a cycle that nothing enters.
        for root in sorted(functions, key=called.__contains__):
            if root not in done:
                descend(root, done)
                roots.append(root)
                doubts = doubts_about(root)
                print(f"{root.depth:8}{'+' if doubts else ' '} {chain(root)}")
                for doubt in doubts:
                    print(f"{'':12}{doubt}")
        if frame.target.system == "none":
            self.add_up_interrupts(frame, roots)
        if path := frame.option_value("--call-graph"):
            frame.write_output(path, graphviz(functions))
        for file in self.objects:
            if not START_UP_FILE.fullmatch(file):
                emit = frame.emit_error if "" in self.budgets else frame.emit_warning
                emit(f"'{file}' is not bitcode, so its functions were not measured")
            # The C library calls `main`, which may have come from an archive.
            elif file.endswith("crt1.o") and "" in self.budgets and not self.named("main"):
                check(frame, "main", [], self.budgets[""])
        for name, budget in self.budgets.items():
            check(frame, name, self.named(name) if name else roots, budget)
