"""Warns of library functions that are hard to use safely, and fixes the calls that it can.

neverc -fplugin=banned_api.py -fsyntax-only --diff-fixes input.c
"""

from __future__ import annotations

from neverc_plugin import Plugin
from neverc_plugin.objects import Context, Frame, Node, SourceLocation

Edit = tuple[Node | SourceLocation, str]

OVERFLOWS = "can overflow its buffer"
HIDES_ERRORS = "cannot report errors"
RULES = {OVERFLOWS: "overflow", HIDES_ERRORS: "conversion"}
BANNED = {
    "sprintf": (OVERFLOWS, "snprintf"),
    "vsprintf": (OVERFLOWS, "vsnprintf"),
    "strcpy": (OVERFLOWS, "snprintf"),
    "strcat": (OVERFLOWS, "snprintf"),
    "gets": (OVERFLOWS, "fgets"),
    "atoi": (HIDES_ERRORS, "strtol"),
    "atol": (HIDES_ERRORS, "strtol"),
    "atof": (HIDES_ERRORS, "strtod"),
}
# The call that does the same: its name, and the arguments to add after the first.
FIXES = {
    "sprintf": ("snprintf", ", sizeof {}"),
    "vsprintf": ("vsnprintf", ", sizeof {}"),
    "atoi": ("(int)strtol", ", NULL, 10"),
    "atol": ("strtol", ", NULL, 10"),
    "atof": ("strtod", ", NULL"),
}


def fix(frame: Frame, call: Node, name: str) -> list[Edit]:
    if name not in FIXES or not call.arguments or not call.arguments[0].range.in_file:
        return []
    function, more = FIXES[name]
    # C89's headers have no snprintf.
    declared = frame.lookup(function.removeprefix("(int)"))
    if not declared or declared.is_implicit:
        return []
    first = call.arguments[0]
    buffer = first.stripped
    # Only an array variable knows its size.
    is_array = buffer.kind == "DeclRefExpr" and buffer.type.is_array and buffer.type.has_size
    if "sizeof" in more and not is_array:
        return []
    return [(call.base, function), (first.range.end, more.format(buffer.name))]


@Plugin(id="com.example.banned-api", name="Banned API", version="1.0.0", concurrency="thread_safe")
class BannedAPI:
    def register(self, ctx: Context) -> None:
        for reason, rule in RULES.items():
            ctx.rule(rule, help=f"a call that {reason}")
        ctx.ast_visitor("CallExpr", fn=self.check)

    def check(self, frame: Frame, call: Node) -> None:
        callee = call.callee
        if callee and (name := callee.name) in BANNED and callee.linkage == "external":
            reason, better = BANNED[name]
            message = f"'{name}' {reason}; use '{better}'"
            fixits = fix(frame, call, name)
            frame.report("warning", message, rule=RULES[reason], at=call, fixits=fixits)
