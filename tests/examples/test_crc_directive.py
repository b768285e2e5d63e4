import zlib

from neverc_plugin.testing import plugin_fixture
from tests.support import EXAMPLES

cc = plugin_fixture(EXAMPLES / "crc_directive.py")


MAIN = """
    #include <stdio.h>
    __asm__(".pushsection .rodata; .p2align 2; zip: .crc32_table 0xEDB88320; .popsection");
    extern const unsigned zip[256], castagnoli[256];
    static unsigned crc(const unsigned *table, const char *text) {
      unsigned sum = ~0U;
      while (*text)
        sum = sum >> 8 ^ table[(sum ^ *text++) & 255];
      return ~sum;
    }
    int main(void) { printf("%x %x", crc(zip, "123456789"), crc(castagnoli, "123456789")); }
"""
TABLES = """
    .section .rodata
    .globl castagnoli
    .p2align 2
    castagnoli: .crc32_table 0x82F63B78  // CRC-32C
"""


def test_tables_in_inline_assembly_and_in_a_file(cc, target):
    cc.write("tables.s", TABLES)
    printed = cc.compile_and_run(MAIN, "tables.s", target)
    assert printed == f"{zlib.crc32(b'123456789'):x} e3069283"


def test_a_bad_polynomial(cc):
    cc.write("bad.s", ".crc32_table many\n")
    assert "needs a 32-bit polynomial, not 'many'" in cc.neverc_error("-c", "bad.s")
    assert cc.files() == {"bad.s"}
