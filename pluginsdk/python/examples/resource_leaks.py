"""Warns about memory and files that some path through a function never releases.

    neverc -fplugin=resource_leaks.py -c input.c

It follows each path of the control-flow graph, remembering which local variables hold a resource
and which way the path has answered earlier tests of a variable.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from neverc_plugin import Plugin
from neverc_plugin.objects import CFG, CFGBlock, Context, Frame, Node

RELEASE = {
    "malloc": "free",
    "calloc": "free",
    "strdup": "free",
    "fopen": "fclose",
    "popen": "pclose",
    "opendir": "closedir",
}
TAKES_OVER = {*RELEASE.values(), "realloc"}
MAX_STEPS = 20_000

# What a path knows of a variable: the call whose result it holds, or whether it is non-zero.
Facts = dict[Node, Node | bool]


def local(expression: Node) -> Node | None:
    """The local variable that an expression names or assigns to."""
    node = expression.uncast
    found = (node.left.uncast if node.operator == "=" else node).declaration
    return found if found and found.storage_duration == "automatic" else None


def tested(condition: Node | None) -> tuple[Node | None, bool]:
    """The variable that a condition tests, and whether it is non-zero when the condition holds."""
    node, sense = condition and condition.uncast, True
    while node:
        if node.operator == "!":
            node, sense = node.children[0].uncast, not sense
        elif node.operator in ("==", "!=") and (node.left.is_null or node.right.is_null):
            other = node.right if node.left.is_null else node.left
            node, sense = other.uncast, sense == (node.operator == "!=")
        else:
            return local(node), sense
    return None, sense


def hands_on(use: Node) -> bool:
    """Whether this use of a pointer releases it, or lets it live on somewhere else."""
    user = use.parent
    while user and user.is_a("CastExpr", "ParenExpr", "AbstractConditionalOperator"):
        if user.condition == use and user.kind == "ConditionalOperator":
            return False
        use, user = user, user.parent
    if not user:
        return False
    if user.kind == "CallExpr":
        if user.callee and user.callee.location.in_system_header:
            return user.callee.name in TAKES_OVER
        return not (use.type.is_pointer and "const" in use.type.pointee.qualifiers)
    if user.operator == "=":
        return use == user.right
    keeps = user.is_a("ReturnStmt", "VarDecl", "InitListExpr", "DesignatedInitExpr")
    return keeps or user.operator in ("&", "+")


class Paths:
    def __init__(self, graph: CFG) -> None:
        self.graph = graph
        # Remembering a test is of use only if another one follows.
        self.tests = Counter(tested(block.condition)[0] for block in graph.blocks)
        self.leaks: dict[Node, str] = {}

    def assign(self, facts: Facts, variable: Node, value: Node | None, at: Node) -> None:
        if isinstance(held := facts.pop(variable, None), Node):
            self.leaks.setdefault(held, f"is overwritten at line {at.location.line}")
        if value and (callee := value.uncast.callee) and callee.name in RELEASE:
            facts[variable] = value.uncast
        elif value and self.tests[variable] and isinstance(number := value.uncast.value, int):
            facts[variable] = number != 0

    def run(self, block: CFGBlock, facts: Facts) -> None:
        for node in block.nodes:
            if node.storage_duration == "automatic":
                self.assign(facts, node, node.initializer, node)
            elif node.operator == "=" and (variable := local(node)):
                self.assign(facts, variable, node.right, node)
            elif node.kind == "CleanupAttr" and node.parent:
                facts.pop(node.parent, None)
            elif node.is_assignment or node.operator in ("++", "--", "&"):
                facts.pop(local(node.children[0]) or node, None)
            elif (
                (used := node.declaration) and isinstance(facts.get(used), Node) and hands_on(node)
            ):
                del facts[used]

    def branches(self, block: CFGBlock, facts: Facts) -> Iterator[tuple[CFGBlock, Facts]]:
        variable, sense = tested(block.condition)
        if not variable or not (block.if_true or block.if_false):
            yield from ((successor, dict(facts)) for successor in block.successors)
            return
        known = facts.get(variable)
        for successor, non_zero in ((block.if_true, sense), (block.if_false, not sense)):
            if not successor or known is (not non_zero):
                continue
            learnt = dict(facts)
            if not (isinstance(known, Node) and non_zero) and (known or self.tests[variable] > 1):
                learnt[variable] = non_zero
            yield successor, learnt

    def explore(self) -> bool:
        """Returns whether it got through all paths."""
        waiting: list[tuple[CFGBlock, Facts]] = [(self.graph.entry, {})]
        seen: set[tuple[CFGBlock, frozenset[tuple[Node, Node | bool]]]] = set()
        while waiting and len(seen) < MAX_STEPS:
            block, facts = waiting.pop()
            if (state := (block, frozenset(facts.items()))) in seen:
                continue
            seen.add(state)
            self.run(block, facts)
            if self.graph.exit in block.successors:
                self.leave(block, facts)
            waiting += (step for step in self.branches(block, facts) if step[0] != self.graph.exit)
        return not waiting

    def leave(self, block: CFGBlock, facts: Facts) -> None:
        returns = [node for node in block.nodes if node.kind == "ReturnStmt"]
        where = f"the return at line {returns[0].location.line}" if returns else "the end"
        for successor, final in self.branches(block, facts):
            for held in final.values():
                if successor == self.graph.exit and isinstance(held, Node):
                    self.leaks.setdefault(held, f"is still held at {where}")


@Plugin(id="com.example.resource-leaks", name="Resource leaks", version="1.0.0")
class ResourceLeaks:
    def register(self, ctx: Context) -> None:
        ctx.ast_visitor("FunctionDecl", fn=self.check)

    def check(self, frame: Frame, function: Node) -> None:
        callees = (call.callee for call in function.walk("CallExpr"))
        if not any(callee and callee.name in RELEASE for callee in callees):
            return
        paths = Paths(function.cfg)
        if not paths.explore():
            frame.emit_remark(f"'{function.name}' has too many paths to check all", at=function)
        for call in function.walk("CallExpr"):
            if call in paths.leaks:
                name = call.base.stripped.text
                message = f"the result of '{name}' {paths.leaks[call]}"
                frame.emit_warning(message, code=1, at=call)
