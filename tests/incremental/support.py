import re

OPTIONS = ("--incremental=store", "--incremental-report")
KEPT = "compiled and kept"
REUSED = "reused"
REPORT = re.compile(r"neverc: remark: \S+\.\w+: (.*)\n")

SOURCE = """
#include "header.h"
static int square(int x) { return x * x; }
int sum(struct range *r) {
  int total = 0;
  for (int i = r->low; i < r->high; i++)
    total += square(i) + BIAS;
  return total;
}
"""
HEADER = "struct range { int low, high; };\n#define BIAS 1\n"


def write_project(work, more=""):
    work.write("header.h", HEADER)
    work.write("main.c", SOURCE + more)


def outcome_of(work, compile, *arguments, **options):
    """Compiles into an empty out/. Returns the report, and everything else that the user gets."""
    (work / "out").mkdir(exist_ok=True)
    for old in (work / "out").iterdir():
        old.unlink()
    result = compile("-O2", "-c", "main.c", "-o", "out/main.o", *arguments, status=None, **options)
    files = {path.name: path.read_bytes() for path in (work / "out").iterdir()}
    messages = REPORT.sub("", result.stderr).replace("clang-22:", "neverc:")
    return "; ".join(REPORT.findall(result.stderr)), (
        result.returncode,
        result.stdout,
        messages,
        files,
    )


def rebuild(work, *arguments, oracle=None, **options):
    """Checks an incremental build against Clang's or the oracle's, and returns its report."""
    report, actual = outcome_of(work, work.neverc, *OPTIONS, *arguments, **options)
    assert actual == outcome_of(work, oracle or work.clang, *arguments, **options)[1], report
    return report


def entries(work):
    return sorted(path for path in (work / "store").glob("*.neverc*") if path.stem != "usage")
