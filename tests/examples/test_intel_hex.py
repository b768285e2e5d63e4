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
