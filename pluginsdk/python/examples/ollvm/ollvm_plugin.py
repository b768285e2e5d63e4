"""Obfuscates a program: instruction substitution, bogus control flow and control-flow flattening.

    neverc -fplugin=ollvm_plugin.py --ollvm-sub --ollvm-bcf --ollvm-fla input.c -o output

A function can ask for a pass with `__attribute__((annotate("fla")))`, or refuse one with "nofla";
likewise "sub" and "bcf". The passes run after optimisation, so that it cannot undo them.

Under -flto the plugin can be named when compiling, when linking or both: each function is protected
once, at the first chance.
"""

from __future__ import annotations

import re
from collections import Counter
from fnmatch import fnmatchcase
from itertools import batched
from random import Random

from neverc_plugin import Plugin, phases
from neverc_plugin.objects import (
    Context,
    Frame,
    IRBlock,
    IRBuilder,
    IRCall,
    IRFunction,
    IRInstruction,
    IRValue,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    Identity = Callable[[IRBuilder, IRValue, IRValue, int], IRValue]

PASSES = {
    "sub": "Rewrite integer operations as longer equivalents",
    "bcf": "Add dead code behind opaque predicates",
    "fla": "Route branches through one dispatcher",
}
MAX_ITERATIONS = 5
MAX_DECOY_LENGTH = 8
MAX_DISPATCH = 128
PROTECTED = "ollvm-protected"

# Each holds for every width, with wrap-around, for any x, y and random r.
IDENTITIES: dict[str, list[Identity]] = {
    "add": [
        lambda b, x, y, r: b.add(b.and_(x, y), b.or_(x, y)),
        lambda b, x, y, r: b.sub(b.add(both := b.or_(x, y), both), b.xor(x, y)),
        lambda b, x, y, r: b.sub(b.add(b.xor(x, y), r), b.sub(b.sub(r, c := b.and_(x, y)), c)),
    ],
    "sub": [
        lambda b, x, y, r: b.sub(b.and_(x, b.not_(y)), b.and_(b.not_(x), y)),
        lambda b, x, y, r: b.sub(b.sub(b.xor(x, y), borrow := b.and_(b.not_(x), y)), borrow),
        lambda b, x, y, r: b.sub(b.add(b.and_(x, r), b.or_(x, r)), b.add(y, r)),
    ],
    "mul": [
        lambda b, x, y, r: b.add(
            b.mul(b.and_(x, y), b.or_(x, y)), b.mul(b.and_(x, b.not_(y)), b.and_(b.not_(x), y))
        ),
        lambda b, x, y, r: b.sub(b.add(b.mul(x, b.and_(y, r)), b.mul(x, b.or_(y, r))), b.mul(x, r)),
    ],
    "and": [
        lambda b, x, y, r: b.sub(b.add(x, y), b.or_(x, y)),
        lambda b, x, y, r: b.sub(b.or_(x, y), b.xor(x, y)),
        lambda b, x, y, r: b.sub(b.or_(inverse := b.not_(x), y), inverse),
    ],
    "or": [
        lambda b, x, y, r: b.sub(b.add(x, y), b.and_(x, y)),
        lambda b, x, y, r: b.add(b.xor(x, y), b.and_(x, y)),
        lambda b, x, y, r: b.add(b.and_(x, b.not_(y)), y),
    ],
    "xor": [
        lambda b, x, y, r: b.sub(b.or_(x, y), b.and_(x, y)),
        lambda b, x, y, r: b.sub(b.sub(b.add(x, y), both := b.and_(x, y)), both),
        lambda b, x, y, r: b.xor(b.sub(b.or_(x, r), b.and_(x, r)), b.xor(y, r)),
    ],
}

# Each is true for all x and y, by residues modulo 8 that no optimiser reasons about.
PREDICATES: list[Callable[[IRBuilder, IRValue, IRValue], IRValue]] = [
    lambda b, x, y: b.icmp("ne", b.mul(x, x), b.sub(b.mul(b.mul(y, y), 7), 1)),
    lambda b, x, y: b.icmp("ne", b.and_(b.add(b.mul(x, x), b.mul(y, y)), 7), 6),
    lambda b, x, y: b.icmp("ne", b.and_(b.sub(b.mul(x, x), b.mul(b.mul(y, y), 3)), 7), 3),
]


def has_immediate_assembly(block: IRBlock) -> bool:
    """Such an operand must stay an expression that the back end can fold within the block."""
    return any(
        isinstance(call, IRCall)
        and call.assembly
        and re.search("[einsI-PSXZ]", re.sub("{.*?}|!i", "", call.assembly.constraints))
        for call in block.instructions
    )


def seal(function: IRFunction) -> None:
    """Marks a function as done, and keeps the link's optimiser off it, with or without us."""
    with function.edit() as b:
        b.add_attribute(function, PROTECTED, "" if function.has_attribute("optnone") else "sealed")
        for name in ("alwaysinline", "minsize", "optsize", "optdebug"):
            b.remove_attribute(function, name)
        b.add_attribute(function, "noinline")
        b.add_attribute(function, "optnone")


class Protector:
    """The three passes, on one function. Each returns how many places it changed."""

    def __init__(self, function: IRFunction, seed: int, probability: int) -> None:
        self.function = function
        self.probability = probability
        # Seeding by name makes the result independent of the other functions, and of threads.
        self.random = Random(f"{seed}:{function.name}".encode(errors="surrogateescape"))
        calls = [call for call in function.find("call", "callbr") if isinstance(call, IRCall)]
        with_assembly = {call.block for call in calls if call.assembly}
        self.pinned = set(filter(has_immediate_assembly, with_assembly))
        # These choose among exception handlers, and can hold no code.
        self.dispatches = {each.block for each in function.find("catchswitch")}

    def chosen(self) -> bool:
        return self.random.random() * 100 < self.probability

    def sub(self, b: IRBuilder) -> int:
        count = 0
        for inst in self.function.find(*IDENTITIES):
            if (self.pinned and inst.block in self.pinned) or not self.chosen():
                continue
            b.position_before(inst)
            # An undefined operand could differ between its uses. The new instructions have no
            # poison flags, so they may wrap on the way.
            x, y = (b.freeze(each) if each.integer is None else each for each in inst.operands)
            identity = self.random.choice(IDENTITIES[inst.opcode])
            b.replace(inst, identity(b, x, y, self.random.getrandbits(inst.type.width)))
            count += 1
        return count

    def bcf(self, b: IRBuilder) -> int:
        blocks = [
            each for each in self.function.blocks if each not in self.pinned and self.chosen()
        ]
        blocks = [each for each in blocks if each not in self.dispatches]
        if not blocks:
            return 0
        key = self.function.module.variable(".ollvm.key") or b.add_variable(".ollvm.key", "i32")
        for block in blocks:
            assert block.first_insertion_point
            self.add_decoy(b, block, block.first_insertion_point, key)
        return len(blocks)

    def add_decoy(self, b: IRBuilder, head: IRBlock, first: IRInstruction, key: IRValue) -> None:
        """Makes `head` seem to choose between its body and a decoy that then joins the body."""
        # The decoy imitates the start of the body. Calls stay out of it: inline assembly may
        # define a label, and setjmp or musttail must not be repeated.
        originals: list[IRInstruction] = []
        inst: IRInstruction | None = first
        while inst and len(originals) < MAX_DECOY_LENGTH:
            if inst.is_terminator or isinstance(inst, IRCall) or inst.opcode == "alloca":
                break
            originals.append(inst)
            inst = inst.next

        body = b.split(first)
        decoy = b.add_block("decoy", after=self.random.choice([head, body]))
        jump = head.terminator
        assert jump
        b.position_before(jump)
        x = b.xor(b.load("i32", key, "volatile"), self.random.getrandbits(32))
        y = b.add(b.load("i32", key, "volatile"), self.random.getrandbits(32))
        b.cond_br(self.random.choice(PREDICATES)(b, x, y), body, decoy)
        b.erase(jump)

        b.position_at_end(decoy)
        copies: dict[IRValue, IRValue] = {}
        junk: IRValue = x
        for original in originals:
            copy = copies[original] = b.clone(original)
            for index, operand in enumerate(original.operands):
                if operand in copies:
                    b.set_operand(copy, index, copies[operand])
            if copy.type.kind == "integer":
                junk = b.xor(junk, b.convert(copy, "i32"))
        b.store(b.mul(junk, y), key, "volatile")
        b.br(body)

    def fla(self, b: IRBuilder) -> int:
        """Edges of computed goto, asm goto and unwinding cannot be rerouted, so they stay."""
        jumps = [jump for jump in self.function.find("br", "switch") if self.chosen()]
        if funclets := self.function.funclets:
            owners = Counter(block for block, _ in funclets)
            jumps = [jump for jump in jumps if owners[jump.block] == 1]
        if not jumps:
            return 0
        b.demote_all(self.function, keep_entry=True)
        # Being volatile keeps the back end from threading the jumps back together.
        state = b.alloca("i32")
        # Each exception handler that is a funclet needs a dispatcher of its own.
        pads = dict(self.function.funclets)
        groups: dict[IRInstruction | None, list[IRInstruction]] = {}
        for jump in jumps:
            groups.setdefault(pads.get(jump.block), []).append(jump)
        for group in groups.values():
            self.dispatch(b, group, state)
        return len(jumps)

    def dispatch(self, b: IRBuilder, jumps: list[IRInstruction], state: IRValue) -> None:
        relays: dict[IRBlock, IRBlock] = {}
        for jump in jumps:
            for index, target in enumerate(jump.successors):
                if target not in relays:
                    relays[target] = b.add_block("relay", after=jump.block)
                b.set_successor(jump, index, relays[target])

        # Register allocation is far worse than linear in what one dispatcher's loop holds.
        for group in batched(relays, MAX_DISPATCH):
            dispatcher = b.add_block("dispatcher", after=relays[group[0]])
            numbers = self.random.sample(range(2**31), len(group))
            cases = list(zip(numbers, self.random.sample(group, len(group)), strict=True))
            for number, target in cases:
                b.move_block(target, dispatcher)
                b.position_at_end(relays[target])
                b.store(number, state, "volatile")
                b.br(dispatcher)
            b.position_at_end(dispatcher)
            b.switch(b.load("i32", state, "volatile"), cases[0][1], cases[1:])


@Plugin(id="org.neverc.ollvm", name="OLLVM", version="1.0.0", concurrency="thread_safe")
class OllvmPlugin:
    def register(self, ctx: Context) -> None:
        for name, text in {**PASSES, "report": "Say what was protected, and what not"}.items():
            ctx.option(f"--ollvm-{name}", multiplicity="last_wins", help=text)
        for name, text in (
            ("seed", "Seed of all random choices (default 0)"),
            ("probability", "Percentage of instructions, blocks and branches (default 100)"),
            ("iterations", "Rounds of substitution and bogus flow (default 1)"),
        ):
            ctx.option(f"--ollvm-{name}", "separate", "uint", "last_wins", help=text, metavar="N")
        for name, text in (
            ("include", "Protect only the functions that match"),
            ("exclude", "Leave the functions that match alone"),
        ):
            ctx.option(f"--ollvm-{name}", "separate", "string", "append", help=text, metavar="GLOB")
        ctx.declare_behaviour_kept()
        ctx.declare_cacheable()
        ctx.function_pass(phases.IR_PASS_PRE_OPT, fn=self.keep_apart)
        ctx.function_pass(phases.IR_PASS_POST_OPT, fn=self.protect)
        # A pass this early also stops ThinLTO from copying unprotected code between modules.
        ctx.function_pass(phases.LTO_PRE_OPT, fn=self.keep_apart)
        ctx.function_pass(phases.LTO_POST_OPT, fn=self.protect_the_rest)

    def on_session_begin(self, ctx: Context) -> None:
        self.enabled = [name for name in PASSES if ctx.option_value(f"--ollvm-{name}")]
        self.seed: int = ctx.option_value("--ollvm-seed", 0)
        self.probability: int = ctx.option_value("--ollvm-probability", 100)
        self.iterations: int = ctx.option_value("--ollvm-iterations", 1)
        self.include = ctx.option_values("--ollvm-include")
        self.exclude = ctx.option_values("--ollvm-exclude")
        self.report: bool = ctx.option_value("--ollvm-report", False)
        if self.probability > 100:
            ctx.emit_error("--ollvm-probability must be from 0 to 100")
        if not 1 <= self.iterations <= MAX_ITERATIONS:
            ctx.emit_error(f"--ollvm-iterations must be from 1 to {MAX_ITERATIONS}")

    def select(self, function: IRFunction) -> tuple[list[str], str]:
        """The passes for a function, and the reason in case there is none."""
        if function.has_attribute("naked"):
            return [], "it is naked"
        # A link adds suffixes to static functions.
        names = {function.name.partition(".")[0], function.qualified_name}
        if any(fnmatchcase(name, pattern) for name in names for pattern in self.exclude):
            return [], "it matches --ollvm-exclude"
        included = any(fnmatchcase(name, each) for name in names for each in self.include or "*")
        notes = function.annotations
        wanted = [name for name in PASSES if name in notes or (included and name in self.enabled)]
        if not wanted:
            return [], "no pass is enabled" if included else "it does not match --ollvm-include"
        return [name for name in wanted if f"no{name}" not in notes], "its annotations say so"

    def keep_apart(self, frame: Frame, function: IRFunction) -> None:
        """Inlining would give a function that is treated specially its caller's treatment."""
        usual = [] if self.include else self.enabled
        if self.select(function)[0] != usual and not function.has_attribute("alwaysinline"):
            with function.edit() as b:
                b.add_attribute(function, "noinline")

    def protect_the_rest(self, frame: Frame, function: IRFunction) -> None:
        if not function.has_attribute(PROTECTED):
            self.protect(frame, function)
        elif function.attribute(PROTECTED) == "sealed":
            with function.edit() as b:
                b.remove_attribute(function, "optnone")

    def protect(self, frame: Frame, function: IRFunction) -> None:
        if function.linkage == "available_externally":
            return
        passes, reason = self.select(function)
        protector = Protector(function, self.seed, self.probability)
        counts = dict.fromkeys(passes, 0)
        caveats = ["blocks with assembly that takes immediates"] if protector.pinned else []
        rounds = [name for name in passes if name != "fla"] * self.iterations
        for name in rounds + ["fla"] * ("fla" in passes):
            with function.edit() as b:
                counts[name] += getattr(protector, name)(b)
        if passes and frame.awaits_lto:
            seal(function)
        if "fla" in passes and function.find("indirectbr", "callbr", "invoke"):
            caveats.append("the edges of computed goto, asm goto and unwinding")
        if not self.report:
            return
        title = function.demangled_name
        if any(counts.values()):
            done = ", ".join(f"{name} {count}" for name, count in counts.items())
            except_for = f"; left alone: {' and '.join(caveats)}" if caveats else ""
            frame.emit_remark(f"protected '{title}': {done}{except_for}", at=function)
        else:
            why = "nothing in it was eligible and chosen" if passes else reason
            frame.emit_remark(f"left '{title}' alone: {why}", at=function)
