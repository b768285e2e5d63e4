"""Each snippet of the guide does what the guide says."""

from tests.docs.pages import fragments

SOURCE = """
#include "vendor/library.h"
void step(int);
void hot_loop(int n) { for (int i = 0; i < n; i++) step(i) ; }
void f(void) { printf("%d", 1L); }
"""
LIBRARY = """
int printf(const char *, ...);
void g(void) { int spare; printf("%d", 2L); }
"""


def test_the_snippets_work_together(work):
    plugin = work.plugin("\n".join(fragments("docs/guides/refactoring.md")))
    work.write("in.c", SOURCE)
    work.write("vendor/library.h", LIBRARY)
    errors = work.neverc(plugin, "-Wall", "-O2", "-c", "in.c", "--apply-fixes").stderr
    assert "in.c:3:24: warning: loop not vectorized [test.plugin]" in errors
    assert "unused variable" not in errors
    assert '"%ld"' in work.read("in.c")
    assert '"%d"' in work.read("vendor/library.h")
    work.write("own.c", "void f(void) { int spare; }")
    errors = work.neverc_error(plugin, "-Wall", "-c", "own.c")
    assert "error: unused variable 'spare'; remove it" in errors
