"""Keeps flattening from slowing down the spared blocks.

The other blocks fall into regions with one way in, each with dispatchers of its own. Whatever
dominated a block from outside its region still does, so hot loops stay loops, and their values
stay in registers.
"""

from __future__ import annotations

from neverc_plugin.objects import IRInstruction

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ollvm_pass import Code

    from neverc_plugin.objects import IRBlock, IRBuilder, IRValue


def split_borders(code: Code, b: IRBuilder) -> set[IRBlock]:
    """Gives the loads and stores for phis a place on the edges into and out of spared blocks."""
    borders = set()
    for jump in code.function.find("br", "switch"):
        is_spared = jump.block in code.spared
        for index, target in enumerate(jump.successors):
            if (target in code.spared) != is_spared and target.phis:
                borders.add(b.split_edge(jump, index))
    return borders


def find_heads(blocks: list[IRBlock], outside: set[IRBlock]) -> dict[IRBlock, IRBlock]:
    """The first block of each block's region. Those outside are regions of their own."""
    sources = {block: set(block.predecessors) for block in blocks if block not in outside}
    leaders = {block: block for block in blocks}

    def head_of(block: IRBlock) -> IRBlock:
        while leaders[block] != block:
            leaders[block] = leaders[leaders[block]]
            block = leaders[block]
        return block

    # A region joins another when all the ways into it come from that one.
    count = None
    while count != len(sources):
        count = len(sources)
        for block in [*sources]:
            others = {*map(head_of, sources[block])} - {block}
            if len(others) == 1 and others.isdisjoint(outside):
                leaders[block] = others.pop()
                del sources[block]
    return {block: head_of(block) for block in blocks}


def is_elsewhere(user: IRValue, block: IRBlock) -> bool:
    return isinstance(user, IRInstruction) and (user.block != block or user.opcode == "phi")


def demote_regions(code: Code, b: IRBuilder) -> dict[IRBlock, IRBlock]:
    """Passes in memory what is made inside a region and used elsewhere. Returns the heads."""
    outside = code.spared | split_borders(code, b)
    heads = find_heads([*code.function.blocks], outside)
    # New edges would let the stack's colouring see paths on which a live slot is dead.
    for call in code.function.calls:
        if call.callee and call.callee.name.startswith("llvm.lifetime."):
            b.erase(call)
    for block in heads:
        for phi in [*block.phis] if block not in outside else ():
            b.demote(phi)
    for block, head in heads.items():
        for inst in [*block.instructions] if block != head else ():
            if any(is_elsewhere(user, block) for user in inst.users):
                b.demote(inst)
    return heads
