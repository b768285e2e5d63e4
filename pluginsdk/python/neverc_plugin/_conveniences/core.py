"""States, typed options, modes and the way to the raw route."""

from __future__ import annotations

from neverc_plugin._callables import (
    check_signature,
    decorator,
    refuse_result,
    refuse_unused_decorators,
)
from neverc_plugin._conveniences import attribute
from neverc_plugin._lifecycle import running

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

    from neverc_plugin import ffi as _ffi
    from neverc_plugin.objects import CallScope, Context

    Registration = Callable[[Context], None]


def _set_state(context: Context, value: object) -> None:
    lifecycle = running[context.plugin_id]
    lifecycle.states[lifecycle.state_key(context)] = value


@attribute(_set_state)
def state(self: Context) -> Any:
    """The state of this hook's level: the process, the session or the task."""
    lifecycle = running[self.plugin_id]
    return lifecycle.states.get(lifecycle.state_key(self))


@attribute()
def process_state(self: CallScope) -> Any:
    """What `on_process_begin` returned or stored."""
    return running[self.plugin_id].states.get("process")


@attribute()
def session_state(self: CallScope) -> Any:
    """What `on_session_begin` returned or stored."""
    return running[self.plugin_id].states.get("session")


@attribute()
def task_state(self: CallScope) -> Any:
    """What `on_task_begin` returned or stored for the current task."""
    return running[self.plugin_id].states.get(self.task_id)


def option_value(self: CallScope, spelling: str, default: Any = None) -> Any:
    """The last value of an option as a bool, int or str. An enum gives its integer."""
    value = self._option_value(spelling)
    return default if value is None else value


def mode(
    self: Context, options: Iterable[str], fn: Registration | None = None
) -> Callable[[Registration], Registration]:
    """Calls `fn(ctx)` to register more callbacks, but only if one of the options is on.

    An option is on if it is given, with any value but false. `fn` can read the options' values.
    """
    if fn is None:
        return decorator(self, "mode", (options,), None)

    def register(context: Context) -> None:
        if (result := fn(context)) is not None:
            refuse_result(fn, result)
        refuse_unused_decorators()

    check_signature(fn, ["ctx"])
    self._mode(options, register)
    return lambda function: function


@attribute()
def ffi(self: CallScope) -> _ffi.Scope:
    """This scope on the raw route, where tables are called through ctypes."""
    from neverc_plugin.ffi import Scope

    return Scope(self)
