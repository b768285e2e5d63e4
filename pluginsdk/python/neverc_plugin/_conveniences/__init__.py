"""Members of the object layer's classes that are written in Python, on top of the slots."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


def attribute(
    setter: Callable[[Any, Any], None] | None = None,
) -> Callable[[Callable[[Any], Any]], property]:
    """Makes a convenience an attribute rather than a method."""
    return lambda getter: property(getter, setter)
