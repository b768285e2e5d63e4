"""Starts each local variable that has no initialiser at zero, unless it is `uninitialized`.

neverc -fplugin=zero_locals.py program.c
"""

from neverc_plugin import Plugin
from neverc_plugin.objects import Context, Frame, Node

CLEAR = "if (!$0) { $0 = 1; __builtin_memset((void *)&$1, 0, sizeof $1); }"
CLEAR_PADDING = "(__builtin_memset((void *)&$0, 0, sizeof $0), $0)"
CLEAR_REGISTER = "if (!$0) { $0 = 1; $1 = (__typeof__($1)){}; }"


def is_bare(variable: Node) -> bool:
    if variable.kind != "VarDecl" or variable.initializer or variable.attribute("uninitialized"):
        return False
    return variable.storage_duration == "automatic"


def may_be_padded(variable: Node) -> bool:
    """Storing a `long double`, or a vector of bits, leaves some of its bytes as they were."""
    kind = variable.type.canonical.kind
    is_odd = variable.type.is_floating or kind in {"ComplexType", "ExtVectorType"}
    return is_odd and variable.storage_class != "register"


@Plugin(id="org.neverc.zero-locals", name="Zero locals", version="1.0.0")
class ZeroLocals:
    def register(self, ctx: Context) -> None:
        ctx.ast_editor("FunctionDecl", fn=self.zero)

    def zero(self, frame: Frame, function: Node) -> None:
        variables = [
            each for each in function.walk("VarDecl") if is_bare(each) and each.is_evaluated
        ]
        if not variables:
            return
        # A jump past a declaration skips its initialiser, so the label clears the variable, unless
        # that has been done: a later jump must find the value that it left.
        skipped: dict[Node, dict[Node | None, None]] = {}
        for _, label, _, entered in function.crossings(variables):
            for variable in entered:
                skipped.setdefault(variable, {})[label] = None
        with function.edit() as b:
            for variable in variables:
                if variable.type.canonical.kind == "AtomicType":
                    b.set_initializer(variable, "($0){}", variable.type.element)
                elif may_be_padded(variable):
                    b.set_initializer(variable, CLEAR_PADDING, variable)
                else:
                    b.set_initializer(variable, "{}")
            for variable, labels in skipped.items():
                assert function.body and variable.parent
                declaration = b.statements("_Bool cleared = 0;")
                (cleared,) = declaration.walk("VarDecl")
                b.insert_before(function.body, declaration)
                b.insert_after(variable.parent, b.statements("$0 = 1;", cleared))
                text = CLEAR_REGISTER if variable.storage_class == "register" else CLEAR
                for label in labels:
                    assert label and label.body
                    b.insert_before(label.body, b.statements(text, cleared, variable))
