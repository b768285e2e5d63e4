import re

import pytest

from tests.support import EXAMPLES

PLUGIN = f"-fplugin={EXAMPLES / 'stack_depth.py'}"

# It exits with the bytes of stack between main's frame and the leaf's array, in units of 16.
MAIN = """
    #define APART __attribute__((noinline))
    char *volatile lowest;
    int middle(int, int, int, int, int, int, int, int);
    APART static int helper(int x) { volatile char small[200]; return small[x] = 0; }
    int main(int argc, char **argv) {
      int zero = helper(argc) + middle(argc, argc, argc, argc, argc, argc, argc, argc);
      return zero + ((char *)__builtin_frame_address(0) - lowest) / 16;
    }
"""
LIBRARY = """
    #define APART __attribute__((noinline))
    extern char *volatile lowest;
    APART static int leaf(int x) {
      volatile char tiny[100];
      lowest = (char *)tiny;
      return tiny[x] = 0;
    }
    APART static int helper(int x) { volatile char big[2000]; return big[x] = leaf(x); }
    APART int middle(int a, int b, int c, int d, int e, int f, int g, int h) {
      return helper(a & b & c & d & e & f & g & h);
    }
"""


@pytest.mark.parametrize("lto", ["-flto", "-flto=thin"])
def test_the_depth_bounds_what_the_program_uses(work, lto, target):
    work.write("main.c", MAIN)
    work.write("library.c", LIBRARY)
    build = (PLUGIN, target, lto, "-O2", "main.c", "library.c", "-Wl,--thinlto-cache-dir=cache")
    report = work.neverc(*build, "--call-graph=calls.dot").stdout
    found = re.fullmatch(r" *(\d+)  main -> middle -> helper\S* -> leaf\n", report)
    assert found, report
    depth = int(found[1])
    emulator = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"] * ("aarch64" in target)
    used = work.run(*emulator, work / "a.out", status=None).returncode * 16
    assert 2100 <= used <= depth <= used + 64
    assert work.read("calls.dot").count(" -> ") == 4

    assert work.neverc(*build, f"--stack-budget={depth}").stdout == report
    assert f"needs {depth} bytes" in work.neverc_error(*build, f"--stack-budget={depth - 1}")
    assert "a.out" not in work.files()


def test_what_cannot_be_bounded_is_named(work):
    source = """
        int puts(const char *);
        int (*volatile hook)(int);
        int walk(int n) { char text[n]; return n ? walk(n - 1) + hook(n) : puts(text); }
        int main(int argc, char **argv) { return walk(argc); }
    """
    work.write("main.c", source)
    lines = [line.strip() for line in work.neverc(PLUGIN, "-flto", "main.c").stdout.splitlines()]
    assert re.fullmatch(r"\d+\+ main -> walk", lines[0])
    assert lines[1:] == [
        "puts is outside the bitcode",
        "walk calls through a pointer",
        "walk grows its frame",
        "walk is recursive",
    ]
    assert "compile with -flto" in work.neverc(PLUGIN, "main.c").stderr
