"""Reports the holes in each struct, and an order of its fields that would make it smaller.

neverc -fplugin=struct_padding.py -fsyntax-only input.c
"""

from __future__ import annotations

from neverc_plugin import Plugin
from neverc_plugin.objects import Context, Frame, Node


def label(field: Node) -> str:
    return field.name or "(unnamed)"


def holes(record: Node) -> list[tuple[int, str]]:
    """The whole bytes that no field uses, and what each run of them follows."""
    fields = list(record.fields)
    starts = [field.bit_offset // 8 for field in fields[1:]] + [record.type.size]
    gaps = [
        (start - (field.bit_offset + field.bit_width + 7) // 8, label(field))
        for field, start in zip(fields, starts, strict=False)
    ]
    return [(size, name) for size, name in gaps if size > 0]


def tighter_order(record: Node) -> tuple[list[Node], int] | None:
    """The fields by falling alignment, with the size that gives, if it is less."""
    fields = list(record.fields)
    if record.attributes or any(field.is_bit_field or field.attributes for field in fields):
        return None
    # A flexible array has to stay last.
    order = sorted(fields, key=lambda field: (not field.type.has_size, -field.type.alignment))
    used = sum(field.bit_width for field in fields) // 8
    size = used + -used % record.type.alignment
    return (order, size) if size < record.type.size else None


@Plugin(id="com.example.struct-padding", name="Struct padding", version="1.0.0")
class StructPadding:
    def register(self, ctx: Context) -> None:
        ctx.ast_visitor("RecordDecl", fn=self.report)

    def report(self, frame: Frame, record: Node) -> None:
        if record.tag != "struct" or not record.is_definition or record.is_invalid:
            return
        if not (found := holes(record)):
            return
        name = record.typedef_name or record.type
        places = ", ".join(f"{size} after '{field}'" for size, field in found)
        wasted = sum(size for size, _ in found)
        message = f"'{name}' pads {wasted} of its {record.type.size} bytes: {places}"
        if better := tighter_order(record):
            order, size = better
            message += f"; as {', '.join(map(label, order))} it would take {size}"
        frame.emit_remark(message, code=1, at=record)
