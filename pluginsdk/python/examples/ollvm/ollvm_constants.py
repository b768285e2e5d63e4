"""Constant hiding: operands, the cases of switches, and tables of numbers."""

from __future__ import annotations

import re

from ollvm_immediates import Masks, hide_operands
from ollvm_pass import Code, Pass, Unit
from ollvm_vault import hide_variables, is_literal

from neverc_plugin.objects import IRBuilder, IRInstruction, IRSwitch, IRType, IRVariable

# Numbers that are no further from zero are steps, flags and sizes, and tell nothing.
SMALL = 16
# Such are the bytes of a number that is not small, in a variable that the program writes.
MAGIC_BYTES = re.compile(rb"[^\0\xff]{2}")


def is_magic(bits: int, width: int) -> bool:
    return SMALL < bits < (1 << width) - SMALL


def holds_numbers(variable: IRVariable, data: bytes) -> bool:
    """Literals are left to --ollvm-strings."""
    is_table = variable.is_constant and not is_literal(variable)
    return is_table or (not variable.is_constant and bool(MAGIC_BYTES.search(data)))


def hide_tables(unit: Unit) -> None:
    hide_variables(unit, "constants", holds_numbers)


def shift_cases(code: Code, b: IRBuilder, masks: Masks, switch: IRSwitch) -> None:
    """Adding one number to all keeps a dense switch dense, so it can still jump through a table."""
    assert switch.condition
    width = switch.condition.type.width
    shift = code.random.getrandbits(width)
    value = b.add(switch.condition, masks.number(switch, width, shift))
    cases = [(((case.integer or 0) + shift) % (1 << width), block) for case, block in switch.cases]
    b.switch(value, switch.successors[0], cases)
    b.erase(switch)


def hide_numbers(code: Code, b: IRBuilder) -> int:
    def is_secret(place: IRInstruction, layout: IRType, lanes: list[int]) -> bool:
        has_magic = any(is_magic(lane, layout.width) for lane in lanes)
        return has_magic and code.may_touch(place.block) and code.chosen()

    count = hide_operands(code, b, is_secret)
    masks = None
    for switch in code.function.find("switch"):
        assert isinstance(switch, IRSwitch)
        cases = [case.unsigned_integer or 0 for case, _ in switch.cases]
        if switch.condition and is_secret(switch, switch.condition.type, cases):
            masks = masks or Masks(code, b)
            shift_cases(code, b, masks, switch)
            count += 1
    return count


PASS = Pass(
    "constants",
    "Compute magic numbers, and encrypt tables",
    on_module=hide_tables,
    on_function=hide_numbers,
)
