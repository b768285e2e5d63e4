"""Patterns in C's own syntax."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping
    from typing import Any

    from neverc_plugin.objects import Context, Frame, PatternMatch

    Handler = Callable[[Frame, PatternMatch], None]
    Predicate = Callable[[PatternMatch], object]


def pattern(
    self: Context,
    patterns: str | Iterable[str],
    *,
    fix: str | None = None,
    rule: str | None = None,
    message: str | None = None,
    fn: Handler | None = None,
    types: Mapping[str, str] | None = None,
    where: Predicate | Mapping[str, Callable[[Any], object]] | None = None,
    without: str | Iterable[str] = (),
    macro_bodies: bool = False,
    system_headers: bool = False,
    enabled_by: Iterable[str] | None = None,
) -> Callable[[Handler], Handler]:
    """Reports the code that looks like a pattern, such as `if ($p) free($p);`, or like any of some.

    `types` limits metavariables by type. `where(match)` is a predicate, or a dictionary of one for
    each metavariable. The statements of a `...` must not hold the patterns of `without`. In `fix`
    and `message` a metavariable gives its text. `fn(frame, match)` takes the place of both.
    """
    from neverc_plugin import _callables

    def holds(frame: Frame, match: PatternMatch) -> bool:
        if callable(where):
            return bool(where(match))
        return all(test(match[name]) for name, test in (where or {}).items())

    def handle(frame: Frame, match: PatternMatch) -> None:
        return fn(frame, match) if fn else match.report()

    def decorate(handler: Handler) -> Handler:
        nonlocal fn
        if not may_decorate:
            raise TypeError("a pattern with fn=, message= or fix= takes no function besides")
        if not rule:
            _callables.unused_decorators.remove(self.pattern)
        _callables.check_signature(handler, ["frame", "match"])
        fn = handler
        return handler

    if callable(where):
        _callables.check_signature(where, ["match"])
    elif where is not None and not hasattr(where, "items"):
        raise TypeError(f"where= takes a function or a dictionary of functions, not {where!r}")
    may_decorate = fn is None and message is None and fix is None
    self._pattern(
        patterns,
        callback=handle if may_decorate else fn,
        where=holds if where else None,
        types=types or {},
        without=without,
        message=message,
        fix=fix,
        rule=rule,
        macro_bodies=macro_bodies,
        system_headers=system_headers,
        enabled_by=enabled_by,
    )
    if may_decorate and not rule:
        _callables.unused_decorators.append(self.pattern)
    return decorate


def bound(self: PatternMatch, name: str) -> Any:
    """What a metavariable stands for: a node, a type or a name, or a tuple for `$name...`.

    A macro's argument that is no node gives its text. `match[name]` is the same.
    """
    values, is_list = self._metavariable(name)
    return values if is_list else values[0]


def __getitem__(self: PatternMatch, name: str) -> Any:
    return self.bound(name)
