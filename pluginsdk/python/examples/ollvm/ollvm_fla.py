"""Control-flow flattening."""

from __future__ import annotations

from collections import Counter
from itertools import batched

from ollvm_pass import Code, Pass

from neverc_plugin.objects import IRBlock, IRBuilder, IRInstruction, IRValue

MAX_DISPATCH = 128


def flatten(code: Code, b: IRBuilder) -> int:
    """Edges of computed goto, asm goto and unwinding cannot be rerouted, so they stay."""
    if code.function.find("indirectbr", "callbr", "invoke"):
        code.leave_visible("the edges of computed goto, asm goto and unwinding")
    jumps = [
        jump
        for jump in code.function.find("br", "switch")
        if jump.block not in code.spared and code.chosen()
    ]
    if funclets := code.function.funclets:
        owners = Counter(block for block, _ in funclets)
        jumps = [jump for jump in jumps if owners[jump.block] == 1]
    if not jumps:
        return 0
    b.demote_all(code.function, keep_entry=True)
    # Being volatile keeps the back end from threading the jumps back together.
    state = b.alloca("i32")
    # Each exception handler that is a funclet needs a dispatcher of its own.
    pads = dict(code.function.funclets)
    groups: dict[IRInstruction | None, list[IRInstruction]] = {}
    for jump in jumps:
        groups.setdefault(pads.get(jump.block), []).append(jump)
    for group in groups.values():
        dispatch(code, b, group, state)
    return len(jumps)


def dispatch(code: Code, b: IRBuilder, jumps: list[IRInstruction], state: IRValue) -> None:
    relays: dict[IRBlock, IRBlock] = {}
    for jump in jumps:
        for index, target in enumerate(jump.successors):
            if target not in relays:
                relays[target] = b.add_block("relay", after=jump.block)
            b.set_successor(jump, index, relays[target])

    # Register allocation is far worse than linear in what one dispatcher's loop holds.
    for group in batched(relays, MAX_DISPATCH):
        dispatcher = b.add_block("dispatcher", after=relays[group[0]])
        numbers = code.random.sample(range(2**31), len(group))
        cases = list(zip(numbers, code.random.sample(group, len(group)), strict=True))
        for number, target in cases:
            b.move_block(target, dispatcher)
            b.position_at_end(relays[target])
            b.store(number, state, "volatile")
            b.br(dispatcher)
        b.position_at_end(dispatcher)
        b.switch(b.load("i32", state, "volatile"), cases[0][1], cases[1:])


PASS = Pass("fla", "Route branches through one dispatcher", on_function=flatten)
