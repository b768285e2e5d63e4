"""Clang's own `_Defer` is the oracle."""

import random

import pytest

from tests.examples.random_jumps import PRELUDE, Function, program
from tests.support import EXAMPLES

PLUGIN = f"-fplugin={EXAMPLES / 'defer.py'}"
# Otherwise Clang lets a deferred statement change a struct that has been returned.
CLANGS = ("-fdefer-ts", "-fno-elide-constructors", "-Ddefer=_Defer")
LEVELS = [["-O0"], ["-O2"], ["-O1", "-g"]]


def output_as_clangs(work, source, *flags):
    work.write("in.c", source)
    work.clang(*CLANGS, "-std=gnu2y", "-w", "in.c", "-o", "expected")
    work.neverc(PLUGIN, "-std=gnu2y", "-fverify-intermediate-code", *flags, "in.c")
    output = work.execute()
    assert output == work.execute("expected")
    return output


@pytest.mark.parametrize("flags", LEVELS, ids=" ".join)
def test_every_way_out(work, flags):
    source = """
        struct big { int a[40], bits : 4; };
        static struct big make(void) { struct big b = {{1}}; defer b.a[0] = 2; return b; }
        static int bits(void) { struct big b = {.bits = 3}; defer b.bits = 0; return b.bits; }
        static int *none(void) { defer say(4); return 0; }
        static void tell(int n) { say(n); }
        static void forward(void) { defer say(6); return tell(5); }
        int main(void) {
          say(make().a[0]), say(bits()), none(), forward();
          defer say(99);
          int n = 7;
          { defer say(n); int n = 0; if (!n) goto on; say(n); }
        on:
          outer: for (int i = 8; i < 12; i += 2) {
            defer say(i + 1);
            while (1) { defer say(i); if (i == 8) continue outer; break outer; }
          }
          if (n) defer say(12); else say(0);
          defer defer say(98);
          say(({ defer n = 14; n + 6; }));
          say(n);
        }
    """
    output = output_as_clangs(work, PRELUDE + source, *flags, "-w")
    assert output.split() == ["1", *map(str, range(3, 15)), "98", "99"]


def test_it_adds_no_warning(work):
    source = """
        #include <stdlib.h>
        int use(char *);
        int f(void) { char *p; p = malloc(4); defer free(p); if (!p) return 0; return use(p); }
    """
    work.write("in.c", source)
    work.neverc(PLUGIN, "-std=c23", "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-c", "in.c")


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("defer return;", "into or out of"),
        ("for (;;) { defer break; }", "into or out of"),
        ("for (;;) { defer { continue; } }", "into or out of"),
        ("l: defer goto l;", "into or out of"),
        ("defer { l:; } goto l;", "into or out of"),
        ("switch (n) { defer { case 1:; } }", "into or out of"),
        ("goto l; defer n++; l:;", "past a 'defer'"),
        ("{ defer n++; l:; } goto l;", "past a 'defer'"),
        ("switch (n) { case 0: defer n++; case 1:; }", "past a 'defer'"),
    ],
)
def test_jumps_that_are_errors(work, body, message):
    work.write("in.c", f"void f(int n) {{ {body} }}")
    work.clang(*CLANGS, "-c", "in.c", status=1)
    assert message in work.neverc(PLUGIN, "-c", "in.c", status=1).stderr


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("void *p = &&l; { defer n++; goto *p; } l:;", "a computed jump"),
        ('{ defer n++; asm goto("" :::: l); } l:;', "a computed jump"),
        ("defer n++; [[gnu::cleanup(release)]] int c;", "an exception would skip this cleanup"),
    ],
)
def test_ways_out_that_cannot_be_edited(work, body, message):
    work.write("in.c", f"{PRELUDE} void f(int n) {{ {body} }}")
    assert message in work.neverc(PLUGIN, "-fexceptions", "-c", "in.c", status=1).stderr


def test_preprocessed_text_needs_the_plugin(work):
    work.write("in.c", PRELUDE + "int main(void) { defer say(2); say(sizeof({ defer; 'a'; })); }")
    work.neverc(PLUGIN, "-E", "in.c", "-o", "in.i")
    assert "defer needs its plugin" in work.clang("in.i", status=1).stderr
    work.neverc(PLUGIN, "in.i")
    assert work.execute() == "4 2 "


@pytest.mark.parametrize("order", [1, -1])
def test_with_zeroed_locals(work, order):
    source = """
        int main(void) {
          goto in;
          int skipped;
        in:
          defer { int last; say(last + 5); }
          for ([[gnu::cleanup(release)]] int i, j; i < 2; i++) { defer say(j++); }
          say(skipped + 3);
          for ([[gnu::cleanup(release)]] int i = 4;;) break;
        }
    """
    plugins = [PLUGIN, f"-fplugin={EXAMPLES / 'zero_locals.py'}"][::order]
    assert work.compile_and_run(PRELUDE + source, *plugins, "-w") == "0 1 2 2 3 4 5 "


def seeds(quick, count):
    slow = (pytest.param(seed, marks=pytest.mark.campaign) for seed in range(quick, count))
    return pytest.mark.parametrize("seed", [*range(quick), *slow])


@seeds(3, 60)
def test_random_programs(work, seed):
    output = output_as_clangs(work, program(random.Random(seed), 10), "-w", *LEVELS[seed % 3])
    assert output.count("=") == 80


@seeds(1, 5)
def test_random_functions_are_refused_as_by_clang(work, seed):
    chance = random.Random(seed)
    refused = []
    for _ in range(12):
        work.write("in.c", PRELUDE + Function(chance, "f", wild=True).text)
        expected = work.clang(*CLANGS, "-fsyntax-only", "in.c", status=None).returncode
        work.neverc(PLUGIN, "-fsyntax-only", "in.c", status=expected)
        refused.append(expected)
    assert 0 < sum(refused) < len(refused)
