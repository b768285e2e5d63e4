"""Adds the assembler directive `.crc32_table POLYNOMIAL`, which lays down a CRC's 256 words.

    neverc -fplugin=crc_directive.py main.c tables.s

It works in assembly files and in inline assembly:

    __asm__(".pushsection .rodata; table: .crc32_table 0xEDB88320; .popsection");
"""

from neverc_plugin import Context, Frame, Plugin


def remainder(value: int, polynomial: int) -> int:
    for _ in range(8):
        value = value >> 1 ^ (polynomial if value & 1 else 0)
    return value


@Plugin(id="org.neverc.crc-directive", name="CRC tables", version="1.0.0")
class CrcDirective:
    def register(self, ctx: Context) -> None:
        ctx.assembly_directive(".crc32_table", fn=self.expand)

    def expand(self, frame: Frame, arguments: str) -> str | None:
        try:
            polynomial = int(arguments, 0)
        except ValueError:
            polynomial = 0
        if not 0 < polynomial < 1 << 32:
            frame.emit_error(f".crc32_table needs a 32-bit polynomial, not '{arguments}'")
            return None
        return "\n".join(f".4byte {remainder(byte, polynomial):#x}" for byte in range(256))
