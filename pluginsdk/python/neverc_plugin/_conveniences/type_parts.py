"""The types inside a type."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from neverc_plugin.objects import CType


def walk(self: CType) -> list[CType]:
    """The type, and then each pointee, element, result and parameter in it, but no fields."""
    found, stack = [], [self]
    while stack:
        found.append(each := stack.pop())
        if each.is_pointer:
            stack.append(each.pointee)
        elif each.is_array:
            stack.append(each.element)
        elif each.is_function:
            stack += [*reversed(list(each.parameters)), each.return_type]
    return found
