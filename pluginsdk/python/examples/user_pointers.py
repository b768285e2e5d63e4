"""Checks pointers to `__attribute__((user))` memory. A cast with `force` may convert them."""

from neverc_plugin import Plugin
from neverc_plugin.objects import Context, CType, Frame, Node


def is_forced(cast: CType) -> bool:
    return "force" in cast.annotations or (cast.is_pointer and is_forced(cast.pointee))


@Plugin(id="org.neverc.user-pointers", name="User pointers", version="1.0.0")
class UserPointers:
    def register(self, ctx: Context) -> None:
        ctx.attribute("user", on_types=True)
        ctx.attribute("force", on_types=True)
        ctx.ast_visitor(["VarDecl", "ReturnStmt", "Expr"], fn=self.check)

    def check(self, frame: Frame, node: Node) -> None:
        writes = node.is_assignment or node.operator in ("++", "--")
        if writes or node.cast_kind == "LValueToRValue":
            place = node.children[0]
            if "user" in place.object_annotations and node.is_evaluated:
                frame.emit_warning("a user pointer is dereferenced", at=place)
        for value, to in node.transfers:
            if to.is_pointer and value.type.is_pointer and not value.uncast.is_null:
                is_user = "user" in value.pointee_annotations
                if is_user != ("user" in to.pointee.annotations) and not is_forced(to):
                    kind = "user" if is_user else "kernel"
                    frame.emit_warning(f"a {kind} pointer becomes '{to}'", at=value)
