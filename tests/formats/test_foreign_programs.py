"""Programs that plugins have changed, run under Node and Wine."""

import pytest

from tests.support.csmith import CSMITH_FLAGS, random_program
from tests.support.ollvm import PROTECT

LEVELS = ("-O0",), ("-O2",), ("-Os", "-g"), ("-O2", "-flto"), ("-O1", "-flto=thin")


@pytest.mark.parametrize(
    "index", [0, *(pytest.param(each, marks=pytest.mark.campaign) for each in range(1, 300))]
)
def test_random_programs_survive_ollvm(work, system, index):
    flags, run = system
    random_program(work, index)
    build = *flags, "random.c", *CSMITH_FLAGS, "-o", "random.exe"
    # `long` is narrower than on the host, so the host's result does not hold.
    work.clang(*build, "-fuse-ld=lld")
    expected = run(work, "random.exe")
    assert "checksum" in expected
    work.neverc(*build, *LEVELS[index % len(LEVELS)], *PROTECT, f"--ollvm-seed={index}")
    assert run(work, "random.exe") == expected


HOOKS = """
#include <stdarg.h>
#include <stdio.h>
void narrow(signed char a, unsigned short b, _Bool c) { printf("%d %d %d\\n", a, b, c); }
void mixed(int a, double b, long long c, float d, int e, double f) {
  printf("%d %.1f %lld %.1f %d %.1f\\n", a, b, c, d, e, f);
}
void variadic(const char *format, ...) {
  va_list rest;
  va_start(rest, format);
  vprintf(format, rest);
}
"""
CALL_HOOKS = """
def call_hooks(self, frame, module):
    if (main := module.function("run")).is_declaration:
        return
    with module.edit() as b:
        narrow = b.declare_c("void narrow(signed char, unsigned short, _Bool)")
        mixed = b.declare_c("void mixed(int, double, long long, float, int, double)")
        variadic = b.declare_c("void variadic(const char *, ...)")
        b.position_at_start(main.blocks[0])
        b.call(narrow, -3, 65535, 1)
        b.call(mixed, 1, 2.5, 1 << 40, 4.5, 5, 6.5)
        b.call(variadic, b.string("%d %.1f\\n"), 7, 8.5)
"""


def test_new_calls_pass_their_arguments_as_c_does(work, system):
    flags, run = system
    plugin = work.plugin("ctx.module_pass(phases.IR_PASS_POST_OPT, fn=self.call_hooks)", CALL_HOOKS)
    work.write("run.c", "void run(void) {}\n")
    work.write("main.c", HOOKS + "void run(void);\nint main(void) { run(); }\n")
    work.neverc(*flags, "-O2", "run.c", "main.c", plugin, "-o", "app.exe")
    assert run(work, "app.exe") == "-3 65535 1\n1 2.5 1099511627776 4.5 5 6.5\n7 8.5\n"
