import pytest

from neverc_plugin.testing import plugin_fixture
from tests.support import EXAMPLES

cc = plugin_fixture(EXAMPLES / "intel_hex.py")


FIRMWARE = """
    const char table[70000] = {1, 2, [69999] = 3};
    int counter = 5, zeroed[100];
    void _start(void) { for (;;) zeroed[counter] += table[counter]; }
"""
SCRIPT = """
    SECTIONS {
      .text 0x8000003 : { *(.text*) }
      .rodata : { *(.rodata*) }
      .data 0x20000000 : AT(0x8020000) { *(.data*) }
      .bss : { *(.bss*) }
      /DISCARD/ : { *(.eh_frame*) *(.note*) }
    }
"""
LINK = ["-nostdlib", "-static", "-T", "flash.ld", "-Wl,--build-id=none", "firmware.c"]


def test_objcopy_reads_back_the_image(cc, target):
    cc.write("firmware.c", FIRMWARE)
    cc.write("flash.ld", SCRIPT)
    cc.neverc(target, *LINK, "-o", "firmware.hex")
    cc.neverc(target, *LINK, "-o", "firmware.elf")
    cc.run("objcopy", "-I", "ihex", "-O", "binary", "firmware.hex", "ours.bin")
    cc.run("llvm-objcopy-22", "-O", "binary", "firmware.elf", "theirs.bin")
    assert len(cc.read_bytes("ours.bin")) > 70000
    assert cc.read_bytes("ours.bin") == cc.read_bytes("theirs.bin")
    entry = int.from_bytes(cc.read_bytes("firmware.elf")[24:32], "little")
    assert f"start address 0x{entry:08x}" in cc.run("objdump", "-f", "firmware.hex").stdout


def test_an_unlinked_object_is_refused(cc):
    cc.write("firmware.c", FIRMWARE)
    error = cc.neverc_error("-c", "firmware.c", "-o", "firmware.hex")
    assert "needs fixed addresses" in error
    assert cc.files() == {"firmware.c"}


def link_at(cc, address, stored_at):
    cc.write("firmware.c", "void _start(void) { for (;;); }")
    text = f".text {address:#x} : AT({stored_at:#x}) {{ *(.text*) }}"
    cc.write("flash.ld", f"SECTIONS {{ {text} /DISCARD/ : {{ *(.eh_frame* .ARM.exidx*) }} }}")


@pytest.mark.parametrize(
    ("triple", "address", "stored_at", "warns"),
    [
        ("x86_64-linux-gnu", 0xFFFFFFFF80100000, 0x100000, False),
        ("x86_64-linux-gnu", 0xFFFFFFFF80100000, 0xFFFFFFFF80100000, False),
        ("x86_64-linux-gnu", 0xFFFF800008100000, 0x100000, True),
        ("x86_64-linux-gnu", 0x108100000, 0x8000, True),
        ("x86_64-linux-gnu", 0xFFFFFFF0, 0xFFFFFFF0, False),
        ("x86_64-linux-gnu", 0x7C00, 0x7C00, False),
        ("x86_64-linux-gnu", 0, 0, False),
        ("i686-linux-gnu", 0xC0100000, 0x100000, False),
    ],
)
def test_addresses_and_the_entry_are_those_of_objcopy(cc, triple, address, stored_at, warns):
    link_at(cc, address, stored_at)
    result = cc.neverc(f"--target={triple}", *LINK, "-o", "ours.hex")
    assert ("keeps the low 32 bits of the entry" in result.stderr) == warns
    cc.neverc(f"--target={triple}", *LINK, "-o", "firmware.elf")
    cc.run("objcopy", "-O", "ihex", "firmware.elf", "theirs.hex")
    ours, theirs = (cc.run("objdump", "-fs", f"{each}.hex").stdout for each in ("ours", "theirs"))
    assert ours == theirs.replace("theirs", "ours")


@pytest.mark.parametrize("stored_at", [1 << 32, (1 << 32) - 2])
def test_data_above_4_gib_is_refused(cc, stored_at):
    link_at(cc, 0x1000, stored_at)
    assert "no addresses above 4 GiB" in cc.neverc_error(*LINK, "-o", "firmware.hex")
