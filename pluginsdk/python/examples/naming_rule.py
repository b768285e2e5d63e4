"""Renames camelCase functions, variables, fields and typedefs to snake_case, with all their uses.

Name every file of the program, so that they change together. Code that the preprocessor leaves
out, and names inside attributes, are not seen.

neverc -fplugin=naming_rule.py -fsyntax-only --apply-fixes *.c
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from neverc_plugin import Plugin, phases
from neverc_plugin.objects import Context, Frame, Node, SourceLocation

KINDS = ["FunctionDecl", "VarDecl", "FieldDecl", "TypedefDecl"]
CAMEL_CASE = re.compile(r"[a-z][a-z0-9_]*[A-Z]\w*")
WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


def mentions(node: Node) -> Iterator[tuple[Node, SourceLocation]]:
    """The declarations whose names are written in the node itself, and where."""
    if node.is_a(*KINDS):
        yield node, node.location
    elif node.is_a("DeclRefExpr", "MemberExpr") and node.declaration:
        yield node.declaration, node.location
    for reference in node.type_references:
        yield reference.declaration, reference.location
    for step in node.designators:
        if step.field and step.location:
            yield step.field, step.location


def breaks_rule(declaration: Node) -> bool:
    if not declaration.is_a(*KINDS) or not CAMEL_CASE.fullmatch(declaration.name or ""):
        return False
    first = declaration.first_declaration or declaration
    return not first.is_implicit and not first.location.in_system_header


@Plugin(id="com.example.naming-rule", name="Naming rule", version="1.0.0")
class NamingRule:
    def register(self, ctx: Context) -> None:
        ctx.observer(phases.SEMA_ANALYZE, when="after", fn=self.check)

    def check(self, frame: Frame) -> None:
        uses: dict[str, list[SourceLocation]] = {}
        for node in frame.unit.walk(system_headers=False):
            for declaration, location in mentions(node):
                if breaks_rule(declaration):
                    uses.setdefault(str(declaration.name), []).append(location.spelling)

        taken = {node.name for node in frame.unit.walk("NamedDecl")}
        for name, places in uses.items():
            better = WORD_START.sub("_", name).lower()
            # A fatal error keeps the other files from being renamed without this one.
            if better in taken or frame.find_macro(better):
                frame.emit_fatal(f"cannot rename '{name}': '{better}' is taken", at=places[0])
                return
            if not all(place.path for place in places):
                frame.emit_fatal(f"cannot rename '{name}': a macro pastes it together")
                return
            taken.add(better)
            fixits = [(place.token_range, better) for place in dict.fromkeys(places)]
            message = f"'{name}' should be '{better}'"
            frame.report("warning", message, code=1, at=places[0], fixits=fixits)
