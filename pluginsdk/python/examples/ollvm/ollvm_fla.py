"""Control-flow flattening: blocks hand an encoded state to a dispatcher, which picks the next."""

from __future__ import annotations

from collections import Counter
from functools import reduce
from itertools import batched

from ollvm_live import from_stack_address
from ollvm_pass import Code, Pass
from ollvm_regions import demote_regions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from neverc_plugin.objects import IRBlock, IRBuilder, IRInstruction, IRValue

# Much of the back end is worse than linear in the edges of one block.
MAX_DISPATCH = 128
# A state, times the function's multiplier, has its target's number above this many bits of noise.
NOISE_BITS = 23
# The first two would hoist every state out of the dispatcher's loop, and drown the register
# allocator. Others would copy the dispatcher back into the blocks, or search long and find nothing.
SKIPPED_PASSES = [
    "early-machinelicm",
    "machinelicm",
    "early-tailduplication",
    "tailduplication",
    "branch-folder",
    "block-placement",
    "machine-cse",
    "machine-sink",
    "postra-machine-sink",
    "machine-scheduler",
    "machine-cp",
    "machine-latecleanup",
    "shrink-wrap",
    "lrshrink",
    "early-ifcvt",
    "x86-cmov-conversion",
    "x86-domain-reassignment",
    "x86-optimize-leas",
]


class Flattener:
    """Each state is a constant plus or minus a key: noise that differs from call to call."""

    def __init__(self, code: Code, b: IRBuilder, jumps: int) -> None:
        self.b = b
        self.random = code.random
        self.multiplier = self.random.getrandbits(32) | 1
        self.inverse = pow(self.multiplier, -1, 2**32)
        self.key = from_stack_address(
            code,
            b,
            jumps,
            lambda address: b.mul(b.and_(address, 2 ** (NOISE_BITS - 2) - 1), self.inverse),
        )

    def encode(self, number: int) -> int:
        """It keeps clear of both ends of the number's range, to leave room for the key."""
        noise = 2 ** (NOISE_BITS - 2) + self.random.getrandbits(NOISE_BITS - 1)
        return int(((number << NOISE_BITS) + noise) * self.inverse % 2**32)

    def dispatch(self, jumps: tuple[IRInstruction, ...], slots: list[IRInstruction]) -> None:
        b = self.b
        edges = [list(jump.successors) for jump in jumps]
        targets = list(dict.fromkeys(target for each in edges for target in each))
        self.random.shuffle(targets)
        numbers = {target: number for number, target in enumerate(targets)}
        dispatcher = b.add_block("dispatcher", after=jumps[0].block)
        states: list[tuple[IRValue, IRBlock]] = []
        for index, (jump, successors) in enumerate(zip(jumps, edges, strict=True)):
            b.position_before(jump)
            codes = [self.encode(numbers[each]) for each in successors]
            condition = jump.condition
            chosen = b.select(condition, codes[0], codes[1], "i32") if condition else codes[0]
            # If all used the key alike, an optimiser would move that into the dispatcher.
            states.append((b.binary("sub" if index % 2 else "add", chosen, self.key()), jump.block))
            b.br(dispatcher)
            b.erase(jump)

        # No state leads here. Memory whose address is used cannot be turned back into values.
        unused = b.add_block("unused", after=dispatcher)
        b.position_at_end(unused)
        addresses = (b.convert(slot, "i32") for slot in slots)
        states.append((reduce(b.xor, addresses, b.not_(self.key())), unused))
        b.br(dispatcher)

        # As the default, it saves a check of the number's range.
        nowhere = b.add_block("nowhere", after=unused)
        b.position_at_end(nowhere)
        b.unreachable()

        b.position_at_end(dispatcher)
        number = b.lshr(b.mul(b.phi("i32", states), self.multiplier), NOISE_BITS)
        b.switch(number, nowhere, list(enumerate([*targets, unused])))
        for target in self.random.sample(targets, len(targets)):
            b.move_block(target, dispatcher)


def relay_cases(b: IRBuilder, switch: IRInstruction) -> list[IRInstruction]:
    """Gives a switch a plain jump for each of its targets."""
    relays: dict[IRBlock, IRBlock] = {}
    jumps = []
    for index, target in enumerate(switch.successors):
        if target not in relays:
            relays[target] = b.add_block("relay", after=switch.block)
            b.position_at_end(relays[target])
            jumps.append(b.br(target))
        b.set_successor(switch, index, relays[target])
    return jumps


def flatten(code: Code, b: IRBuilder) -> int:
    """Edges of computed goto, asm goto and unwinding cannot be rerouted, so they stay."""
    function = code.function
    if function.find("indirectbr", "callbr", "invoke"):
        code.leave_visible("the edges of computed goto, asm goto and unwinding")
    jumps = [
        jump
        for jump in function.find("br", "switch")
        if not (code.spared and jump.block in code.spared) and code.chosen()
    ]
    if funclets := function.funclets:
        owners = Counter(block for block, _ in funclets)
        jumps = [jump for jump in jumps if owners[jump.block] == 1]
    if not jumps:
        return 0
    if not code.spared:
        b.skip_machine_passes(function, SKIPPED_PASSES)
    # Each region, or each exception handler that is a funclet, needs dispatchers of its own.
    parts: Mapping[IRBlock, IRValue | None]
    before = set(function.find("alloca"))
    if code.spared and not funclets:
        parts = demote_regions(code, b)
    else:
        b.demote_all(function, keep_entry=True)
        parts = dict(function.funclets)
    slots = [each for each in function.find("alloca") if each not in before]
    groups: dict[IRValue | None, list[IRInstruction]] = {}
    for jump in jumps:
        group = groups.setdefault(parts.get(jump.block) if parts else None, [])
        group += relay_cases(b, jump) if jump.opcode == "switch" else [jump]
    batches = [batch for group in groups.values() for batch in batched(group, MAX_DISPATCH)]
    flattener = Flattener(code, b, sum(map(len, batches)))
    for index, batch in enumerate(batches):
        flattener.dispatch(batch, slots[index :: len(batches)])
    return len(jumps)


PASS = Pass("fla", "Route branches through a dispatcher", on_function=flatten)
