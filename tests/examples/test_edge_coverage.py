import pytest

from neverc_plugin.testing import plugin_fixture
from tests.support import EXAMPLES

cc = plugin_fixture(EXAMPLES / "edge_coverage.py")


SOURCES = {
    "odd.h": "static inline int odd(int x) { return x % 2; }\n",
    "main.c": """
        #include "odd.h"
        int kind(int);
        int main(void) {
          int total = 0;
          for (int i = 0; i < 10; i++)
            if (odd(i) && i > 2)
              total += kind(i);
          if (total < 0)
            return 1;
          return 0;
        }
    """,
    "kind.c": """
        #include "odd.h"
        int kind(int x) {
          switch (x) {
          case 3:
            return odd(x);
          default:
            return 2;
          }
        }
    """,
}


@pytest.mark.parametrize("flags", ["-O0 -g", "-O2 -gline-tables-only"])
def test_the_report_counts_lines_and_branches(cc, flags):
    for name, text in SOURCES.items():
        cc.write(name, text)
    cc.neverc(*flags.split(), "main.c", "kind.c")
    cc.execute(env={"COVERAGE_REPORT": "report.txt"})
    report = {line.split("/")[-1] for line in cc.read("report.txt").splitlines()}
    assert {
        "odd.h:1: 11",
        "kind.c:3: 4 (branches 3 1)",
        "kind.c:5: 1",
        "kind.c:7: 3",
        "main.c:5: 11 (branches 10 1)",
        "main.c:6: 10 (branches 5 5 4 1)",
        "main.c:7: 4",
        "main.c:8: 1 (branches 0 1)",
        "main.c:9: 0",
    } <= report


def test_it_asks_for_line_numbers(cc):
    cc.write("main.c", "int main(void) {}")
    assert "add -g" in cc.neverc_error("main.c")
