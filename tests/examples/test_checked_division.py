import signal

import pytest

from neverc_plugin.testing import plugin_fixture
from tests.support import EXAMPLES

cc = plugin_fixture(EXAMPLES / "checked_division.py")

SOURCE = """
#include <stdio.h>
#include <stdlib.h>
static int half = 8 / 2, calls;
static int next(void) { return ++calls; }
int main(int count, char **words) {
  long n = 100;
  n /= next() + 1;
  printf("%ld %d %g %d ", n / half / next(), 7 % half, 1.0 / (count - 2), calls);
  printf("%ld", n % atoi(words[1]));
}
"""


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_a_zero_divisor_names_its_line(cc, level):
    cc.write("in.c", SOURCE)
    cc.neverc(level, "-Wall", "-Wpedantic", "-Werror", "in.c")
    assert cc.execute("a.out", "7") == "6 3 inf 2 1"
    stopped = cc.run(cc / "a.out", "0", status=-signal.SIGABRT)
    assert stopped.stderr == "in.c:9:19: division by zero\n"
