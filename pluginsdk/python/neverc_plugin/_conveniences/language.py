"""Registrations whose callback is optional."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from neverc_plugin.objects import Context, Frame

    Maker = Callable[[Frame], str | bytes]
    Handler = Callable[[Frame, str], str | None]


def virtual_file(
    self: Context,
    name: str,
    text: str | bytes | Maker | None = None,
    *,
    fn: Maker | None = None,
    enabled_by: Iterable[str] | None = None,
) -> Callable[[Maker], Maker]:
    """Adds a header that exists only in memory, from its text or from `fn(frame)`.

    `#include`, `__has_include` and `-include` find it by this name, ahead of any real file.
    """

    def register(maker: Maker) -> Maker:
        self._computed_virtual_file(name, fn=maker, enabled_by=enabled_by)
        return maker

    if text is not None and fn is not None:
        raise TypeError("virtual_file() takes a text or fn, not both")
    source = fn or text
    if callable(source):
        register(source)
    elif source is not None:
        self._fixed_virtual_file(name, source, enabled_by=enabled_by)
    return register


def attribute(
    self: Context,
    name: str,
    fn: Handler | None = None,
    *,
    on_types: bool = False,
    enabled_by: Iterable[str] | None = None,
) -> Callable[[Handler], Handler]:
    """Adds an attribute, "x" or "ns::x". Without `fn` it only annotates its targets.

    `fn(frame, text)` gets the arguments, and may return declarations to follow the target.
    With `on_types` it stands on types, and is read from their `annotations`.
    """

    def handle(frame: Frame, text: str) -> str | None:
        return fn(frame, text) if fn else None

    def decorate(handler: Handler) -> Handler:
        nonlocal fn
        fn = handler
        return handler

    # Passed directly, a callback has its signature checked now.
    self._attribute(name, fn=fn or handle, on_types=on_types, enabled_by=enabled_by)
    return decorate
