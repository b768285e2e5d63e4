"""HASH("text") is the 32-bit FNV-1a hash of a string, computed by the compiler.

It works in `case` labels and in `#if`, and the string stays out of the program.

    neverc -fplugin=hash_macro.py commands.c
"""

from neverc_plugin import Plugin
from neverc_plugin.objects import Context, Frame


def fnv1a(data: bytes) -> int:
    value = 0x811C9DC5
    for byte in data:
        value = (value ^ byte) * 0x01000193 & 0xFFFFFFFF
    return value


@Plugin(id="org.neverc.hash", name="Compile-time hash", version="1.0.0")
class HashMacro:
    def register(self, ctx: Context) -> None:
        ctx.macro("HASH", parameters=1, fn=self.expand)

    def expand(self, frame: Frame, argument: str) -> str:
        data = frame.string_value(argument)
        if data is None:
            frame.emit_error(f"HASH needs a string literal, not '{argument}'", at=frame.expansion)
        return f"{fnv1a(data or b''):#010x}u"
