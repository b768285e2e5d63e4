"""Adds Intel HEX, the format that flash programmers take, for outputs named *.hex.

neverc -fplugin=intel_hex.py -nostdlib -static firmware.c -o firmware.hex
"""

from collections.abc import Iterator

from neverc_plugin import Context, Frame, ObjectFile, Plugin

DATA, END, UPPER_ADDRESS, START_ADDRESS = 0, 1, 4, 5
LINE_BYTES = 16
ADDRESS_LIMIT = 1 << 32


def record(kind: int, data: bytes = b"", address: int = 0) -> str:
    body = bytes([len(data)]) + address.to_bytes(2) + bytes([kind]) + data
    return f":{body.hex().upper()}{-sum(body) & 0xFF:02X}\r\n"


def data_records(start: int, data: bytes) -> Iterator[str]:
    """Lines end at multiples of their length, so none runs into the next 64 KiB."""
    address = start
    while address < start + len(data):
        upper, lower = divmod(address, 1 << 16)
        if address == start or lower == 0:
            yield record(UPPER_ADDRESS, upper.to_bytes(2))
        line_end = address - address % LINE_BYTES + LINE_BYTES
        yield record(DATA, data[address - start : line_end - start], lower)
        address = line_end


def narrow(address: int) -> int:
    """The top 2 GiB, where kernels live, are addresses of 32 bits with their sign extended."""
    return address % ADDRESS_LIMIT if address >= (1 << 64) - (1 << 31) else address


@Plugin(id="org.neverc.intel-hex", name="Intel HEX", version="1.0.0")
class IntelHex:
    def register(self, ctx: Context) -> None:
        ctx.object_writer("ihex", suffix=".hex", fn=self.write)

    def write(self, frame: Frame, image: ObjectFile) -> bytes:
        if frame.object_format != "elf":
            frame.emit_error(f"Intel HEX is made from ELF images, not for {frame.target_triple}")
            return b""
        if image.kind != "executable":
            frame.emit_error("Intel HEX needs fixed addresses: link with -static or -no-pie")
            return b""
        stored = sorted(
            (narrow(image.load_address(section)), section.data)
            for section in image.sections
            if "alloc" in section.flags and section.data
        )
        if any(start + len(data) > ADDRESS_LIMIT for start, data in stored):
            frame.emit_error("Intel HEX has no addresses above 4 GiB")
            return b""
        lines = [line for start, data in stored for line in data_records(start, data)]
        # The image can be stored low and run high, so its entry is no reason to refuse it.
        if narrow(image.entry) >= ADDRESS_LIMIT:
            frame.emit_warning(f"Intel HEX keeps the low 32 bits of the entry, {image.entry:#x}")
        if image.entry:
            lines.append(record(START_ADDRESS, (image.entry % ADDRESS_LIMIT).to_bytes(4)))
        return "".join([*lines, record(END)]).encode()
