from tests.support import EXAMPLES

PLUGIN = f"-fplugin={EXAMPLES / 'intel_hex.py'}"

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


def test_objcopy_reads_back_the_image(work, target):
    work.write("firmware.c", FIRMWARE)
    work.write("flash.ld", SCRIPT)
    work.neverc(target, PLUGIN, *LINK, "-o", "firmware.hex")
    work.neverc(target, PLUGIN, *LINK, "-o", "firmware.elf")
    work.run("objcopy", "-I", "ihex", "-O", "binary", "firmware.hex", "ours.bin")
    work.run("llvm-objcopy-22", "-O", "binary", "firmware.elf", "theirs.bin")
    assert len(work.read_bytes("ours.bin")) > 70000
    assert work.read_bytes("ours.bin") == work.read_bytes("theirs.bin")
    entry = int.from_bytes(work.read_bytes("firmware.elf")[24:32], "little")
    assert f"start address 0x{entry:08x}" in work.run("objdump", "-f", "firmware.hex").stdout


def test_an_unlinked_object_is_refused(work):
    work.write("firmware.c", FIRMWARE)
    error = work.neverc_error(PLUGIN, "-c", "firmware.c", "-o", "firmware.hex")
    assert "needs fixed addresses" in error
    assert work.files() == {"firmware.c"}
