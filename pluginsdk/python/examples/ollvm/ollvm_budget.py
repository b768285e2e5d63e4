"""Holds the added run time to a budget, by sparing the hottest blocks."""

from __future__ import annotations

from bisect import bisect_left
from itertools import accumulate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from ollvm_pass import Unit

    from neverc_plugin.objects import IRBlock

    Curve = Sequence[tuple[float, float]]

# What a pass adds to a block's run time, as a multiple of it.
COSTS = {"strings": 0, "constants": 1, "calls": 2, "sub": 3, "bcf": 4, "fla": 7}
REPEATED = ("sub", "bcf")
# Other inputs warm up blocks that the training run left cool. So aim this far below the budget,
# as long as that spares no more than a share of the profile's counters.
MARGIN = 10
MARGIN_COUNTERS = 0.1
# A block that runs only once is not hot, even if nothing runs more often.
MIN_HOT_COUNT = 1.5


def hot_count(curve: Curve, share: float) -> float:
    """A count from which on blocks do at least this share of the work."""
    index = bisect_left(curve, share, key=lambda point: point[0])
    return curve[index][1] if index < len(curve) else 0


def estimated_curve(counts: dict[IRBlock, float]) -> Curve:
    rows = sorted(((n, len(block.instructions)) for block, n in counts.items()), reverse=True)
    work = list(accumulate(count * size for count, size in rows))
    return [(done / work[-1], count) for done, (count, _) in zip(work, rows, strict=True)]


def spare_hot_blocks(unit: Unit, percent: int) -> None:
    """A profile's summary is the whole program's, so files agree on what is hot."""
    if not unit.functions:
        return
    counts = dict(unit.module.block_counts)
    # For each share of the work, the count from which on blocks do that much.
    curve: Curve
    if summary := unit.module.profile_summary:
        curve = [(row.share, row.count) for row in summary]
        within = [row.share for row in summary if row.counter_share <= MARGIN_COUNTERS]
        margin_limit = max(within, default=0)
    else:
        curve, margin_limit = estimated_curve(counts), 0
    rounds = unit.selection.iterations
    for code in unit.functions.values():
        cost = sum(COSTS[name] ** (rounds if name in REPEATED else 1) for name in code.passes)
        if code.asked or not cost:
            continue
        affordable = percent / 100 / cost
        if affordable >= 1:
            continue
        share = max(1 - affordable, min(1 - affordable / MARGIN, margin_limit))
        # Rounding must not tell apart the blocks that run equally often.
        hot = max(hot_count(curve, share) * 0.999, MIN_HOT_COUNT)
        code.spared = {block for block in code.function.blocks if counts[block] >= hot}
        code.spared_count = len(code.spared)
