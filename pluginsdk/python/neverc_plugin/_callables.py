"""Checks on the functions that a plugin hands to the compiler."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import NoReturn

_TAKES_ANY_COUNT = 0x04
_GENERATOR_OR_COROUTINE = 0x20 | 0x80 | 0x200


def _name_of(function: object) -> str:
    code = getattr(function, "__code__", None)
    name = getattr(function, "__qualname__", repr(function))
    return f"{name} ({code.co_filename}:{code.co_firstlineno})" if code else name


def check_signature(function: object, parameters: Sequence[str]) -> None:
    """Fails now where a call would fail later. A last parameter with `*` stands for any number."""
    if not callable(function):
        raise TypeError(
            f"expected a function that takes ({', '.join(parameters)}), got {function!r}"
        )
    code = getattr(function, "__code__", None)
    if code is None:
        return
    if code.co_flags & _GENERATOR_OR_COROUTINE:
        raise TypeError(f"{_name_of(function)} must be a plain function: no `async` and no `yield`")
    most = code.co_argcount - hasattr(function, "__self__")
    least = most - len(getattr(function, "__defaults__", None) or ())
    spreads = bool(parameters) and parameters[-1].startswith("*")
    count = len(parameters) - spreads
    if (count < least and not spreads) or (count > most and not code.co_flags & _TAKES_ANY_COUNT):
        wanted = ", ".join(["self"] * hasattr(function, "__self__") + list(parameters))
        raise TypeError(f"{_name_of(function)} has the wrong signature: it must take ({wanted})")


def refuse_result(function: object, result: object) -> NoReturn:
    raise TypeError(f"{_name_of(function)} must return None, not {result!r:.80}")


def decorator(
    register: Callable[..., object], arguments: tuple[object, ...], names: tuple[str, ...] | None
) -> Callable[[object], object]:
    """Finishes a registration that came without its `fn`. The last arguments have the names."""
    positional = len(arguments) - len(names or ())
    keywords = dict(zip(names or (), arguments[positional:], strict=True))
    unused_decorators.append(register)

    def decorate(function: object) -> object:
        if register in unused_decorators:
            unused_decorators.remove(register)
        register(*arguments[:positional], **keywords, fn=function)
        return function

    return decorate


# A registration that forgot its `fn` would otherwise do nothing, silently.
unused_decorators: list[Callable[..., object]] = []
