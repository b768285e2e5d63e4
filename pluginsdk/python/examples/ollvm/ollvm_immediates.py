"""Numbers that are computed as the program runs, in place of operands that anyone can read."""

from __future__ import annotations

import re

from neverc_plugin.objects import IRCall, IRConstant, IRInstruction, IRPhi

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Literal

    from ollvm_pass import Code

    from neverc_plugin.objects import IRBuilder, IRModule, IRType, IRValue

# Any operand of these may be a variable. Shifts and indices hold no secrets.
OPCODES = (
    *("add", "sub", "mul", "udiv", "sdiv", "urem", "srem", "and", "or", "xor", "icmp"),
    *("fadd", "fsub", "fmul", "fdiv", "fcmp", "select", "phi", "insertvalue", "shufflevector"),
    *("insertelement", "store", "atomicrmw", "cmpxchg", "call", "invoke", "ret"),
)
ARITHMETIC = re.compile(r"llvm\.([su](min|max|cmp|add|sub|mul)|fsh[lr]|fmuladd|fma)\.")


class Masks:
    """Computes a function's numbers from one value, which no optimiser can see into."""

    def __init__(self, code: Code, b: IRBuilder) -> None:
        self.b = b
        self.random = code.random
        self.seed = self.random.getrandbits(32)
        entry = code.function.blocks[0]
        # A value from a hot entry would hold a register all through the hot code.
        self.is_local = entry in code.spared
        if not self.is_local:
            b.position_at_start(entry)
            self.make_opaque()

    def make_opaque(self) -> None:
        b = self.b
        self.opaque = b.call(b.assembly("i32 (i32)", "", "=r,0", side_effects=False), self.seed)
        b.add_attribute(self.opaque, "memory", "none")
        b.add_attribute(self.opaque, "nounwind")
        self.keys: dict[tuple[int, int], IRValue] = {}

    def key(self, width: int, lanes: int) -> IRValue:
        """The seed, repeated to fill the type, so that no bit of it is known."""
        b = self.b
        if (width, lanes) not in self.keys:
            if lanes:
                lane = self.key(width, 0)
                assert isinstance(lane, IRInstruction)
                b.position_after(lane)
                one = b.insert(b.poison(f"<1 x i{width}>"), 0, lane)
                key: IRValue = b.shuffle(one, one, [0] * lanes)
            else:
                b.position_after(self.opaque)
                key = b.convert(self.opaque, f"i{width}")
                for doubling in range(5, (width - 1).bit_length()):
                    key = b.or_(key, b.shl(key, 1 << doubling))
            self.keys[width, lanes] = key
        return self.keys[width, lanes]

    def number(self, before: IRInstruction, width: int, value: int | list[int]) -> IRValue:
        """Builds code that gives the number, or for a list a vector, and leaves the position."""
        b, limit = self.b, 1 << width
        values = value if isinstance(value, list) else [value]
        if self.is_local:
            b.position_before(before)
            self.make_opaque()
        key = self.key(width, len(values) if isinstance(value, list) else 0)
        known = int.from_bytes(self.seed.to_bytes(4) * (width // 32 + 1))
        terms = [self.random.getrandbits(width) for _ in values]
        masks = [((known + term) ^ each) % limit for term, each in zip(terms, values, strict=True)]
        b.position_before(before)
        if isinstance(value, list):
            return b.xor(b.add(key, b.aggregate(key.type, terms)), b.aggregate(key.type, masks))
        return b.xor(b.add(key, terms[0]), masks[0])


def byte_order(module: IRModule) -> Literal["big", "little"]:
    return "big" if module.data_layout.startswith("E") else "little"


def bits_of(code: Code, constant: IRValue) -> int | list[int] | None:
    """The bits of a number, or of each lane of a vector."""
    layout: IRType = constant.type
    if not isinstance(constant, IRConstant) or layout.width < 8 or "vscale" in str(layout):
        return None
    if layout.kind == "integer":
        return constant.unsigned_integer
    data, addresses = code.unit.module.bytes_of(constant)
    if addresses or layout.width % 8:
        return None
    size, order = layout.width // 8, byte_order(code.unit.module)
    lanes = [data[at * size : (at + 1) * size] for at in range(layout.count or 1)]
    numbers = [int.from_bytes(lane, order) for lane in lanes]
    return numbers if layout.count else numbers[0]


def free_operands(inst: IRInstruction) -> Iterator[tuple[int, IRValue, IRInstruction]]:
    """The constants that could as well be variables, each with the place to compute it."""
    operands = inst.operands
    if isinstance(inst, IRCall):
        callee = inst.callee
        if inst.assembly or (callee and callee.is_intrinsic and not ARITHMETIC.match(callee.name)):
            return
        operands = inst.arguments
    sources = inst.incoming if isinstance(inst, IRPhi) else None
    for index, operand in enumerate(operands):
        if isinstance(operand, IRConstant):
            place = sources[index][1].terminator if sources else inst
            if place and place.opcode != "catchswitch":
                yield index, operand, place


def hide_operands(
    code: Code, b: IRBuilder, is_secret: Callable[[IRInstruction, IRType, list[int]], bool]
) -> int:
    """`is_secret` gets the place, the operand's type and its lanes. Returns how many it hid."""
    # A phi needs the very same value for all edges from one block.
    uses: dict[tuple[IRInstruction, IRValue], list[tuple[IRInstruction, int]]] = {}
    for inst in code.function.find(*OPCODES):
        for index, operand, place in free_operands(inst):
            uses.setdefault((place, operand), []).append((inst, index))
    masks, count = None, 0
    for (place, operand), users in uses.items():
        bits, layout = bits_of(code, operand), operand.type
        if bits is None or place.block in code.pinned:
            continue
        if is_secret(place, layout, bits if isinstance(bits, list) else [bits]):
            masks = masks or Masks(code, b)
            value = masks.number(place, layout.width, bits)
            value = value if value.type == layout else b.cast("bitcast", value, layout)
            for inst, index in users:
                b.set_operand(inst, index, value)
            count += 1
    return count
