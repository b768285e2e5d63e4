"""Holds the added run time to a budget, by sparing the hottest blocks."""

from __future__ import annotations

from bisect import bisect_left
from itertools import accumulate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from ollvm_pass import Unit

    from neverc_plugin.objects import IRBlock

    # By rising share: the blocks that run at least `count` times do `share` of the work.
    Cutoffs = Sequence[tuple[float, float]]

# What a pass adds to a block's run time, as a multiple of it.
COSTS = {"strings": 0, "calls": 1, "constants": 2, "sub": 3, "bcf": 6, "fla": 8}
REPEATED = ("sub", "bcf")
# Other inputs warm up blocks that the training run left cool.
MARGIN = 2
# A block that runs only once is not hot, even if nothing runs more often.
MIN_HOT_COUNT = 1.5


def estimated_cutoffs(counts: dict[IRBlock, float]) -> Cutoffs:
    rows = sorted(((n, len(block.instructions)) for block, n in counts.items()), reverse=True)
    work = list(accumulate(count * size for count, size in rows))
    return [(done / work[-1], count) for done, (count, _) in zip(work, rows, strict=True)]


def hot_count(cutoffs: Cutoffs, share: float) -> float:
    """The count from which on blocks do this share of the work."""
    index = bisect_left(cutoffs, share, key=lambda row: row[0])
    if index == len(cutoffs):
        return 0
    if index == 0:
        return cutoffs[0][1] if share > 0 else float("inf")
    (low, above), (high, below) = cutoffs[index - 1 : index + 1]
    part = (share - low) / (high - low)
    return float(above ** (1 - part) * below**part)


def spare_hot_blocks(unit: Unit, percent: int) -> None:
    """A profile's summary is the whole program's, so files agree on what is hot."""
    if not unit.functions:
        return
    counts = dict(unit.module.block_counts)
    cutoffs = unit.module.profile_summary or estimated_cutoffs(counts)
    rounds = unit.selection.iterations
    for code in unit.functions.values():
        cost = sum(COSTS[name] ** (rounds if name in REPEATED else 1) for name in code.passes)
        if code.asked or not cost:
            continue
        hot = max(hot_count(cutoffs, 1 - percent / 100 / cost / MARGIN), MIN_HOT_COUNT)
        # Rounding must not tell apart the blocks that run equally often.
        code.spared = {block for block in code.function.blocks if counts[block] >= hot * 0.999}
        code.spared_count = len(code.spared)
