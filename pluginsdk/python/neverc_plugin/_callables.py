"""Checks on the functions that a plugin hands to the compiler."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any, NoReturn

    from neverc_plugin.objects import Context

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


def _split(
    arguments: tuple[object, ...], names: tuple[str, ...] | None
) -> tuple[tuple[object, ...], dict[str, Any]]:
    """The positional and the keyword arguments of a call whose last arguments have the names."""
    count = len(arguments) - len(names or ())
    return arguments[:count], dict(zip(names or (), arguments[count:], strict=True))


def register_in_mode(
    context: Context, method: str, arguments: tuple[object, ...], names: tuple[str, ...]
) -> None:
    """Makes a registration that came with `enabled_by=` into a mode of its own."""
    positional, keywords = _split(arguments, names)

    def register(later: Context) -> None:
        getattr(later, method)(*positional, **keywords)

    context._mode(keywords.pop("enabled_by"), register)


def decorator(
    owner: object, method: str, arguments: tuple[object, ...], names: tuple[str, ...] | None
) -> Callable[[Any], Any]:
    """Finishes a registration that came without its `fn`."""
    register = getattr(owner, method)
    positional, keywords = _split(arguments, names)
    unused_decorators.append(register)

    def decorate(function: object) -> object:
        if register in unused_decorators:
            unused_decorators.remove(register)
        register(*positional, **keywords, fn=function)
        return function

    return decorate


# A registration that forgot its `fn` would otherwise do nothing, silently.
unused_decorators: list[Callable[..., object]] = []


def refuse_unused_decorators() -> None:
    if unused_decorators:
        method = unused_decorators.pop().__name__
        raise TypeError(f"ctx.{method}(...) got no fn=, and was not used as a decorator")
