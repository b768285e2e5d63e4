"""The calls in a function."""

from __future__ import annotations

from neverc_plugin._conveniences import attribute

TYPE_CHECKING = False
if TYPE_CHECKING:
    from neverc_plugin.objects import Collection, IRCall, IRFunction


@attribute()
def calls(self: IRFunction) -> Collection[IRCall]:
    """The calls that the function makes, in order: its `call`, `invoke` and `callbr`."""
    return self.find("call", "invoke", "callbr")  # type: ignore[return-value]
