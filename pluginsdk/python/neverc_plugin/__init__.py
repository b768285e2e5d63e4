"""Write plugins for the neverc C compiler.

The classes of `neverc_plugin.objects`, such as `Frame`, can be imported from here too.
"""

# Every compile pays for this module, so it and its imports leave `typing` and the like alone.
from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Literal, TypeVar

    from neverc_plugin._descriptors import Interface
    from neverc_plugin._errors import NevercError as NevercError
    from neverc_plugin._errors import NotApplicableError as NotApplicableError
    from neverc_plugin.objects import *  # noqa: F403

    _Class = TypeVar("_Class", bound=type)
    _Requirement = Interface | str | tuple[str, int]


class Plugin:
    """Marks the one plugin class of a script. The compiler checks the values as it loads it."""

    def __init__(
        self,
        *,
        id: str,
        name: str,
        version: str,
        concurrency: Literal["session_serial", "process_serial", "thread_safe"] = "session_serial",
        reentrancy: Literal["none", "allowed"] = "none",
        required_interfaces: Iterable[_Requirement] = (),
        optional_interfaces: Iterable[_Requirement] = (),
        dependencies: Iterable[Dependency | str | tuple[str, ...]] = (),
    ) -> None:
        self.id = id
        self.name = name
        self.version = version
        self.concurrency = concurrency
        self.reentrancy = reentrancy
        self.required_interfaces = required_interfaces
        self.optional_interfaces = optional_interfaces
        self.dependencies = dependencies

    def __call__(self, plugin_class: _Class) -> _Class:
        if not isinstance(plugin_class, type):
            raise TypeError(f"@Plugin goes on a class, not on {plugin_class!r}")
        plugin_class.__neverc_plugin__ = self  # type: ignore[attr-defined]
        return plugin_class


class Dependency(tuple[str, ...]):
    """Another plugin that this one needs (`required`), or runs `before` or `after`.

    `version` is a range such as ">=1.2.0, <2.0.0".
    """

    __slots__ = ()

    def __new__(
        cls,
        id: str,
        version: str = "*",
        kind: Literal["required", "before", "after"] = "required",
    ) -> Dependency:
        return super().__new__(cls, (id, version, kind))


if not TYPE_CHECKING:

    def __getattr__(name: str) -> type:
        if not name[:1].isupper():
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        source = "_errors" if name in ("NevercError", "NotApplicableError") else "objects"
        return getattr(__import__(f"{__name__}.{source}", fromlist=[name]), name)
