"""The oracle is the stack that the program really uses: it runs on a painted stack of its own."""

import math
import random
import re

import pytest

from tests.mir.machine import is_arm
from tests.support import EXAMPLES
from tests.support.csmith import CSMITH_FLAGS, random_program

PLUGIN = f"-fplugin={EXAMPLES / 'stack_depth.py'}"
ARM = "--target=aarch64-linux-gnu"

# It is built without LTO, and prints each function's name and the bytes of stack that it wrote.
METER = r"""
    #include <stdio.h>
    #include <string.h>
    #include <sys/mman.h>
    #include <sys/wait.h>
    #include <unistd.h>
    void call_on(int (*function)(int), char *top);
    #ifdef __aarch64__
    __asm__("call_on: stp x29, x30, [sp, -16]!; mov x29, sp; mov sp, x1; mov x2, x0; mov x0, 0\n"
            "blr x2; mov sp, x29; ldp x29, x30, [sp], 16; ret");
    #else
    __asm__("call_on: push %rbp; mov %rsp, %rbp; mov %rsi, %rsp; mov %rdi, %rax; xor %edi, %edi\n"
            "call *%rax; leave; ret");
    #endif
    enum { SIZE = 1 << 17 };
    static void measure(const char *name, int (*function)(int)) {
      char *stack = mmap(0, SIZE + 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
      long most = 0;
      // What realignment takes depends on where the stack starts.
      for (char *top = stack + SIZE; top > stack + SIZE - 256; top -= 16) {
        memset(stack, 0x5a, SIZE);
        // Each run is a child's, so that it finds the program's variables as they started.
        if (fork() == 0)
          call_on(function, top), _exit(0);
        int status;
        if (wait(&status) < 0 || status != 0)
          _exit(1);
        long used = top - stack - strspn(stack, "\x5a");
        most = used > most ? used : most;
      }
      printf("%s %ld\n", name, most);
    }
    #define MEASURE(name) int name(int); measure(#name, name);
    int main(void) { ENTRIES }
"""
COMMON = """
    #define APART __attribute__((noinline))
    #define USE(size) volatile char room[size]; room[x] = room[size - 1 - x] = 0
    #define USER(name, size) APART int name(int x) { USE(size); return room[x]; }
"""
SHAPES = r"""
    static USER(helper, 40)
    int same_name(int), replaced(int), aliased(int), wrapped(int);
    __attribute__((weak)) USER(replaced, 8)
    int many(long, long, long, long, long, long, long, long, long, long, long);
    struct big { char bytes[96]; };
    int by_value(struct big);
    APART static int aligned(int x) {
      _Alignas(128) USE(130);
      return helper(x) + helper(x + 1) + helper(x + 2) + helper(x + 3) + room[x];
    }

    int run_red_zone(int x) { USE(100); return room[x]; }
    int run_static(int x) { return helper(x) + same_name(x); }
    int run_weak(int x) { return replaced(x) + 1; }
    int run_alias(int x) { return aliased(x) + 1; }
    int run_wrapped(int x) { return wrapped(x) + 1; }
    int run_realigned(int x) { return aligned(x) + 1; }
    int run_pushed(int x) { return many(x, x, x, x, x, x, x, x, x, x, x) + 1; }
    int run_by_value(int x) { static struct big big; big.bytes[x] = x; return by_value(big) + 1; }
    int run_tail(int x) { { USE(300); } return same_name(x); }
    int run_large(int x) { USE(70000); return helper(x) + room[x]; }

    #ifdef __aarch64__
    #define NAKED "str x30, [sp, -16]!; sub sp, sp, 4096; bl target; add sp, sp, 4096\n" \
                  "ldr x30, [sp], 16; ret"
    #define INLINE "sub sp, sp, 512; str xzr, [sp]; cbz xzr, 1f; nop; 1: add sp, sp, 512"
    #define HARMLESS "1: add %w0, %w0, 0; cbnz %w0, 1b"
    #else
    #define NAKED "push %rbx; sub $4096, %rsp; call target; add $4096, %rsp; pop %rbx; ret"
    #define INLINE "sub $512, %rsp; pushq $0; jz 1f; nop; 1: add $520, %rsp"
    #define HARMLESS "1: add $0, %0; jnz 1b"
    #endif
    __attribute__((used)) USER(target, 200)
    __attribute__((naked)) int run_naked(int x) { __asm__(NAKED); }
    int run_assembly(int x) { __asm__(INLINE); __asm__ volatile(HARMLESS : "+r"(x)); return x; }
"""
LIBRARY = """
    static USER(helper, 2000)
    APART int same_name(int x) { return helper(x) + 1; }
    USER(replaced, 900)
    static USER(hidden, 700)
    int aliased(int) __attribute__((alias("hidden")));
    USER(wrapped, 500)
    int __real_wrapped(int);
    APART int __wrap_wrapped(int x) { USE(600); return __real_wrapped(x) + room[x]; }
    APART int many(long a, long b, long c, long d, long e, long f, long g, long h, long i, long j,
                   long k) {
      return helper(a | b | c | d | e | f | g | h | i | j | k) + 1;
    }
    // The back end adds calls of it.
    void *memcpy(void *to, const void *from, unsigned long size) {
      for (int x = 0; size--; ((volatile char *)to)[size] = ((char *)from)[size]) { USE(3000); }
      return to;
    }
    struct big { char bytes[96]; };
    APART int by_value(struct big value) { return helper(value.bytes[value.bytes[0]]) + 1; }
"""
OUTLINED = """
    volatile int table[16];
    APART int leaf(int x) { return table[x & 15] + 1; }
    #define RUN(name, n) int name(int x) { \\
      int r = leaf(leaf(leaf(leaf(leaf(1) + 1) + 2) + 3) + 4); \\
      return ((r ^ 0xf0) + 9) * (n + 2) + n; }
    RUN(run_1, 1) RUN(run_3, 3) RUN(run_5, 5) RUN(run_7, 7)
"""


def compare(work, sources, target, *flags, slack=32):
    """Checks the figure of each function run_*. Returns the report."""
    names = re.findall(r"\brun_\w+", "".join(sources))
    files = [work.write(f"{i}.c", COMMON + source) for i, source in enumerate(sources)]
    work.write("meter.c", METER.replace("ENTRIES", " ".join(f"MEASURE({n})" for n in names)))
    work.neverc(target, "-c", "meter.c")
    report = work.neverc(PLUGIN, target, *flags, *files, "meter.o").stdout
    depths = {name: int(depth) for depth, name in re.findall(r"(\d+)  (run_\w+)", report)}
    used = {name: int(size) for name, size in map(str.split, work.execute().splitlines())}
    assert depths.keys() == used.keys(), report
    for name, depth in depths.items():
        # The lowest bytes of a frame may be padding, or variables that nothing writes.
        unused = 256 if "realigned" in name else slack
        assert used[name] <= depth <= used[name] + unused, (name, report)
    return report


@pytest.mark.parametrize(
    "flags",
    [
        "-flto -O0",
        "-flto -O2",
        "-flto -Oz -Wl,--lto-partitions=2",
        "-flto=thin -O2 -fstack-clash-protection -fno-omit-frame-pointer",
    ],
)
def test_the_depth_is_what_the_program_uses(work, target, flags):
    compare(work, [SHAPES, LIBRARY], target, "-Wl,--wrap=wrapped", *flags.split())


def test_outlined_functions_have_frames(work):
    report = compare(work, [OUTLINED], ARM, "-Oz", "-flto", "--call-graph=calls.dot")
    assert "run_1 -> OUTLINED_FUNCTION_0" in report
    assert r"OUTLINED_FUNCTION_0\nframe 16," in work.read("calls.dot")


@pytest.mark.campaign
@pytest.mark.parametrize("index", range(40))
def test_no_random_program_goes_deeper(work, target, index):
    choose = random.Random(index)
    random_program(work, index, "--max-funcs", "5", "--max-block-depth", "3")
    source = """
        #define main unused
        #include "random.c"
        int run_random(int x) { func_1(); return x; }
        #define BYTES(value) for (; size--; ((volatile char *)to)[size] = value) {} return to;
        void *memset(void *to, int byte, size_t size) { BYTES(byte) }
        void *memcpy(void *to, const void *from, size_t size) { BYTES(((char *)from)[size]) }
    """
    extras = ["-fno-inline", "-fno-asynchronous-unwind-tables", "-fomit-frame-pointer", "-fPIC"]
    flags = [choose.choice(["-O0", "-O2", "-Oz", "-Oz"]), *choose.sample(extras, 2)]
    compare(work, [source], target, "-flto", *CSMITH_FLAGS, *flags, slack=math.inf)


def test_a_budget_holds_to_the_byte_also_with_a_cache(work):
    work.write("main.c", COMMON + "int deep(int); int main(int x, char **_) { return !deep(x); }")
    work.write("deep.c", COMMON + "USER(deep, 1000)")
    build = (PLUGIN, "-flto=thin", "-O2", "main.c", "deep.c", "-Wl,--thinlto-cache-dir=cache")
    report = work.neverc(*build).stdout
    depth = int(re.fullmatch(r" *(\d+)  main -> deep\n", report)[1])
    twice = ("--stack-budget=1", "--call-graph=x.dot", f"--stack-budget={depth:#x}")
    assert work.neverc(*build, *twice, "--call-graph=calls.dot").stdout == report
    assert work.read("calls.dot").count(" -> ") == 1
    assert f"needs {depth} bytes" in work.neverc_error(*build, f"--stack-budget={depth - 1}")
    assert "a.out" not in work.files()

    work.neverc(*build, f"--stack-budget=deep={depth - 1}")
    assert "'deep' needs" in work.neverc_error(*build, "--stack-budget=deep=999")
    error = work.neverc_error(*build, "--stack-budget=depe=9999")
    assert "'depe' has a stack budget, but was not measured" in error
    for wrong in ("--stack-budget=4k", "--stack-budget=deep=-1", "--stack-assume=16"):
        assert "takes NAME=BYTES" in work.neverc_error(*build, wrong)


def test_what_cannot_be_bounded_is_named_and_meets_no_budget(work):
    source = """
        int puts(const char *);
        int (*volatile hook)(int);
        int walk(int n) { char text[n]; return n ? walk(n - 1) + hook(n) : puts(text); }
        int main(int argc, char **argv) { return walk(argc) + puts(""); }
    """
    work.write("main.c", source)
    build = (PLUGIN, "-flto", "main.c")
    lines = [line.strip() for line in work.neverc(*build).stdout.splitlines()]
    assert re.fullmatch(r"\d+\+ main -> walk", lines[0])
    assert lines[1:] == [
        "puts is outside the bitcode",
        "walk calls through a pointer",
        "walk grows its frame",
        "walk is recursive",
    ]
    build += ("--stack-budget=9000", "--stack-assume=puts=8000")
    assert "may need over 9000 bytes of stack: walk calls" in work.neverc_error(*build)
    report = work.neverc(*build, "--stack-assume=walk=100").stdout
    assert re.fullmatch(r" *80\d\d  main -> puts\n", report)


@pytest.mark.parametrize(
    ("body", "flags", "doubt"),
    [
        ("static char a[9000], b[9000]; __builtin_memcpy(a, b, x); return a[x];", "", "memcpy is"),
        ("volatile __int128 wide = x; return wide / wide;", "", "__divti3 is outside"),
        ("return x;", "-fstack-protector-all", "__stack_chk_fail is outside"),
        ("extern _Thread_local int t; return t;", "-fPIC", "f calls a run-time helper"),
        ("return x;", "-pg -mfentry --target=x86_64-linux-gnu", "f calls a run-time helper"),
        ('__asm__(SUB " %0" :: "r"(1L)); return x;', "", "f has assembly"),
        ('__asm__("1: " SUB " " SIXTEEN "; " LOOP " 1b"); return x;', "", "f has assembly"),
        ('__asm__(".byte 0, 0, 0, 0"); return x;', "", "f has assembly"),
        ('while (x--) __asm__(SUB " " SIXTEEN); return x;', "", "f takes stack in a loop"),
        ("volatile __SVInt8_t v; v = v; return x;", f"{ARM} -march=armv8-a+sve", "vector length"),
    ],
)
def test_what_the_source_does_not_show_is_a_doubt(work, target, body, flags, doubt):
    words = ("sub sp, sp,", "16", "b.ne") if is_arm(target) else ("pushq", "$16", "jne")
    macros = [f'-D{n}="{word}"' for n, word in zip(("SUB", "SIXTEEN", "LOOP"), words, strict=True)]
    work.write("f.c", f"int f(int x) {{ {body} }}")
    build = (PLUGIN, target, *flags.split(), *macros, "-flto", "-shared", "-nostdlib", "f.c")
    assert doubt in work.neverc_error(*build, "--stack-budget=100000")


def test_a_call_through_the_loader_is_a_doubt(work):
    work.write("f.c", "int g(void) { return 0; } int f(void) { return g() + 1; }")
    build = (PLUGIN, "-flto", "-fPIC", "-shared", "f.c", "--stack-budget=100")
    assert "g is exported" in work.neverc_error(*build)
    assert "  f -> g" in work.neverc(*build, "-fvisibility=protected").stdout


def test_what_was_not_measured_meets_no_budget(work):
    work.write("main.c", "int f(void); int main(void) { return f(); }")
    work.write("f.c", "int f(void) { return 0; }")
    budget = "--stack-budget=9999"
    work.neverc(PLUGIN, budget, "-c", "main.c")
    assert "warning: there is no bitcode" in work.neverc(PLUGIN, "main.o", "f.c").stderr
    assert "compile with -flto" in work.neverc_error(PLUGIN, budget, "main.o", "f.c")
    assert "a.out" not in work.files()
    mixed = (PLUGIN, "-flto", "f.c")
    assert "'main.o' is not bitcode" in work.neverc_error(*mixed, budget, "main.o")
    work.neverc(*mixed, "--stack-budget=f=100", "main.o")
    work.run("ar", "rc", "libmain.a", "main.o")
    assert "'main' has a stack budget" in work.neverc_error(*mixed, budget, "libmain.a")
