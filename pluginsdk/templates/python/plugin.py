"""Warns about each call to a banned function.

neverc -fplugin=plugin.py -c input.c
"""

from neverc_plugin import Context, Frame, Node, Plugin

BANNED = {"atoi": "strtol", "sprintf": "snprintf"}


@Plugin(id="com.example.my-plugin", name="my-plugin", version="0.1.0")
class Checker:
    def register(self, ctx: Context) -> None:
        ctx.ast_visitor("CallExpr", fn=self.check)

    def check(self, frame: Frame, call: Node) -> None:
        if call.callee and (name := call.callee.name) in BANNED:
            frame.emit_warning(f"use {BANNED[name]}, not {name}", code=1, at=call)
