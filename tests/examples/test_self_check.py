import pytest

from neverc_plugin.testing import plugin_fixture
from tests.support import EXAMPLES

cc = plugin_fixture(EXAMPLES / "self_check.py")

SOURCE = """
    #include "self_check.h"
    #include <stdio.h>
    int main(void) { printf("%s %d\\n", "motto", image_is_intact()); }
"""


@pytest.mark.parametrize("options", [["-O2", "-flto", "-Wl,--gc-sections", "-s"], ["-static"]])
def test_the_program_notices_a_changed_byte(cc, target, options):
    cc.write("main.c", SOURCE)
    cc.neverc(target, *options, "main.c")
    assert cc.execute() == "motto 1\n"
    cc.write("a.out", cc.read_bytes("a.out").replace(b"motto", b"lotto"))
    assert cc.execute() == "lotto 0\n"
