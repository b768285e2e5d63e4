"""`defer STATEMENT` runs the statement on every way out of its block, the latest first.

neverc -fplugin=defer.py program.c
"""

from neverc_plugin import Plugin
from neverc_plugin.objects import ASTBuilder, Context, Frame, Node

# A loop that never runs holds the statement until the function is complete. The `asm` stops a
# compiler that gets preprocessed text without this plugin.
HOLDER = r'[[deferred]] for (__extension__({ __asm__(".error \"defer needs its plugin\""); }); 0;)'


def is_deferred(statement: Node) -> bool:
    marked = any(each.values[:1] == ("deferred",) for each in statement.attributes)
    return marked and statement.is_evaluated


def defer_cleanups(frame: Frame, b: ASTBuilder, function: Node) -> list[Node]:
    """Makes a deferred call of each `cleanup` attribute, so that all run in one order."""
    calls: list[Node] = []
    for variable in reversed(function.walk("VarDecl")):
        cleanup = variable.attribute("cleanup")
        if cleanup and variable.parent and variable.is_evaluated:
            if frame.find_macro("__EXCEPTIONS"):
                frame.emit_error("with 'defer', an exception would skip this cleanup", at=cleanup)
            call = b.statements("while (0) $0(&$1);", cleanup.declaration, variable)
            b.insert_after(variable.parent, call)
            b.remove_attribute(variable, "cleanup")
            calls += call.children
    return calls


def run_on_exit(b: ASTBuilder, way: Node, code: Node) -> None:
    last = way.children[-1] if way.kind == "CompoundStmt" else way
    value = way.operand if way.kind == "ReturnStmt" else None
    if way.parent and way.parent.kind == "StmtExpr" and not way.parent.type.is_void:
        value = last.walk("Expr")[0]
    if value:
        text = "$0; $1; (void)0;" if value.type.is_void else "__auto_type value = $0; $1; value;"
        b.replace(value, b.expression(f"({{ {text} }})", value, code))
    elif way.jump_targets:
        b.insert_before(way, code)
    else:
        b.insert_after(last, code)


@Plugin(id="org.neverc.defer", name="Defer", version="1.0.0")
class Defer:
    def register(self, ctx: Context) -> None:
        ctx.keyword("defer", role="keyword", fn=lambda frame: HOLDER)
        ctx.attribute("deferred")
        ctx.ast_editor("FunctionDecl", fn=self.lower)

    def lower(self, frame: Frame, function: Node) -> None:
        defers = [each.children[0] for each in function.walk("AttributedStmt") if is_deferred(each)]
        if not defers:
            return
        owner = {node: each for each in defers for node in each.children[-1].walk()}
        with function.edit() as b:
            defers += defer_cleanups(frame, b, function)
            for way, target, left, entered in function.crossings(defers):
                if target and owner.get(way) != owner.get(target):
                    frame.emit_error("this jumps into or out of a deferred statement", at=way)
                elif entered:
                    frame.emit_error("this jumps past a 'defer'", at=way)
                elif left and way.is_a("IndirectGotoStmt", "GCCAsmStmt"):
                    frame.emit_error("a computed jump cannot leave the block of a 'defer'", at=way)
                elif left:
                    clones = [b.clone(each.children[-1]) for each in left]
                    text = "".join(f"${index};" for index in range(len(clones)))
                    run_on_exit(b, way, b.statements(text, *clones))
                for each in () if target else left:
                    b.erase(each)
