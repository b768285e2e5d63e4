"""Instruction substitution: each integer operation becomes a random sum of bitwise terms."""

from __future__ import annotations

from ollvm_identities import random_identity
from ollvm_pass import Code, Pass

TYPE_CHECKING = False
if TYPE_CHECKING:
    from neverc_plugin.objects import IRBuilder, IRType, IRValue

OPCODES = ("add", "sub", "mul", "and", "or", "xor")
MAX_FACTOR, MAX_SHIFTED_FACTOR = 2**13, 9


class Rewriter:
    """Builds operations on one type. They have no poison flags, so they may wrap on the way."""

    def __init__(self, code: Code, b: IRBuilder, type: IRType) -> None:
        self.b = b
        self.random = code.random
        self.width = type.width
        self.defined: set[IRValue] = set()
        # A wider product can be a call into a library that the program lacks.
        register_width = 8 * code.unit.module.size_of("ptr")
        self.multiplies = type.kind == "integer" and self.width <= register_width

    def scale(self, value: IRValue, weight: int) -> IRValue:
        weight %= 2**self.width
        if self.multiplies or weight == 0:
            return self.b.mul(value, weight)
        if weight == 1:
            return value
        half = self.scale(value, weight // 2)
        doubled = self.b.add(half, half)
        return self.b.add(doubled, value) if weight % 2 else doubled

    def linear(self, opcode: str, x: IRValue, y: IRValue | int) -> IRValue:
        b = self.b
        limit = MAX_FACTOR if self.multiplies else MAX_SHIFTED_FACTOR
        total: IRValue | None = None
        terms = random_identity(self.random, opcode, limit)
        for term, weight in terms:
            part = x if term == "x" else b.binary(term, x, y)
            part = self.scale(part, abs(weight))
            total = b.binary("add" if weight > 0 else "sub", total, part) if total else part
        assert total
        return total

    def product(self, x: IRValue, y: IRValue) -> IRValue:
        """With s for the bits that both have, x*y is s*(x+y-s) + (x-s)*(y-s)."""
        b = self.b
        shared = b.and_(x, y)
        rest = b.mul(b.xor(x, shared), b.and_(b.not_(x), y))
        return self.linear("add", b.mul(shared, b.or_(x, y)), rest)

    def with_constant(self, opcode: str, x: IRValue, constant: int) -> IRValue:
        """Terms with 0 or -1 would collapse, so those take a detour by a random constant."""
        if opcode in ("and", "or") or constant not in (0, -1):
            return self.linear(opcode, x, constant)
        detour = self.random.getrandbits(min(self.width, 15))
        rest = constant ^ detour if opcode == "xor" else constant - detour
        return self.b.binary(opcode, self.linear(opcode, x, detour), rest % 2**self.width)

    def settle(self, value: IRValue) -> IRValue:
        """An undefined operand could differ between its uses."""
        kind = value.kind
        is_defined = kind == "integer" or (kind == "argument" and value.has_attribute("noundef"))
        return value if is_defined or value in self.defined else self.b.freeze(value)

    def rewrite(self, opcode: str, x: IRValue, y: IRValue) -> IRValue:
        left, right = x.integer, y.integer
        x, y = self.settle(x), self.settle(y)
        if opcode == "mul":
            return self.product(x, y)
        if right is not None:
            return self.with_constant(opcode, x, right)
        if left is not None and opcode == "sub":
            return self.with_constant("add", self.b.not_(y), (left + 1) % 2**self.width)
        return self.linear(opcode, x, y)


def substitute(code: Code, b: IRBuilder) -> int:
    count = 0
    limited = code.pinned or code.spared
    rewriters: dict[IRType, Rewriter] = {}
    for inst in code.function.find(*OPCODES):
        if (limited and not code.may_touch(inst.block)) or not code.chosen():
            continue
        if (type := inst.type) not in rewriters:
            rewriters[type] = Rewriter(code, b, type)
        b.position_before(inst)
        result = rewriters[type].rewrite(inst.opcode, *inst.operands)
        rewriters[type].defined.add(result)
        b.replace(inst, result)
        count += 1
    return count


PASS = Pass(
    "sub", "Rewrite integer operations as longer equivalents", on_function=substitute, repeats=True
)
