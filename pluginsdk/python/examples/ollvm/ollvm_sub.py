"""Instruction substitution."""

from __future__ import annotations

from ollvm_pass import Code, Pass

from neverc_plugin.objects import IRBuilder, IRValue

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    Identity = Callable[[IRBuilder, IRValue, IRValue, int], IRValue]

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


def substitute(code: Code, b: IRBuilder) -> int:
    count = 0
    limited = code.pinned or code.spared
    for inst in code.function.find(*IDENTITIES):
        if (limited and not code.may_touch(inst.block)) or not code.chosen():
            continue
        b.position_before(inst)
        # An undefined operand could differ between its uses. The new instructions have no
        # poison flags, so they may wrap on the way.
        x, y = (b.freeze(each) if each.integer is None else each for each in inst.operands)
        identity = code.random.choice(IDENTITIES[inst.opcode])
        b.replace(inst, identity(b, x, y, code.random.getrandbits(inst.type.width)))
        count += 1
    return count


PASS = Pass(
    "sub", "Rewrite integer operations as longer equivalents", on_function=substitute, repeats=True
)
