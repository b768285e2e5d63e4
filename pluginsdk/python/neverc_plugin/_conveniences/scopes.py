"""The ways into and out of scopes."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from neverc_plugin.objects import Node

_JUMPS = (
    "GotoStmt",
    "IndirectGotoStmt",
    "GCCAsmStmt",
    "SwitchStmt",
    "LoopControlStmt",
    "ReturnStmt",
)
_BLOCKS = ("CompoundStmt", "ForStmt")
_PREFIXES = ("LabelStmt", "SwitchCase", "AttributedStmt", "DeclStmt")


def _scope_of(mark: Node) -> Node:
    """The block that a mark is in. The body of an `if` or a loop is a scope by itself."""
    whole = own = mark
    while (outer := whole.parent) and (outer.is_group or outer.is_a(*_PREFIXES)):
        whole = outer
        own = outer if outer.is_group else own
    return outer if outer and (outer.kind == "CompoundStmt" or outer.init == whole) else own


def crossings(
    self: Node, marks: Iterable[Node]
) -> list[tuple[Node, Node | None, list[Node], list[Node]]]:
    """Each way that control can take in a function, as `(node, target, left, entered)`.

    A mark is a statement or a local declaration, whose scope lasts to the end of its block. There
    is an item for each target of each jump, and one without a target for the end of each block
    with marks. `left` and `entered` are the marks whose scopes it leaves and enters, the latest
    first. The items come in the order in which their nodes end.
    """
    marked = set(marks)
    kinds = {*_JUMPS, *_BLOCKS, *_PREFIXES, "WhileStmt", "DoStmt", *(each.kind for each in marked)}
    order = {node: index for index, node in enumerate(self.walk(kinds))}
    by_scope: dict[Node, list[Node]] = {}
    for mark in sorted(marked, key=order.__getitem__, reverse=True):
        by_scope.setdefault(_scope_of(mark), []).append(mark)

    def blocks_around(node: Node) -> list[Node]:
        blocks = []
        while block := node.ancestor(*_BLOCKS):
            blocks.append(node := block)
        return blocks

    def in_scope(node: Node) -> list[Node]:
        around = (mark for block in blocks_around(node) for mark in by_scope.get(block, ()))
        return [mark for mark in around if order[mark] < order[node]]

    found: list[tuple[Node, Node | None, list[Node], list[Node]]] = []
    for jump in self.walk(_JUMPS):
        here = in_scope(jump)
        for target in jump.jump_targets:
            there = in_scope(target)
            # What the first clause of a `for` declares lasts from turn to turn.
            if jump.kind == "ContinueStmt":
                there += by_scope.get(target, ()) if target not in marked else ()
            both = set(here).intersection(there)
            left, entered = ([mark for mark in side if mark not in both] for side in (here, there))
            found.append((jump, target, left, entered))
    found += [(scope, None, its_marks, []) for scope, its_marks in by_scope.items()]

    def end_of(node: Node) -> list[int]:
        path = []
        above: Node | None = node
        while above in order:
            path.append(order[above])
            above = above.ancestor(*kinds)
        return [*reversed(path), len(order)]

    return sorted(found, key=lambda item: end_of(item[0]))
