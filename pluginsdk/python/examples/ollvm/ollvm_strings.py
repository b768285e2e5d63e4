"""String encryption: text in variables, and the pieces of it that have become operands."""

from __future__ import annotations

import re

from ollvm_immediates import byte_order, hide_operands
from ollvm_pass import Code, Pass, Unit
from ollvm_vault import hide_variables, is_literal

from neverc_plugin.objects import IRBuilder, IRInstruction, IRType, IRVariable

LETTER = r"[^\0-\x08\x0e-\x1a\x1c-\x1f\x7f-\x9f\ufffd\uffff]"
TEXT = re.compile(rf"{LETTER}{{4}}|{LETTER}{{2}}\0")
# A piece of a string may begin or end within a character of UTF-8.
PIECE = re.compile(rb"[\0\t\n\r\x1b -~\x80-\xf4]*")


def character_widths(layout: IRType) -> set[int]:
    """The widths of the integers that make up the arrays in a type."""
    if layout.kind == "array" and layout.element:
        is_flat = layout.element.kind == "integer"
        return {layout.element.width} if is_flat else character_widths(layout.element)
    return set().union(*map(character_widths, set(layout.members)))


def holds_text(variable: IRVariable, data: bytes) -> bool:
    if is_literal(variable):
        return True
    assert variable.value_type
    order = byte_order(variable.module)[0]
    codecs = {8: "utf-8", 16: f"utf-16-{order}e", 32: f"utf-32-{order}e"}
    widths = character_widths(variable.value_type) & codecs.keys()
    return any(TEXT.search(data.decode(codecs[width], "replace")) for width in widths)


def is_piece_of_text(place: IRInstruction, layout: IRType, lanes: list[int]) -> bool:
    """The optimiser turns short copies and comparisons into numbers. Stores are merged again."""
    data = b"".join(lane.to_bytes(-(-layout.width // 8)) for lane in lanes)
    is_long_enough = len(data) - data.count(0) >= (1 if place.opcode == "store" else 2)
    return (
        (layout.element or layout).kind == "integer"
        and is_long_enough
        and bool(PIECE.fullmatch(data))
    )


def hide_strings(unit: Unit) -> None:
    hide_variables(unit, "strings", holds_text)


def hide_pieces(code: Code, b: IRBuilder) -> int:
    return hide_operands(code, b, is_piece_of_text)


PASS = Pass(
    "strings",
    "Keep text encrypted until it is needed",
    on_module=hide_strings,
    on_function=hide_pieces,
)
