"""What the generated modules describe phases and tables with."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctypes import Structure

    from neverc_plugin.ffi import Scope, Table


class Phase:
    """A stage of the compiler. `powers` are what a plugin can do there beyond observing."""

    __slots__ = ("name", "powers")

    def __init__(self, name: str, powers: tuple[str, ...]) -> None:
        self.name = name
        self.powers = powers

    @property
    def phase_name(self) -> str:
        return self.name

    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return f"<Phase {self.name}>"


class Interface:
    """A table of C functions: the host's, or one that a plugin publishes.

    `struct` is its ctypes structure, or the name of one in `neverc_plugin.abi`.
    """

    def __init__(
        self,
        name: str,
        struct: str | type[Structure],
        version: int = 1,
        namesake: Phase | None = None,
    ) -> None:
        self.name = name
        self.version = version
        self._struct = struct
        if namesake:
            self.phase_name = namesake.name

    @property
    def struct(self) -> type[Structure]:
        from neverc_plugin import abi

        return getattr(abi, self._struct) if isinstance(self._struct, str) else self._struct

    def query(self, scope: Scope) -> Table:
        """Finds the table and checks its version and size. The view lasts as long as the scope."""
        return scope.query(self)

    def __repr__(self) -> str:
        return f"<Interface {self.name} v{self.version}>"
