"""Bogus control flow."""

from __future__ import annotations

from ollvm_pass import Code, Pass

from neverc_plugin.objects import IRBlock, IRBuilder, IRCall, IRInstruction, IRValue

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

MAX_DECOY_LENGTH = 8

# Each is true for all x and y, by residues modulo 8 that no optimiser reasons about.
PREDICATES: list[Callable[[IRBuilder, IRValue, IRValue], IRValue]] = [
    lambda b, x, y: b.icmp("ne", b.mul(x, x), b.sub(b.mul(b.mul(y, y), 7), 1)),
    lambda b, x, y: b.icmp("ne", b.and_(b.add(b.mul(x, x), b.mul(y, y)), 7), 6),
    lambda b, x, y: b.icmp("ne", b.and_(b.sub(b.mul(x, x), b.mul(b.mul(y, y), 3)), 7), 3),
]


def add_decoys(code: Code, b: IRBuilder) -> int:
    blocks = [each for each in code.function.blocks if code.may_touch(each) and code.chosen()]
    # These choose among exception handlers, and can hold no code.
    dispatches = {each.block for each in code.function.find("catchswitch")}
    blocks = [each for each in blocks if each not in dispatches]
    if not blocks:
        return 0
    key = code.function.module.variable(".ollvm.key") or b.add_variable(".ollvm.key", "i32")
    for block in blocks:
        assert block.first_insertion_point
        add_decoy(code, b, block, block.first_insertion_point, key)
    return len(blocks)


def add_decoy(code: Code, b: IRBuilder, head: IRBlock, first: IRInstruction, key: IRValue) -> None:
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
    decoy = b.add_block("decoy", after=code.random.choice([head, body]))
    jump = head.terminator
    assert jump
    b.position_before(jump)
    x = b.xor(b.load("i32", key, "volatile"), code.random.getrandbits(32))
    y = b.add(b.load("i32", key, "volatile"), code.random.getrandbits(32))
    b.cond_br(code.random.choice(PREDICATES)(b, x, y), body, decoy)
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


PASS = Pass("bcf", "Add dead code behind opaque predicates", on_function=add_decoys, repeats=True)
