import pytest

from neverc_plugin.testing import plugin_fixture
from tests.support import EXAMPLES

cc = plugin_fixture(EXAMPLES / "trace_functions.py")

TRACE = """\
-> main
  -> forward
  <- forward
  -> twice
    -> add
    <- add
  <- twice
<- main
"""


@pytest.mark.parametrize("flags", ["-O0", "-O2 -g"])
def test_the_trace_nests_across_translation_units(cc, flags):
    cc.write(
        "main.c",
        """
        #include <stdlib.h>
        int twice(int);
        static int forward(int x) { __attribute__((musttail)) return twice(x); }
        int main(void) { return forward(atoi("21")); }
        """,
    )
    cc.write(
        "util.c",
        """
        __attribute__((const)) static int add(int a, int b) { return a + b; }
        int twice(int x) { return add(x, x); }
        """,
    )
    cc.neverc(*flags.split(), "main.c", "util.c")
    assert cc.run(cc / "a.out", status=42).stderr == TRACE
