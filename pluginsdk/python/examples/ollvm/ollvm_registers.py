"""Keeps flattening's stack slots out of spared blocks.

Among those a slot's value is passed as it was before, with phis. It is stored on the edges that
leave them, and loaded on those that come back.
"""

from __future__ import annotations

from neverc_plugin.objects import IRPhi

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ollvm_pass import Code

    from neverc_plugin.objects import IRBlock, IRBuilder, IRInstruction, IRValue

    Accesses = dict[IRBlock, list[IRInstruction]]


def split_borders(code: Code, b: IRBuilder) -> None:
    """Puts a block, whose own jump stays direct, on each edge into or out of the spared blocks."""
    for jump in code.function.find("br", "switch"):
        is_spared = jump.block in code.spared
        for index, target in enumerate(jump.successors):
            if (target in code.spared) != is_spared:
                b.split_edge(jump, index)


class Promoter:
    def __init__(self, code: Code, b: IRBuilder) -> None:
        self.b = b
        self.spared = code.spared
        self.sources: dict[IRBlock, list[IRBlock]] = {each: [] for each in code.function.blocks}
        for block in self.sources:
            for target in block.successors:
                self.sources[target].append(block)
        self.phis: list[IRPhi] = []

    def live_on_entry(self, accesses: Accesses) -> list[IRBlock]:
        live = [block for block, each in accesses.items() if each[0].opcode == "load"]
        seen = set(accesses)
        for block in live:
            for source in self.sources[block]:
                if source not in seen:
                    seen.add(source)
                    live.append(source)
        return live

    def position_at_exit(self, block: IRBlock) -> None:
        assert block.terminator
        self.b.position_before(block.terminator)

    def forward(self, old: IRValue, new: IRValue) -> None:
        """`replace_uses` spares the new value's own operands, but a phi in a loop may use the old."""
        self.b.replace_uses(old, new)
        if isinstance(new, IRPhi):
            for index, operand in enumerate(new.operands):
                if operand == old:
                    self.b.set_operand(new, index, new)

    def promote(self, slot: IRInstruction, accesses: Accesses) -> None:
        b, type = self.b, slot.value_type
        assert type
        live = self.live_on_entry(accesses)
        phis: dict[IRBlock, IRPhi] = {}
        for block in filter(self.spared.__contains__, live):
            b.position_at_start(block)
            phis[block] = b.phi(type)
        stores: dict[IRBlock, IRInstruction] = {}

        def value_in(block: IRBlock) -> IRValue:
            return stores[block].operands[0] if block in stores else phis[block]

        replaced = [each for block in accesses if block in self.spared for each in accesses[block]]
        for access in replaced:
            if access.opcode == "store":
                stores[access.block] = access
            else:
                self.forward(access, value_in(access.block))
        for block in live:
            sources = self.sources[block]
            values: dict[IRBlock, IRValue] = {}
            for source in dict.fromkeys(sources):
                self.position_at_exit(source)
                if block in phis:
                    is_spared = source in self.spared
                    values[source] = value_in(source) if is_spared else b.load(type, slot)
                elif source in self.spared:
                    if len(set(sources)) == 1:
                        b.position_at_start(block)
                    b.store(value_in(source), slot)
            for source in sources if block in phis else ():
                b.add_incoming(phis[block], values[source], source)
        b.erase(*replaced)
        self.phis += phis.values()

    def erase_needless_phis(self) -> None:
        count = None
        while count != len(self.phis):
            count, phis, self.phis = len(self.phis), self.phis, []
            for phi in reversed(phis):
                if len(values := set(phi.operands) - {phi}) > 1:
                    self.phis.append(phi)
                else:
                    self.forward(phi, values.pop() if values else self.b.poison(phi.type))
                    self.b.erase(phi)


def keep_in_registers(code: Code, b: IRBuilder, slots: list[IRInstruction]) -> list[IRInstruction]:
    """Returns the slots that are still in use."""
    # The blocks that choose among funclets have no room for loads and stores.
    if code.function.find("catchswitch"):
        return slots
    # Demotion has put a block behind each `invoke` that has a result.
    for call in code.function.find("invoke"):
        if call.block in code.spared and call.users and (middle := call.successors[0]):
            code.inherit(middle, middle.successors[0])
    accesses: dict[IRValue, Accesses] = {slot: {} for slot in slots}
    for access in code.function.find("load", "store"):
        if (address := access.operands[-1]) in accesses:
            accesses[address].setdefault(access.block, []).append(access)
    promoter = Promoter(code, b)
    for slot in slots:
        if not code.spared.isdisjoint(accesses[slot]):
            promoter.promote(slot, accesses[slot])
    promoter.erase_needless_phis()
    used = [slot for slot in slots if slot.users]
    b.erase(*set(slots).difference(used))
    return used
