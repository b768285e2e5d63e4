"""Reporting under a code or under a rule, which are different slots in C."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping
    from typing import Any, Literal

    from neverc_plugin.objects import CallScope, FixIt, Note, Object


def report(
    self: CallScope,
    severity: Literal["remark", "warning", "error", "fatal"],
    message: str,
    code: int | None = None,
    at: Object | None = None,
    ranges: Iterable[Object] | None = None,
    notes: Iterable[Note | tuple[Any, ...] | dict[str, Any]] | None = None,
    fixits: Iterable[FixIt | tuple[Any, ...] | dict[str, Any]] | Mapping[Any, Any] | None = None,
    *,
    rule: str | None = None,
) -> None:
    """Reports with a caret at `at`, and underlines the ranges, nodes or tokens in `ranges`.

    The fix-its are one fix. It is left out if one of them covers only a part of a macro's
    expansion. A warning under a `rule` takes the rule's severity.
    """
    if rule is None:
        self._report(severity, message, code, at, ranges, notes, fixits)
    elif code:
        raise TypeError("a diagnostic has a code or a rule, not both")
    else:
        self._report_under_rule(severity, message, rule, at, ranges, notes, fixits)


def emit_remark(
    self: CallScope,
    message: str,
    code: int | None = None,
    at: Object | None = None,
    *,
    rule: str | None = None,
) -> None:
    """Reports a remark. `at` is any object that has a place in the source."""
    if rule is None:
        self._emit_remark(message, code, at)
    else:
        report(self, "remark", message, code, at, rule=rule)


def emit_warning(
    self: CallScope,
    message: str,
    code: int | None = None,
    at: Object | None = None,
    *,
    rule: str | None = None,
) -> None:
    """Reports a warning, to which `-w` and `-Werror` apply. Under a `rule` it has its severity."""
    if rule is None:
        self._emit_warning(message, code, at)
    else:
        report(self, "warning", message, code, at, rule=rule)


def emit_error(
    self: CallScope,
    message: str,
    code: int | None = None,
    at: Object | None = None,
    *,
    rule: str | None = None,
) -> None:
    """Reports an error. The task goes on, but gives no output."""
    if rule is None:
        self._emit_error(message, code, at)
    else:
        report(self, "error", message, code, at, rule=rule)
