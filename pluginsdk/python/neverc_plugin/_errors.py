"""Failed calls as exceptions, and exceptions as failed calls."""

from __future__ import annotations

import sys

# Invalid argument, wrong kind, invalid state and not found. A stale or erased object is none.
_NOT_APPLICABLE = (1, 4, 5, 6)
_CANCELLED = 10
_PLUGIN_EXCEPTION = 11
_HIDDEN_FRAMES = (__file__.rpartition("/")[0] + "/", "<frozen importlib", "<frozen neverc_plugin")

open_debugger = False


class NevercError(RuntimeError):
    """The compiler refused a call.

    `status` is a NEVERC_STATUS value. `slot`, `argument`, `expected` and `found` are set as far as
    they apply.
    """

    status: int = 0
    slot: str | None = None
    argument: str | None = None
    expected: str | None = None
    found: str | None = None


class NotApplicableError(NevercError, AttributeError):
    """A property does not apply to this object, or not at this phase. `hasattr` then says no."""

    def __init__(self, message: str | None) -> None:
        # The name is spelt right. Were it left unset, Python would suggest another.
        AttributeError.__init__(self, message, name=None)


NevercError.__module__ = NotApplicableError.__module__ = "neverc_plugin"


class LoadError(Exception):
    """A mistake in a script that its message explains without a traceback."""


def from_record(
    status: int, *fields: bytes | None, kind: type[NevercError] = NevercError
) -> NevercError:
    message, *details = (
        (each and each.decode(errors="surrogateescape")) or None for each in fields
    )
    error = kind(message)
    error.status = status
    error.slot, error.argument, error.expected, error.found = details
    return error


def from_property_record(status: int, *fields: bytes | None) -> NevercError:
    if status not in _NOT_APPLICABLE:
        return from_record(status, *fields)
    return from_record(status, *fields, kind=NotApplicableError)


def _format(exception: BaseException) -> str:
    """One line that names the exception, then the traceback with only the user's own frames."""
    import traceback

    report = traceback.TracebackException.from_exception(exception)
    parts: list[traceback.TracebackException | None] = [report]
    while parts:
        if part := parts.pop():
            part.stack[:] = [f for f in part.stack if not f.filename.startswith(_HIDDEN_FRAMES)]
            parts += [part.__cause__, part.__context__, *(part.exceptions or ())]
    text = "".join(report.format()).rstrip()
    if not report.stack and not isinstance(exception, SyntaxError):
        return text
    summary = next(line for line in report.format_exception_only() if not line.startswith(" "))
    return f"{summary.splitlines()[0]}\n{text}"


def explain(exception: BaseException) -> tuple[int, bytes]:
    """The status and message for an exception that left a callback."""
    from contextlib import suppress

    cancelled = isinstance(exception, NevercError) and exception.status == _CANCELLED
    cancelled |= isinstance(exception, KeyboardInterrupt)
    text = str(exception) if isinstance(exception, LoadError) else _format(exception)
    # What the plugin printed belongs before the error, which may be that printing fails.
    with suppress(Exception):
        sys.stdout.flush()
    if open_debugger and exception.__traceback__ and not cancelled:
        import pdb  # noqa: T100

        print(text, file=sys.stderr)
        pdb.post_mortem(exception.__traceback__)
    message = text.replace("\0", "\\0").encode(errors="backslashreplace")
    return _CANCELLED if cancelled else _PLUGIN_EXCEPTION, message
