"""Reports the holes in each struct, and an order of its fields that would make it smaller.

neverc -fplugin=struct_padding.py -fsyntax-only input.c
"""

from __future__ import annotations

from collections import defaultdict, deque

from neverc_plugin import Context, CType, Frame, Node, Plugin


def label(field: Node) -> str:
    if field.is_anonymous and (inner := field.type.declaration) and inner.fields:
        return f"({inner.tag} with {label(inner.fields[0])})"
    return field.name or "(unnamed)"


def holes(record: Node) -> list[tuple[int, str]]:
    """The whole bytes that no field uses, and what each run of them follows."""
    fields = [field for field in record.fields if field.bit_width or not field.is_bit_field]
    starts = [field.bit_offset // 8 for field in fields[1:]] + [record.type.size]
    gaps = [
        (start - (field.bit_offset + field.bit_width + 7) // 8, label(field))
        for field, start in zip(fields, starts, strict=False)
    ]
    return [(size, name) for size, name in gaps if size > 0]


def layout(fields: list[Node], alignment: int) -> list[int]:
    """The offset of each field in this order, and then the struct's size."""
    offsets, end = [], 0
    for field in fields:
        offsets.append(end + -end % field.alignment)
        end = offsets[-1] + field.bit_width // 8
    return [*offsets, end + -end % alignment]


def is_open_ended(c_type: CType) -> bool:
    """Whether it ends in an array that programs may allocate more of: `[]`, `[0]` or `[1]`."""
    if c_type.is_array:
        return not c_type.has_size or c_type.length <= 1
    record = c_type.canonical.declaration
    if not record or not record.fields:
        return False
    last = record.fields if record.tag == "union" else [record.fields[-1]]
    return any(is_open_ended(field.type) for field in last)


def filling_holes(fields: list[Node]) -> list[Node]:
    """Takes next the field that needs the least padding, and of those the most aligned.

    Sorting is not enough, since a field may be smaller than its alignment.
    """
    waiting: dict[int, deque[Node]] = defaultdict(deque)
    for field in fields:
        waiting[field.alignment].append(field)
    order, end = [], 0
    for _ in fields:
        padding, _, alignment = min((-end % each, -each, each) for each in waiting if waiting[each])
        order.append(waiting[alignment].popleft())
        end += padding + order[-1].bit_width // 8
    return order


def tighter_order(record: Node) -> tuple[list[Node], int] | None:
    """An order of the fields that takes less room, with the size that it gives."""
    fields, size, alignment = list(record.fields), record.type.size, record.type.alignment
    if any(field.is_bit_field for field in fields):
        return None
    # Other rules than the usual ones may have placed the fields, such as a plugin's.
    if layout(fields, alignment) != [*(field.bit_offset // 8 for field in fields), size]:
        return None
    last = [fields.pop()] if is_open_ended(fields[-1].type) else []
    orders = (sorted(fields, key=lambda field: -field.alignment), filling_holes(fields))
    order = min(orders, key=lambda each: layout(each + last, alignment)[-1]) + last
    smaller = layout(order, alignment)[-1]
    return (order, smaller) if smaller < size else None


@Plugin(id="com.example.struct-padding", name="Struct padding", version="1.0.0")
class StructPadding:
    def register(self, ctx: Context) -> None:
        ctx.rule("padding", help="holes between fields waste memory", severity="remark")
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
        frame.emit_remark(message, rule="padding", at=record)
