"""Values that exist only at run time, so that no optimiser can work out what depends on them."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ollvm_pass import Code

    from neverc_plugin.objects import IRBuilder, IRValue

# The back end takes time that is quadratic in the uses of one register.
MAX_REGISTER_USES = 64


def from_stack_address(
    code: Code, b: IRBuilder, uses: int, derive: Callable[[IRValue], IRValue]
) -> Callable[[], IRValue]:
    """Gives a way to get an `i32` that is derived from the frame's address, at any position.

    It is computed once on entry, unless the entry is spared. Call this before choosing a position.
    """
    anchor = b.alloca("i32")
    entry = anchor.block
    if entry in code.spared:
        return lambda: derive(b.convert(anchor, "i32"))
    b.position_at_start(entry)
    value = derive(b.convert(anchor, "i32"))
    if uses <= MAX_REGISTER_USES:
        return lambda: value
    b.store(value, anchor)
    return lambda: b.load("i32", anchor)
