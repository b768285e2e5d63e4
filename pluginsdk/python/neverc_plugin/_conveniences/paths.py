"""A path's state as a dictionary."""

from __future__ import annotations

from collections.abc import Iterator, MutableMapping

from neverc_plugin._conveniences import attribute

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from neverc_plugin.objects import ExecutionPath


class _State(MutableMapping["Any", "Any"]):
    def __init__(self, path: ExecutionPath) -> None:
        self.path = path

    def __getitem__(self, key: Any) -> Any:
        if (value := self.path._get(key)) is None:
            raise KeyError(key)
        return value

    def __setitem__(self, key: Any, value: Any) -> None:
        self.path._set(key, value)

    def __delitem__(self, key: Any) -> None:
        if self.path._get(key) is None:
            raise KeyError(key)
        self.path._set(key, None)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.path._keys)

    def __len__(self) -> int:
        return len(self.path._keys)

    def __repr__(self) -> str:
        return repr(dict(self))


@attribute()
def state(self: ExecutionPath) -> MutableMapping[Any, Any]:
    """The plugin's own state on this path.

    Keys are symbolic values and strings. Values are those, numbers, bools and nodes.
    """
    return _State(self)
