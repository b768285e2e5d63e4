"""Finds calls that drop a result which most callers in the whole project check.

neverc -fplugin=unchecked_results.py -fsyntax-only *.c
"""

from __future__ import annotations

from collections.abc import Container

from neverc_plugin import Plugin
from neverc_plugin.objects import Context, Frame, Node

MIN_CHECKS = 4
MIN_SHARE = 0.8
TESTS = {"!", "&&", "||", "==", "!=", "<", "<=", ">", ">="}


def user_of(value: Node) -> tuple[Node, Node]:
    """The node that takes the value, and its operand. Parentheses and conversions only pass it."""
    user = value.parent
    assert user
    return user_of(user) if user.is_a("ParenExpr", "ImplicitCastExpr") else (user, value)


def is_tested(value: Node, variables: Container[Node | None] = ()) -> bool:
    """Storing it in one of the `variables` counts as a test."""
    user, operand = user_of(value)
    if user.operator == "=" and operand == user.right:
        return is_tested(user, variables) or user.left.declaration in variables
    return user in variables or user.operator in TESTS or operand == user.condition


def is_dropped(call: Node) -> bool:
    """A cast to void says that it is meant. The last statement of `({ })` is its value."""
    user, operand = user_of(call)
    ends_value = user.parent and user.parent.kind == "StmtExpr" and user.children[-1] == operand
    return operand.statement == operand and not ends_value


@Plugin(id="com.example.unchecked-results", name="Unchecked results", version="1.0.0")
class UncheckedResults:
    def register(self, ctx: Context) -> None:
        ctx.rule("unchecked", help="What most callers check is likely to tell of a failure")
        ctx.ast_visitor("FunctionDecl", fn=self.record)
        ctx.whole_project(fn=self.check)

    def record(self, frame: Frame, function: Node) -> None:
        if not function.body or not function.is_definition:
            return
        names = function.body.walk(["DeclRefExpr", "MemberExpr"])
        tested = {each.declaration for each in names if is_tested(each)}
        for call in function.body.walk("CallExpr"):
            if call.callee and not call.type.is_void:
                use = "checked" if is_tested(call, tested) else "taken"
                frame.record("dropped" if is_dropped(call) else use, call.callee, at=call)

    def check(self, ctx: Context) -> None:
        for symbol in dict.fromkeys(each.symbol for each in ctx.facts("dropped")):
            checked, dropped = ctx.facts("checked", symbol), ctx.facts("dropped", symbol)
            calls = len(checked) + len(dropped) + len(ctx.facts("taken", symbol))
            if len(checked) < max(MIN_CHECKS, MIN_SHARE * calls):
                continue
            for call in dropped:
                message = f"the result of '{call.name}' is dropped, but most callers check it"
                note = f"{len(checked)} of {calls} calls check it, such as this one"
                ctx.report(
                    "warning", message, at=call, rule="unchecked", notes=[(note, checked[0])]
                )
