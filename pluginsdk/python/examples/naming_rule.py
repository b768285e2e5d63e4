"""Renames camelCase functions, variables, fields and typedefs to snake_case, with all their uses.

Name every file of the program, so that they change together.

neverc -fplugin=naming_rule.py -fsyntax-only --apply-fixes *.c
"""

from __future__ import annotations

import re

from neverc_plugin import NevercError, Plugin, phases
from neverc_plugin.objects import Context, Frame, Node

KINDS = ["FunctionDecl", "VarDecl", "FieldDecl", "TypedefDecl"]
CAMEL_CASE = re.compile(r"[a-z][a-z0-9_]*[A-Z]\w*")
WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


@Plugin(id="com.example.naming-rule", name="Naming rule", version="1.0.0")
class NamingRule:
    def register(self, ctx: Context) -> None:
        ctx.rule("snake-case", help="Words in a name are lower case, with underscores between")
        ctx.observer(phases.SEMA_ANALYZE, when="after", fn=self.check)

    def check(self, frame: Frame) -> None:
        # Namesakes go together, since one word of a macro can stand for several of them.
        namesakes: dict[str, list[Node]] = {}
        for node in frame.unit.walk(KINDS, system_headers=False):
            is_ours = not node.first_declaration.location.in_system_header
            if is_ours and CAMEL_CASE.fullmatch(node.name or ""):
                namesakes.setdefault(str(node.name), []).append(node)

        for name, declarations in namesakes.items():
            better = WORD_START.sub("_", name).lower()
            try:
                frame.rename(
                    declarations, better, f"'{name}' should be '{better}'", rule="snake-case"
                )
            except NevercError as refusal:
                # A fatal error stops all fixes. With a warning, the other names would change.
                frame.emit_fatal(str(refusal).removeprefix(f"{refusal.slot}: "), at=declarations[0])
                return
