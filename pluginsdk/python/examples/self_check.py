"""Stamps a checksum of the code and constants into the image, for the program to verify.

The program includes "self_check.h" and calls `image_is_intact()`. In firmware the checksum covers
the vector table too, and what start-up code copies from flash to RAM.

neverc -fplugin=self_check.py main.c
"""

import struct
import zlib
from collections.abc import Iterator

from neverc_plugin import Context, Frame, Link, ObjectFile, Plugin, phases

RANGES = 8
RECORD = "qII"
# It finds the stamp in an image without symbols.
BLANK = b"self_check_stamp".ljust(RANGES * struct.calcsize(RECORD), b"\xa5")
HEADER = f"""#pragma once

/* Offsets count from the stamp, so they hold wherever the image is loaded. */
extern const struct self_check_record {{ long long offset; unsigned size, crc; }}
    self_check_stamp[{RANGES}] __attribute__((visibility("hidden")));

static inline int image_is_intact(void) {{
  for (int i = 0; i < {RANGES}; i++) {{
    const struct self_check_record *record = &self_check_stamp[i];
    const volatile unsigned char *bytes =
        (const volatile unsigned char *)((__UINTPTR_TYPE__)self_check_stamp + record->offset);
    unsigned crc = ~0u;
    for (unsigned at = 0; at < record->size; at++) {{
      crc ^= bytes[at];
      for (int bit = 0; bit < 8; bit++)
        crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
    }}
    if (~crc != record->crc)
      return 0;
  }}
  return 1;
}}
"""


def constant_ranges(image: ObjectFile, is_firmware: bool) -> Iterator[tuple[int, bytes]]:
    """What never changes, each at the address where the running program can read it."""
    stored = [each for each in image.sections if "alloc" in each.flags and each.data]
    # A kernel that is mapped elsewhere cannot read its load addresses.
    runs_in_place = any(BLANK in s.data and image.load_address(s) == s.address for s in stored)
    for section in stored:
        is_constant = "write" not in section.flags or "tls" in section.flags  # Only a template.
        if runs_in_place and image.load_address(section) != section.address:
            yield image.load_address(section), section.data
        elif (is_firmware and (is_constant or section.type.endswith("_array"))) or (
            is_constant and ("execute" in section.flags or section.name.startswith(".rodata"))
        ):
            yield section.address, section.data


def without_stamp(ranges: Iterator[tuple[int, bytes]]) -> Iterator[tuple[int, bytes]]:
    for address, data in ranges:
        before, _, after = data.partition(BLANK)
        yield from ((address, before), (address + len(data) - len(after), after))


def joined(ranges: Iterator[tuple[int, bytes]]) -> list[tuple[int, bytes]]:
    """Only ranges that touch are joined, since what lies in a gap depends on the loader."""
    result: list[tuple[int, bytes]] = []
    for address, data in sorted(ranges):
        if result and result[-1][0] + len(result[-1][1]) == address:
            result[-1] = (result[-1][0], result[-1][1] + data)
        elif data:
            result.append((address, data))
    return result


@Plugin(id="org.neverc.self-check", name="Self check", version="1.0.0")
class SelfCheck:
    def register(self, ctx: Context) -> None:
        ctx.virtual_file("self_check.h", HEADER)
        ctx.link_pass(phases.LINK_SYNTHESIZE, fn=self.reserve)
        ctx.link_pass(phases.LINK_POST_EMIT, fn=self.stamp)

    def reserve(self, frame: Frame, link: Link) -> None:
        if link.kind != "relocatable":
            # Under this name, any linker script puts it among the constants.
            link.add_section(".rodata.self_check", BLANK, alignment=8, symbol="self_check_stamp")

    def stamp(self, frame: Frame, link: Link) -> None:
        if link.kind == "relocatable":
            return
        image = link.image
        holders = [each for each in image.sections if BLANK in each.data]
        if not holders:
            frame.emit_error("the linker script must keep .rodata.self_check")
            return
        ranges = joined(without_stamp(constant_ranges(image, frame.target.system == "none")))
        if len(ranges) > RANGES:
            frame.emit_error(f"the image has {len(ranges)} separate ranges: raise RANGES")
            return
        offset = holders[0].data.index(BLANK)
        record = struct.Struct((">" if frame.target.data_layout.startswith("E") else "<") + RECORD)
        records = b"".join(
            record.pack(address - holders[0].address - offset, len(data), zlib.crc32(data))
            for address, data in ranges
        )
        with image.edit() as b:
            b.patch(holders[0], offset, records.ljust(len(BLANK), b"\0"))
