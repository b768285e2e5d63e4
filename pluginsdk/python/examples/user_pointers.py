"""Checks pointers to `__attribute__((user))` memory. A cast with `force` may convert them."""

from neverc_plugin import Plugin
from neverc_plugin.objects import Context, Frame, Node


@Plugin(id="org.neverc.user-pointers", name="User pointers", version="1.0.0")
class UserPointers:
    def register(self, ctx: Context) -> None:
        ctx.attribute("user", on_types=True)
        ctx.attribute("force", on_types=True)
        ctx.ast_visitor(["VarDecl", "ReturnStmt", "Expr"], fn=self.check)

    def check(self, frame: Frame, node: Node) -> None:
        writes = node.is_assignment or node.operator in ("++", "--")
        accesses = writes or node.cast_kind == "LValueToRValue"
        if accesses and "user" in node.children[0].object_annotations and node.is_evaluated:
            frame.emit_warning("a user pointer is dereferenced", at=node.children[0])
        for value, to in node.transfers:
            if not (to.is_pointer and value.type.is_pointer) or value.uncast.is_null:
                continue
            given = ["user" in each.pointee_annotations for each in value.type.walk()]
            given[0] = "user" in value.pointee_annotations
            wanted = ["user" in each.pointee_annotations for each in to.walk()]
            depth = 1 if node.kind == "CStyleCastExpr" else None
            is_free = to.kind == "AutoType" or any("force" in t.annotations for t in to.walk())
            if given[:depth] != wanted[:depth] and not is_free:
                frame.emit_warning("user and kernel pointers are mixed", at=value)
