"""Stamps a checksum of the code and constants into the image, for the program to verify.

The program includes "self_check.h" and calls `image_is_intact()`.

neverc -fplugin=self_check.py main.c
"""

import struct
import zlib

from neverc_plugin import Context, Frame, Link, Plugin, phases

SECTIONS = (".text", ".rodata")
RECORD = struct.Struct("<qII")
HEADER = f"""#pragma once

/* Offsets count from the stamp, so they hold wherever the image is loaded. */
extern const struct self_check_record {{ long long offset; unsigned size, crc; }}
    self_check_stamp[{len(SECTIONS)}] __attribute__((visibility("hidden")));

static inline int image_is_intact(void) {{
  for (int i = 0; i < {len(SECTIONS)}; i++) {{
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


@Plugin(id="org.neverc.self-check", name="Self check", version="1.0.0")
class SelfCheck:
    def register(self, ctx: Context) -> None:
        ctx.virtual_file("self_check.h", HEADER)
        ctx.link_pass(phases.LINK_SYNTHESIZE, fn=self.reserve)
        ctx.link_pass(phases.LINK_POST_EMIT, fn=self.stamp)

    def reserve(self, frame: Frame, link: Link) -> None:
        if link.kind != "relocatable":
            room = bytes(RECORD.size * len(SECTIONS))
            link.add_section(".self_check", room, alignment=8, symbol="self_check_stamp")

    def stamp(self, frame: Frame, link: Link) -> None:
        if link.kind == "relocatable":
            return
        stamp, *covered = map(link.image.section, (".self_check", *SECTIONS))
        if not stamp or not covered[0]:
            frame.emit_error("the linker script must keep .self_check and .text apart")
            return
        records = b"".join(
            RECORD.pack(section.address - stamp.address, section.size, zlib.crc32(section.data))
            for section in covered
            if section
        )
        with link.image.edit() as b:
            b.patch(stamp, 0, records)
