"""Clang's -ftrivial-auto-var-init=zero is the oracle, but for declarations that a jump skips."""

import pytest

from tests.support import EXAMPLES
from tools.debian import source_package

PLUGIN = f"-fplugin={EXAMPLES / 'zero_locals.py'}"
CLANGS = "-ftrivial-auto-var-init=zero"
levels = pytest.mark.parametrize("flags", [["-O0"], ["-O2"], ["-O1", "-g"]], ids=" ".join)

PRELUDE = r"""
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
[[gnu::noinline]] static void dirty(void) {
  char junk[4096];
  memset(junk, 0xab, sizeof junk);
  asm volatile("" :: "r"(junk) : "memory");
}
/* Prints how many bytes are set. */
[[gnu::noinline]] static void show(const volatile void *object, size_t size) {
  int set = 0;
  for (size_t i = 0; i < size; i++)
    set += ((const char *)object)[i] != 0;
  printf("%d ", set);
}
#define SHOW(x) show(&x, sizeof x)
#define SOIL(x) memset((void *)&x, 1, sizeof x)
static void f(int n);
int main(int count, char **words) { dirty(); f(count + 2); }
"""


@levels
def test_variables_of_every_type(work, flags):
    source = """
        [[gnu::noinline]] static void f(int n) {
          for (int turn = 0, bare; turn < 2; turn++) {
            int plain, set = 1, *pointer, grid[3][5], vla[n][n + turn];
            struct { char c; long l; int bits : 3; } padded;
            union { char c; long l[4]; } either;
            struct { int n, rest[]; } flexible;
            _Complex double wave;
            [[gnu::vector_size(16)]] float lanes;
            _Atomic int atomic;
            const volatile short constant;
            va_list rest;
            register int fast;
            static int kept;
            SHOW(bare), SHOW(plain), SHOW(pointer), SHOW(grid), SHOW(vla), SHOW(padded);
            SHOW(either), SHOW(flexible), SHOW(wave), SHOW(lanes), SHOW(atomic), SHOW(constant);
            SHOW(rest), printf("%d %d %d %d|", fast, ({ int inner; inner; }), set, kept++);
            SOIL(plain), SOIL(grid), SOIL(vla), SOIL(padded), SOIL(either), fast = 1;
          }
        }
    """
    work.write("in.c", PRELUDE + source)
    work.clang(CLANGS, "-w", *flags, "in.c", "-o", "expected")
    work.neverc(PLUGIN, "-w", *flags, "in.c")
    assert work.execute() == work.execute("expected") == f"{'0 ' * 15}1 0|{'0 ' * 15}1 1|"


@levels
def test_padding_that_clang_leaves_is_cleared_too(work, flags):
    source = """
        [[gnu::noinline]] static void f(int n) {
          long double wide;
          const _Complex long double wave;
          _Atomic long double atomic;
          _Bool __attribute__((ext_vector_type(20))) bits;
          register long double fast;
          SHOW(wide), SHOW(wave), SHOW(atomic), SHOW(bits), printf("%Lg", fast);
        }
    """
    assert work.compile_and_run(PRELUDE + source, PLUGIN, *flags) == "0 0 0 0 0"


@levels
def test_declarations_that_a_jump_skips(work, flags):
    source = """
        [[gnu::noinline]] static void f(int n) {
          switch (n) { long head[8]; case 2: SOIL(head); case 3: case 4: SHOW(head); }
          switch (n) { case 3:; int set; set = 1; case 4: SHOW(set); }
          goto in;
          for (long turn[4]; n < 0;) { register int fast; in: SHOW(turn), printf("%d ", fast); }
          void *to = &&computed;
          goto *to;
          { char text[9]; computed: SHOW(text); }
        again:
          if (n == 0) goto past;
          int lasting;
          lasting = 1, n = 0;
          goto again;
        past:
          SHOW(lasting);
        }
    """
    assert work.compile_and_run(PRELUDE + source, PLUGIN, "-w", *flags) == "0 1 0 0 0 1 "


def test_a_variable_can_opt_out(work):
    source = "void g(void *); void f(void) { __attribute__((uninitialized)) char b[9]; g(b); }"
    work.write("in.c", source)
    assert "memset" not in work.neverc(PLUGIN, "-S", "-emit-llvm", "-o-", "in.c").stdout


@pytest.mark.campaign
@levels
def test_lua(work, flags):
    sources = [
        path for path in (source_package("lua5.4") / "src").glob("*.c") if path.stem != "luac"
    ]
    work.clang(CLANGS, "-w", *sources, "-lm", "-o", "expected")
    work.neverc(PLUGIN, "-w", *flags, *sources, "-lm")
    script = (
        "local t = {} for i = 1, 9999 do t[i] = ('%x'):format(i * i):gsub('a', '%0%0') end "
        "table.sort(t) print(table.concat(t), pcall(error, 2^0.5), "
        "coroutine.wrap(load(string.dump(function() return utf8.char(233) end)))())"
    )
    assert work.execute("a.out", "-e", script) == work.execute("expected", "-e", script)
