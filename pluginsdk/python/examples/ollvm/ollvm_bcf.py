"""Bogus control flow: each block gets a decoy, behind a predicate on the program's own values."""

from __future__ import annotations

import operator
from functools import cache, reduce
from random import Random

from ollvm_live import from_stack_address
from ollvm_pass import Code, Pass

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from neverc_plugin.objects import IRBlock, IRBuilder, IRInstruction, IRValue

MAX_DECOY_LENGTH = 8
PREDICATES_FOR_A_SEED = 64
MASK = 0xFF
MIXERS = {"add": operator.add, "xor": operator.xor, "or": operator.or_}
# Inline assembly may define a label, and setjmp or musttail must not be repeated.
NOT_IMITATED = frozenset(("call", "alloca"))


@cache
def invent_predicate(seed: int, index: int) -> tuple[str, int, int]:
    """A mixer, a constant, and a value that the low byte of `x * mixer(x, constant)` never has.

    The low byte of a sum, product or bitwise operation depends only on the operands' low bytes, so
    trying those is a proof for every x. Each bit of the value does occur, so tracking which bits
    are known, as optimisers do, cannot rule it out.
    """
    random = Random(f"{seed}:{index}")
    while True:
        mixer, constant = random.choice(list(MIXERS)), random.randrange(1, MASK)
        results = {x * MIXERS[mixer](x, constant) & MASK for x in range(MASK + 1)}
        varying = reduce(operator.or_, results)
        if missing := [
            each for each in range(varying) if each not in results and not each & ~varying
        ]:
            return mixer, constant, random.choice(missing)


def start_of(first: IRInstruction) -> dict[IRInstruction, list[IRValue]]:
    """The instructions that a decoy can imitate, with their operands."""
    found: dict[IRInstruction, list[IRValue]] = {}
    inst: IRInstruction | None = first
    while (
        inst
        and not inst.is_terminator
        and len(found) < MAX_DECOY_LENGTH
        and inst.opcode not in NOT_IMITATED
    ):
        found[inst] = list(inst.operands)
        inst = inst.next
    return found


def find_witness(originals: dict[IRInstruction, list[IRValue]]) -> IRValue | None:
    """An earlier value that the block compares or uses as an address, so it is initialised."""
    for inst, operands in originals.items():
        if inst.opcode in ("load", "getelementptr", "icmp") and operands[0] not in originals:
            value = operands[0]
            is_computed = value.kind in ("argument", "instruction")
            if is_computed and (value.type.kind == "integer" or str(value.type) == "ptr"):
                return value
    return None


def add_decoy(
    code: Code, b: IRBuilder, head: IRBlock, first: IRInstruction, address: Callable[[], IRValue]
) -> None:
    """Makes `head` seem to choose between its body and a decoy that then joins the body."""
    random = code.random
    originals = start_of(first)
    body = b.split(first)
    decoy = b.add_block("decoy", after=head if random.getrandbits(1) else body)
    jump = head.terminator
    assert jump
    b.position_before(jump)
    x = b.add(address(), random.getrandbits(31))
    if witness := find_witness(originals):
        # It may be poison where the program does not go on to depend on it.
        x = b.xor(x, b.freeze(b.convert(witness, "i32")))
    index = random.randrange(PREDICATES_FOR_A_SEED)
    mixer, constant, missing = invent_predicate(code.unit.selection.seed, index)
    mixed = b.mul(x, b.binary(mixer, x, constant))
    b.cond_br(b.icmp("ne", b.and_(mixed, MASK), missing), body, decoy)
    b.erase(jump)

    b.position_at_end(decoy)
    copies: dict[IRValue, IRValue] = {}
    unused: dict[IRValue, IRValue] = {}
    for original, operands in originals.items():
        copy = copies[original] = unused[original] = b.clone(original)
        for index, operand in enumerate(operands):
            if operand in copies:
                b.set_operand(copy, index, copies[operand])
                unused.pop(operand, None)
    # Results go to an address that nobody can place, so the decoy never looks like dead code.
    results = [each for each in unused.values() if each.type.kind in ("integer", "pointer")]
    base = address()
    for result in results or [b.constant("i32", random.getrandbits(16))]:
        b.store(result, b.convert(b.xor(base, random.getrandbits(31)), "ptr"))
    b.br(body)


def add_decoys(code: Code, b: IRBuilder) -> int:
    blocks = [each for each in code.function.blocks if code.may_touch(each) and code.chosen()]
    # These choose among exception handlers, and can hold no code.
    dispatches = {each.block for each in code.function.find("catchswitch")}
    blocks = [each for each in blocks if each not in dispatches]
    if not blocks:
        return 0
    starts = [block.first_insertion_point for block in blocks]
    # Alignment tells an optimiser the lowest bits.
    address = from_stack_address(code, b, len(blocks), lambda each: b.lshr(each, 4))
    for block, first in zip(blocks, starts, strict=True):
        assert first
        add_decoy(code, b, block, first, address)
    return len(blocks)


PASS = Pass("bcf", "Add dead code behind opaque predicates", on_function=add_decoys, repeats=True)
