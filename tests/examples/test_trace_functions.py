import pytest

from tests.support import EXAMPLES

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
def test_the_trace_nests_across_translation_units(work, flags):
    work.write(
        "main.c",
        """
        #include <stdlib.h>
        int twice(int);
        static int forward(int x) { __attribute__((musttail)) return twice(x); }
        int main(void) { return forward(atoi("21")); }
        """,
    )
    work.write(
        "util.c",
        """
        __attribute__((const)) static int add(int a, int b) { return a + b; }
        int twice(int x) { return add(x, x); }
        """,
    )
    work.neverc(f"-fplugin={EXAMPLES / 'trace_functions.py'}", *flags.split(), "main.c", "util.c")
    assert work.run(work / "a.out", status=42).stderr == TRACE
