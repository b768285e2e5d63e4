"""Plugins' own analyses of IR."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

    from neverc_plugin.objects import IRFunction


def analysis(
    self: IRFunction, name: str, compute: Callable[[IRFunction], Iterable[Any]]
) -> tuple[Any, ...]:
    """What `compute(function)` yields, computed again only once the function has changed.

    The items are numbers, strings, booleans, None, and parts of the function.
    """
    found, result = self.cached(name)
    if not found:
        result = tuple(compute(self))
        self.cache(name, result)
    return tuple(result)
