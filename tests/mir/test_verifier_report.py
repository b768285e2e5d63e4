"""The reader of the machine verifier's reports, on forms that today's LLVM never writes."""

from pathlib import Path

ROOT = Path(__file__).parents[2]
MAIN = r"""
    #include "domains/mir/verifier_report.c"
    #include <stdio.h>
    int main(int count, char **arguments) {
      fputs(verifier_first_new_error(arguments[1], arguments[2]) ?: "accepted", stdout);
    }
"""
OLD = "*** Bad machine code: Old ***\n- instruction: A\n"
NEW = "*** Bad machine code: New ***\n- function: f\n- instruction: B\n"


def test_only_a_readable_report_of_known_errors_is_accepted(work):
    work.write("main.c", MAIN)
    glib = work.run("pkg-config", "--cflags", "--libs", "glib-2.0").stdout.split()
    work.clang(f"-I{ROOT / 'neverc'}", "main.c", *glib)
    assert work.execute("a.out", f"# Machine code\n{OLD}", OLD) == "accepted"
    assert work.execute("a.out", OLD + NEW, OLD) == "New, in: B"
    for report in (
        "",
        "error: bad machine code",
        "*** Bad machine code: ",
        OLD.replace(" ***", ""),
    ):
        assert "in an unknown form" in work.execute("a.out", report, report)
