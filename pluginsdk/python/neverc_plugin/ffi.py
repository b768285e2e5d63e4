"""The raw route: calling the C tables through ctypes, with lifetimes still checked.

A raw callback takes a `Scope` in place of its user data, then the C parameters. It returns None or
a status.
"""

from __future__ import annotations

import ctypes
import sys
from functools import cache, partial

from neverc_plugin import abi
from neverc_plugin._abi_data import CALLBACK_FIELDS
from neverc_plugin._callables import check_signature
from neverc_plugin._descriptors import Interface
from neverc_plugin._errors import NevercError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import Any, Self

    from neverc_plugin.objects import CallScope, Object

__all__ = [
    "Interface",
    "NevercError",
    "OneShotContinuation",
    "Scope",
    "Table",
    "Transaction",
    "bind_callbacks",
    "handle_of",
    "object_of",
    "publish",
    "require_ok",
]

# Absent in an ordinary Python, where this module still imports.
_native: Any = sys.modules.get("_neverc")
# The host keeps pointers to these for good.
_published: list[object] = []
# Reading a slot from a ctypes structure makes a new function object each time.
_slots_by_table: dict[tuple[int, type], dict[str, Callable[..., int]]] = {}


@cache
def _core() -> Any:
    return abi.NevercCoreAPI.from_address(_native.CORE_ADDRESS)


def require_ok(status: int) -> None:
    """Raises NevercError, with the host's explanation, unless the status is NEVERC_STATUS_OK."""
    if status == abi.NEVERC_STATUS_OK:
        return
    record = abi.NevercErrorRecord()
    if _native and _core().GetLastError(record) == 0 and record.Status == status:
        _native.raise_last_error()
    error = NevercError(f"the call returned status {status}")
    error.status = status
    raise error


def handle_of(value: Object, handle_type: Any = None) -> Any:
    """An object's handle, as a ctypes record of this type or else as a NevercHandle."""
    return (handle_type or abi.NevercHandle)(*_native.unwrap(value))


def object_of(handle: Any) -> Any:
    """The object layer's view of a handle, or None for the null handle."""
    return _native.wrap(handle.Object, handle.Seal)


class Scope:
    """One call from the host into the plugin. What comes from it ends when that call returns."""

    def __init__(self, source: CallScope) -> None:
        self.objects = source
        """The same context or frame in the object layer."""
        self.check()

    def __repr__(self) -> str:
        return f"<Scope of {self.objects!r}>"

    def check(self) -> None:
        """Raises RuntimeError once the scope has ended."""
        self.objects.task_id  # noqa: B018

    @property
    def handle(self) -> Any:
        """The NevercScope that slots take."""
        self.check()
        return handle_of(self.objects, abi.NevercScope)

    def query(self, interface: Interface) -> Table:
        self.check()
        address, struct = ctypes.c_void_p(), interface.struct
        name, size = interface.name.encode(), ctypes.sizeof(struct)
        require_ok(_core().QueryInterface(name, interface.version, size, address))
        return Table(self, interface, struct.from_address(address.value or 0))


class Table:
    """A queried table. Its slots return their status; pass that to `require_ok`."""

    def __init__(self, scope: Scope, interface: Interface, struct: Any) -> None:
        self.scope = scope
        self.interface = interface
        self._struct = struct
        self._slots = _slots_by_table.setdefault((ctypes.addressof(struct), type(struct)), {})

    def __repr__(self) -> str:
        return f"<Table {self.interface.name}>"

    def _slot(self, slot: str) -> Callable[..., int]:
        target: Callable[..., int] | None = getattr(self._struct, slot, None)
        if not callable(target):
            raise AttributeError(f"{self.interface.name} has no slot {slot!r}")
        self._slots[slot] = target
        return target

    def function(self, slot: str) -> Callable[..., int]:
        self.scope.check()
        self._slot(slot)
        return partial(self.call, slot)

    def call(self, slot: str, *arguments: object) -> int:
        self.scope.check()
        return (self._slots.get(slot) or self._slot(slot))(*arguments)


class Transaction:
    """Commits a begun transaction on a normal exit, and rolls it back on an exception."""

    def __init__(self, table: Table, handle: Any) -> None:
        self.table = table
        self.handle = handle
        self._ended = False

    def __repr__(self) -> str:
        return f"<Transaction of {self.table.interface.name}, {'ended' if self._ended else 'open'}>"

    def commit(self) -> None:
        self._ended = True
        require_ok(self.table.call("Commit", self.handle))

    def rollback(self) -> None:
        self._ended = True
        require_ok(self.table.call("Rollback", self.handle))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, exception_type: type[BaseException] | None, *_: object) -> None:
        if not self._ended:
            (self.rollback if exception_type else self.commit)()


class OneShotContinuation:
    """Runs the rest of an intercepted phase. A second call raises RuntimeError."""

    def __init__(self, scope: Scope, handle: Any) -> None:
        scope.check()
        self._proceed = object_of(handle)

    def __repr__(self) -> str:
        return repr(self._proceed)

    def __call__(self) -> bool:
        return bool(self._proceed())


@cache
def _argument_layout(callback: str) -> tuple[Any, list[tuple[str, str]]]:
    """The struct in which a trampoline passes its parameters, each by value."""
    parameters = abi.members_of(callback)
    fields = [(name, abi.type_of(spelling.lstrip("&*"))) for name, spelling in parameters]
    return type(callback, (ctypes.Structure,), {"_fields_": fields}), parameters[1:]


def _status_of(result: object) -> int:
    if result is None:
        return 0
    if type(result) is not int:
        raise TypeError(f"a raw callback returns None or a status, not {result!r:.80}")
    return result


def _raw_callable(callback: str, function: Callable[..., int | None]) -> Callable[[int], int]:
    layout, parameters = _argument_layout(callback)
    check_signature(function, ["scope", *(name for name, _ in parameters)])
    types = dict(layout._fields_)
    results = [name for name, spelling in parameters if spelling[0] == "*"]

    def call(address: int) -> int:
        # A copy, so that nothing the plugin keeps points into the trampoline's stack.
        arguments = layout.from_buffer_copy(ctypes.string_at(address, ctypes.sizeof(layout)))
        values = [
            ctypes.pointer(types[name].from_buffer(arguments, getattr(layout, name).offset))
            if spelling[0] in "&*"
            else getattr(arguments, name)
            for name, spelling in parameters
        ]
        status = function(Scope(object_of(values[0])), *values)
        if results:
            # The host reads what the results point to after this returns.
            _kept_results[address] = values
            ctypes.memmove(address, ctypes.byref(arguments), ctypes.sizeof(layout))
        return _status_of(status)

    return call


# The last results for each place on a stack that a trampoline has used.
_kept_results: dict[int, object] = {}


def bind_callbacks(
    scope: Scope, descriptor: Any, callbacks: Mapping[str, Callable[..., int | None]]
) -> None:
    """Fills callback fields with native trampolines to Python. It also sets StructSize."""
    scope.check()
    record = type(descriptor)
    descriptor.StructSize = ctypes.sizeof(record)
    for field, function in callbacks.items():
        if (record.__name__, field) not in CALLBACK_FIELDS:
            raise AttributeError(f"{record.__name__} has no callback field {field!r}")
        callback = record.__name__ + field
        place = (record.__name__, getattr(record, field).offset, descriptor.UserData or 0)
        address, descriptor.UserData = _native.bind_raw(*place, _raw_callable(callback, function))
        setattr(descriptor, field, getattr(abi, callback)(address))


def _reporting(function: Callable[..., int | None]) -> Callable[..., int]:
    from neverc_plugin._errors import explain

    def call(*arguments: object) -> int:
        try:
            return _status_of(function(*arguments))
        except BaseException as exception:
            return int(_core().Fail(*explain(exception)))

    return call


def publish(
    scope: Scope, interface: Interface, slots: Mapping[str, Callable[..., int | None]]
) -> None:
    """Offers a table to other plugins. Its struct is a NevercTableHeader named Header, then slots.

    Each slot returns a status, and an exception in one becomes that of a failed call.
    """
    struct: Any = interface.struct
    functions = {
        name: slot_type(_reporting(slots[name])) for name, slot_type in struct._fields_[1:]
    }
    table = struct(abi.NevercTableHeader(ctypes.sizeof(struct), interface.version), **functions)
    _published.append(table)
    require_ok(_core().PublishInterface(scope.handle, interface.name.encode(), ctypes.byref(table)))
