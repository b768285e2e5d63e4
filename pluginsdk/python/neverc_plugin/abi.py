"""The C ABI as ctypes: every record, constant, function and callback, under its C name.

A type is defined when it is first used. A slot's function type is `<table>_<slot>`, as in
`NevercCoreAPI_QueryInterface`; a callback's is `<descriptor><field>`.
"""

from __future__ import annotations

import ctypes
from _thread import RLock

from neverc_plugin._abi_data import CONSTANTS, TYPES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_PLAIN: dict[str, Any] = {
    "const char *": ctypes.c_char_p,
    "void *": ctypes.c_void_p,
    "const void *": ctypes.c_void_p,
    "uintptr_t": ctypes.c_size_t,
    "size_t": ctypes.c_size_t,
    "bool": ctypes.c_bool,
    "double": ctypes.c_double,
    "char": ctypes.c_char,
    **{f"{u}int{n}_t": getattr(ctypes, f"c_{u}int{n}") for u in ("", "u") for n in (8, 16, 32, 64)},
}
# ctypes tells types apart by identity, so two threads must not both define one.
_defining = RLock()


def members_of(name: str) -> list[tuple[str, str]]:
    """A record's fields or a function's parameters, with their spelled types.

    `&` marks a pointer to const, and `*` a pointer to a result.
    """
    pairs = (member.partition(":") for member in TYPES[name][1].split(";") if member)
    return [(member, spelling) for member, _, spelling in pairs]


def type_of(spelling: str) -> Any:
    """The ctypes type for a spelling that `members_of` gave."""
    if spelling[0] in "&*":
        return ctypes.POINTER(type_of(spelling[1:]))
    return _PLAIN.get(spelling) or __getattr__(spelling)


def _define(name: str) -> Any:
    form, text = TYPES[name]
    if form == "alias":
        return type_of(text)
    members = [(member, type_of(spelling)) for member, spelling in members_of(name)]
    if form == "function":
        return ctypes.CFUNCTYPE(ctypes.c_uint32, *(member_type for _, member_type in members))
    # Without a dictionary, assigning to a misspelt field is an error.
    body = {"_fields_": members, "__slots__": (), "__module__": __name__}
    return type(name, (ctypes.Structure,), body)


def __getattr__(name: str) -> Any:
    if name in CONSTANTS:
        return CONSTANTS[name]
    if name == "neverc_plugin_entry":
        return ctypes.CFUNCTYPE(ctypes.c_void_p, type_of("&NevercCoreAPI"))
    if name not in TYPES:
        raise AttributeError(f"the ABI has nothing named {name!r}")
    with _defining:
        if name not in globals():
            globals()[name] = _define(name)
        return globals()[name]


def __dir__() -> list[str]:
    return [*CONSTANTS, *TYPES, "neverc_plugin_entry"]
