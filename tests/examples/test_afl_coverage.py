"""The AFL++ example, judged by Debian's afl-showmap and afl-fuzz."""

import re
import signal

import pytest

from neverc_plugin.testing import plugin_fixture
from tests.support import EXAMPLES

cc = plugin_fixture(EXAMPLES / "afl_coverage.py")

# With these, afl-fuzz needs no change to the system's settings.
ENVIRONMENT = dict.fromkeys(
    (
        "AFL_BENCH_UNTIL_CRASH",
        "AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES",
        "AFL_NO_AFFINITY",
        "AFL_NO_UI",
        "AFL_SKIP_CPUFREQ",
    ),
    1,
)
MAIN = """
    #include <unistd.h>
    void parse(const char *data, long size);
    __AFL_FUZZ_INIT();
    int main(void) {
      static char data[64];
      __AFL_INIT();
      while (__AFL_LOOP(10000)) {
        __builtin_memset(data, 0, sizeof data);
        unsigned size = __AFL_FUZZ_TESTCASE_LEN;
        __builtin_memcpy(data, __AFL_FUZZ_TESTCASE_BUF, size < 63 ? size : 63);
        parse(data, size);
      }
    }
"""
KEYWORDS = """
    #include <string.h>
    void parse(const char *data, long size) {
      if (memcmp(data, "RECORD", 6) == 0 && strstr(data, "overflow"))
        __builtin_trap();
    }
"""
# No constant in the code gives these values away.
COMPUTED = """
    #include <string.h>
    volatile unsigned key = 0x1badc0de;
    char word[] = "sesame!!";
    void parse(const char *data, long size) {
      unsigned field;
      memcpy(&field, data, 4);
      if (size >= 12 && field == key && strncmp(data + 4, word, 8) == 0)
        __builtin_trap();
    }
"""


def fuzz(cc, *options):
    """Returns the crashing inputs. Callers limit runs, not time, so that load changes nothing."""
    cc.write("seeds/first", "0123456789abcdef")
    command = ["afl-fuzz", "-i", "seeds", "-o", "found", "-s", 1, "-t", 5000]
    printed = cc.run(*command, *options, "--", cc / "a.out", env=ENVIRONMENT).stdout
    assert "Deferred forkserver binary detected" in printed
    crashes = list((cc / "found/default/crashes").glob("id*"))
    for crash in crashes:
        with crash.open() as data:
            cc.run(cc / "a.out", stdin=data, status=-signal.SIGILL)
    return crashes


def edges(cc, text):
    cc.run("afl-showmap", "-q", "-r", "-t", 5000, "-o", "map", "--", cc / "a.out", input=text)
    return {int(edge): int(hits) for edge, hits in re.findall(r"(\d+):(\d+)", cc.read("map"))}


def test_the_dictionary_finds_keywords(cc):
    cc.write("main.c", MAIN)
    cc.write("parse.c", KEYWORDS)
    cc.neverc("-O2", "-flto", "main.c", "parse.c", "-Wl,--gc-sections")
    assert fuzz(cc, "-E", 200000)


def test_comparison_logging_finds_computed_values(cc):
    # afl-fuzz would leave a persistent logging process behind.
    cc.write("main.c", MAIN.replace("while (__AFL_LOOP(10000))", ""))
    cc.write("parse.c", COMPUTED)
    twice = ["--afl-cmplog", "--afl-runtime=/usr/lib/afl/afl-compiler-rt.o"] * 2
    cc.neverc("-O2", "main.c", "parse.c", *twice)
    assert fuzz(cc, "-E", 5000, "-c", 0)


@pytest.mark.parametrize("flags", ["-O0", "-O2 -flto", "-O2 -flto=thin"])
def test_no_two_edges_share_an_entry(cc, flags):
    """Among 900 random entries of AFL++'s usual 65,536, some would collide."""
    count = 300
    for unit in "abc":
        body = "__attribute__((noinline)) static void f#(void) { v = #; }\n"
        functions = "".join(body.replace("#", str(n)) for n in range(count))
        calls = "".join(f"f{n}();" for n in range(count))
        cc.write(f"{unit}.c", f"static volatile int v;\n{functions}void {unit}(void) {{{calls}}}")
    cc.write("main.c", "void a(void), b(void), c(void); int main(void) { a(); b(); c(); }")
    cc.neverc(*flags.split(), "-shared", "-fPIC", "c.c", "-o", "c.so")
    cc.neverc(*flags.split(), "main.c", "a.c", "b.c", cc / "c.so")
    hits = edges(cc, "")
    assert list(hits.values()) == [1] * (3 * count + 4)


@pytest.mark.parametrize("flags", ["-O0 -fsanitize=address", "-O2"])
def test_each_way_through_a_branch_shows(cc, flags):
    cc.write(
        "main.c",
        """
        #include <stdio.h>
        volatile int v;
        __attribute__((target_clones("avx2", "default"))) int next(void) { return getchar(); }
        int main(void) {
          if (next() == 'a')
            v++;
          v = next() == 'b' ? 17 : 5;
          for (int n = next() == 'c' ? 256 : 0; n--;)
            v++;
        }
        """,
    )
    cc.neverc(*flags.split(), "-fno-unroll-loops", "main.c")
    seen = [set(edges(cc, text)) for text in ("ab-", "-b-", "a--", "abc")]
    assert all(each - seen[0] for each in seen[1:])


def test_a_missing_runtime_is_named(cc):
    cc.write("main.c", "int main(void) {}")
    assert "install afl++" in cc.neverc_error("main.c", "--afl-runtime=absent.o")
