"""Each example on each target does its job, or refuses where the gallery says that it does."""

import re
import subprocess
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cache

import pytest

from tests.support import EXAMPLES, ROOT, foreign
from tests.support.targets import ELF_TARGETS, ElfTarget

PRINTF = "int printf(const char *, ...);\n"
# Where nothing can run, this stands in for the C library, so that the program links.
NO_LIBRARY = """
    int main(void);
    NO_HOOKS int start(void) { return main(); }
    NO_HOOKS int printf(const char *format, ...) { return *(volatile char *)format; }
    NO_HOOKS int dprintf(int file, const char *format, ...) { return file; }
    NO_HOOKS int _write(int file, const void *text, unsigned size) { return size; }
    NO_HOOKS long write(int file, const void *text, __SIZE_TYPE__ size) { return size; }
    NO_HOOKS __SIZE_TYPE__ strlen(const char *text) { return *(volatile char *)text; }
    NO_HOOKS void abort(void) { for (;;); }
    int _tls_index;
    #ifdef __APPLE__
    NO_HOOKS void _tlv_bootstrap(void) {}
    #endif
"""


@dataclass
class Target:
    column: str  # Of the gallery's table.
    compile: tuple
    runner: str = ""
    link: tuple = ()
    start: str = ""


def unrunnable(column, triple):
    target, *link = foreign.bare_link(triple)
    return Target(column, (target,), "", tuple(link), NO_LIBRARY)


CORTEX_M3 = ElfTarget(
    "cortex-m3", "arm", "--target=thumbv7m-none-eabi", "arm-none-eabi", "thumb/v7-m/nofp"
)
TARGETS = {
    **{each.name: each for each in (*ELF_TARGETS, CORTEX_M3)},
    "mingw": Target("Windows", foreign.MINGW, "wine"),
    "msvc-aarch64": unrunnable("Windows", "aarch64-pc-windows-msvc"),
    "macos": unrunnable("Apple", "arm64-apple-macos13"),
    "wasi": Target("WebAssembly", foreign.WASI, "node"),
}


class RefusedError(Exception):
    pass


@dataclass
class Trial:
    """One example on one target."""

    work: object
    target: Target
    plugin: str
    wine: object
    messages: str = field(init=False)

    def neverc(self, *options):
        result = self.work.neverc(self.plugin, *self.target.compile, *options, status=None)
        self.messages = result.stdout + result.stderr
        assert result.returncode in (0, 1), self.messages
        assert "Traceback" not in result.stderr, self.messages
        if result.returncode:
            raise RefusedError(result.stderr)
        return self.messages

    def compile(self, source, *options):
        self.work.write("main.c", source)
        return self.neverc("-c", "main.c", "-o", "main.o", *options)

    def link(self, source, *options, output="program.exe"):
        self.work.write("main.c", source)
        start = self.target.start.replace("NO_HOOKS", "[[gnu::no_instrument_function]]")
        self.work.write("start.c", start)
        return self.neverc("-w", "main.c", "start.c", *self.target.link, *options, "-o", output)

    def run(self):
        """All that the program prints, or None if it cannot run here."""
        runner = self.target.runner
        merged = {"status": None, "stderr": subprocess.STDOUT}
        if runner == "wine":
            return self.wine()(self.work, "program.exe", **merged)
        if runner == "node":
            return foreign.run_wasi(self.work, "program.exe", **merged)
        return self.work.execute("program.exe", **merged) if runner else None

    def prints(self, expected, source, *options):
        self.link(source, *options)
        assert self.run() in (expected, None)

    def text(self, source, *options):
        self.compile(source, "-S", *options)
        return self.work.read("main.o")


PROGRAM = f"""{PRINTF}
    volatile int first = 12, second = 8;
    static __attribute__((noinline)) int gcd(int a, int b) {{
      if (a % b == 0)
        return b;
      return gcd(b, a % b);
    }}
    __attribute__((noinline)) long long wide(long long a, int b) {{ return a + b; }}
    int main(void) {{
      printf("%d %d\\n", gcd(first, second), (int)(wide(5LL << 32, first) >> 32));
      return 0;
    }}
"""
OUTPUT = "4 5\n"
LEVELS = ("-O0", "-O2")
CHECKS = {}


def example(check):
    CHECKS[check.__name__] = check
    return check


@example
def afl_coverage(trial):
    if "x86_64-linux" in trial.target.compile[0]:
        trial.prints(OUTPUT, PROGRAM, "--afl-cmplog")
        return
    hooks = "".join(f"void __cmplog_ins_hook{size}() {{}}" for size in (1, 2, 4, 8))
    runtime = f"""
        char map[999], *__afl_area_ptr = map, *__afl_dictionary; unsigned __afl_dictionary_len;
        void __sanitizer_cov_trace_pc_guard_init(unsigned *at, unsigned *end) {{
          for (unsigned number = 1; at < end;) *at++ = number++;
        }}
        {hooks}
    """
    trial.work.write("runtime.c", runtime)
    trial.work.neverc(*trial.target.compile, "-w", "-c", "runtime.c", "-o", "runtime.o")
    counts = "extern char map[]; int taken = 0; for (int i = 1; i < 999; i++) taken += map[i];"
    source = PROGRAM.replace("return 0;", f'{counts} printf("%d", taken > 4);')
    trial.prints(OUTPUT + "1", source, "--afl-cmplog", "--afl-runtime=runtime.o")
    with pytest.raises(RefusedError, match="with --afl-runtime="):
        trial.link(PROGRAM)


@example
def banned_api(trial):
    source = 'int sprintf(char *, const char *, ...); void f(void) { char t[9]; sprintf(t, "a"); }'
    assert "use 'snprintf'" in trial.compile(source)


@example
def checked_division(trial):
    trial.prints(OUTPUT, PROGRAM, "-O2")
    trial.link(PROGRAM.replace("second = 8", "second = 0"))
    printed = trial.run()
    assert printed is None or printed.startswith("main.c:5:13: division by zero\n")


# Calls `check` with a secret as its second argument, and returns what is left in that register.
LEAKS = """
    __attribute__((noinline, used)) long check(long guess, long secret) { return guess == secret; }
    __attribute__((naked)) long leak(long guess, long secret) { __asm__(
    #if __aarch64__
      "str x30, [sp, -16]!; bl %c0; mov x0, x1; ldr x30, [sp], 16; ret"
    #elif __arm__
      "push {r4, lr}; bl %c0; movs r0, r1; pop {r4, pc}"
    #elif __riscv
      "addi sp, sp, -16; sw ra, 0(sp); call %0; mv a0, a1; lw ra, 0(sp); addi sp, sp, 16; ret"
    #elif __i386__
      "mov 8(%%esp), %%ecx; push %%ecx; push %%ecx; push %%ecx; call %P0; add $12, %%esp;"
      "mov %%ecx, %%eax; ret"
    #elif _WIN32
      "sub $40, %%rsp; call %P0; add $40, %%rsp; mov %%rdx, %%rax; ret"
    #else
      "push %%rax; call %P0; pop %%rax; mov %%rsi, %%rax; ret"
    #endif
      :: "i"(check)); }
    int main(void) { printf("%ld\\n", leak(1, 1234)); return 0; }
"""


@example
def clear_scratch(trial):
    for level in LEVELS:
        trial.prints(OUTPUT, PROGRAM, level)
    if trial.target.runner:
        trial.prints("0\n", PRINTF + LEAKS, "-O2", "-fno-pic", *STATIC.get(trial.target.column, ()))


STATIC = {"Linux": ("-no-pie",)}


@example
def compile_cache(trial):
    options = ("--cache-dir=cache", "--cache-report")
    assert "cache miss" in trial.compile(PROGRAM, *options)
    compiled = trial.work.read_bytes("main.o")
    assert "cache hit" in trial.neverc("-c", "main.c", "-o", "main.o", *options)
    assert trial.work.read_bytes("main.o") == compiled


@example
def crc_directive(trial):
    trial.compile('__asm__(".data\\n.crc32_table 0xEDB88320\\n.text");')
    assert bytes.fromhex("96300777 2c610eee") in trial.work.read_bytes("main.o")


@example
def ctypes_bindings(trial):
    source = """
        struct mixed { char c; long l; void *p; long long wide; };
        enum { SIZE = sizeof(struct mixed), WIDE = __builtin_offsetof(struct mixed, wide) };
    """
    trial.compile(source, "--bindings=made.py")
    differences = "ctypes.sizeof(struct_mixed) - SIZE, struct_mixed.wide.offset - WIDE"
    check = f"from made import *; print({differences})"
    result = trial.work.run("python3", "-c", f"import ctypes; {check}", status=None)
    assert result.stdout == "0 0\n" or "ImportError" in result.stderr, result.stderr


@example
def defer(trial):
    source = 'int main(void) { defer printf("%d", 2); printf("%d", 1); return 0; }'
    trial.prints("12", PRINTF + source)


@example
def derive(trial):
    source = """
        enum [[derive(to_string)]] color { RED, GREEN };
        int main(void) { printf("%s", color_to_string(GREEN)); return 0; }
    """
    trial.prints("GREEN", PRINTF + source)


@example
def edge_coverage(trial):
    for runs, level in enumerate(LEVELS, 1):
        trial.prints(OUTPUT, PROGRAM, "-g", level)
        report = trial.work.read("coverage.txt")
        assert f"main.c:5: {2 * runs} (branches {runs} {runs})\n" in report
        assert f"main.c:11: {runs}\n" in report


@example
def hash_macro(trial):
    trial.compile('_Static_assert(HASH("hello") == 0x4f9f2cab, "");')


@example
def include_graph(trial):
    trial.work.write("own.h", "int own;")
    trial.compile('#include "own.h"')
    assert "own.h" in trial.work.read("includes.dot")


@example
def inline_advisor(trial):
    source = "static int one(void) { return 1; } int two(void) { return one() + 1; }"
    assert "one not inlined" in trial.compile(
        source, "-O2", "--inline-never=one", "--inline-report"
    )


@example
def intel_hex(trial):
    options = ("-static",) if trial.target.column == "Linux" else ()
    trial.link(PROGRAM, *options, output="program.hex")
    trial.link(PROGRAM, *options)
    trial.work.run("objcopy", "-I", "ihex", "-O", "binary", "program.hex", "ours.bin")
    trial.work.run("llvm-objcopy-22", "-O", "binary", "program.exe", "theirs.bin")
    assert trial.work.read_bytes("ours.bin") == trial.work.read_bytes("theirs.bin")


@example
def ir_graphs(trial):
    trial.compile(PROGRAM)
    assert "gcd" in trial.work.read("main.flow.dot")


@example
def keywords(trial):
    source = 'int main(void) { repeat (2) unless (among(1, 2, 3)) printf("%d", 7); return 0; }'
    trial.prints("77", PRINTF + source)


@example
def machine_report(trial):
    report = trial.compile(PROGRAM, "-fstack-usage", "-Wno-unused-command-line-argument")
    rows = [line.split() for line in report.splitlines()[1:]]
    usage = re.findall(r":(\w+)\t(\d+)\t", trial.work.read("main.su"))
    assert {row[-1]: row[0] for row in rows} == dict(usage)
    calls = 4 if trial.target.runner == "wine" else 3  # MinGW's `main` calls `__main`.
    assert max(int(row[1]) for row in rows if row[-1].endswith("main")) == calls


@example
def naming_rule(trial):
    assert "+int show_item;" in trial.compile("int showItem;\n", "--diff-fixes")


@example
def negate(trial):
    assert "sub i64 0," in trial.text(PROGRAM, "-emit-llvm")
    trial.prints(OUTPUT, PROGRAM)


CHECKS["negate_raw"] = CHECKS["negate.c"] = negate


@example
def ollvm_plugin(trial):
    for level in LEVELS:
        options = ("--ollvm-sub", "--ollvm-bcf", "--ollvm-fla", "--ollvm-report")
        trial.prints(OUTPUT, PROGRAM, level, *options)
        assert "protected 'gcd'" in trial.messages


@example
def order_functions(trial):
    trial.work.write("profile.txt", "9 main\n5 wide\n1 gcd\n")
    trial.prints(OUTPUT, PROGRAM, "--order-profile=profile.txt")
    names = trial.work.run("llvm-nm-22", "-nj", "program.exe").stdout
    assert re.findall(r"(?m)^_?(main|wide|gcd)$", names) == ["main", "wide", "gcd"]


LISTS_SITES = """
    #ifdef _WIN32
    [[gnu::section("patch$a")]] char *first[1];
    [[gnu::section("patch$z")]] char *end[1];
    #define first (first + 1)
    #elif __APPLE__
    extern char *first[] __asm__("section$start$__DATA$patch_sites");
    extern char *end[] __asm__("section$end$__DATA$patch_sites");
    #else
    extern char *first[] __asm__("__start_patch_sites"), *end[] __asm__("__stop_patch_sites");
    #endif
    int one(void) { return 1; }
    int main(void) {
      __UINTPTR_TYPE__ code = (__UINTPTR_TYPE__)one & ~1;
      printf("%d %d %d", (int)(end - first), first[0] == (char *)code, one());
      return 0;
    }
"""


@example
def patchable_entries(trial):
    trial.prints("2 1 1", PRINTF + LISTS_SITES)
    trial.compile("int one(void) { return 1; }", "-O2", "--patch-bytes=12")
    code = trial.work.run("llvm-objdump-22", "-d", "main.o").stdout
    rows = re.findall(r"(?m)^ +([0-9a-f]+): [0-9a-f ]+\t(\S+)", code)
    assert next(int(address, 16) for address, name in rows if name not in ("nop", "mov")) >= 12
    assert rows[-1][1] != "nop"
    assert int([address for address, name in rows if name == "nop"][-1:][0], 16) < 12


@example
def provenance(trial):
    trial.prints(OUTPUT, PROGRAM, "--provenance-label=release-7")
    digests = re.findall(rb'release-7", "sha256": "(\w+)', trial.work.read_bytes("program.exe"))
    assert len(set(digests)) == 2


@example
def register_convention(trial):
    trial.compile("", "-Werror", "-Wno-unused-command-line-argument")
    for level in LEVELS:
        trial.prints(OUTPUT, PROGRAM, level)
    assert "remark" not in trial.messages
    changed = trial.text(PROGRAM, "-O2")
    assert (
        changed != trial.work.neverc(*trial.target.compile, "-O2", "-S", "main.c", "-o", "-").stdout
    )


@example
def lock_pairs(trial):
    source = """
        int pthread_mutex_lock(void *), pthread_mutex_unlock(void *), m;
        int f(int a) { pthread_mutex_lock(&m); if (a) return 1; return pthread_mutex_unlock(&m); }
    """
    assert "still held" in trial.compile(source)


@example
def unused_functions(trial):
    source = "void spare(void) {} int main(void) { return 0; }"
    assert "nothing in this build uses 'spare'" in trial.compile(source, "--whole-project")


@example
def unchecked_results(trial):
    source = "int s(void); int f(void) { s(); return s() || s() || s() || s(); }"
    assert "is dropped" in trial.compile(source, "--whole-project")


@example
def taint(trial):
    source = """
        char *getenv(const char *); int system(const char *);
        int f(void) { return system(getenv("A")); }
    """
    assert "reaches 'system'" in trial.compile(source)


@example
def resource_leaks(trial):
    source = "void *malloc(__SIZE_TYPE__); int f(void) { char *p = malloc(1); return *p = 1; }"
    assert "still held" in trial.compile(source)


@example
def self_check(trial):
    source = """
        #include "self_check.h"
        int main(void) { printf("%s %d", "motto", image_is_intact()); return 0; }
    """
    trial.prints("motto 1", PRINTF + source, "-O2")
    trial.work.write(
        "program.exe", trial.work.read_bytes("program.exe").replace(b"motto", b"lotto")
    )
    assert trial.run() in ("lotto 0", None)


@example
def size_report(trial):
    report = trial.link(f"{PROGRAM} const char big[300000] = {{1}}; char zeros[200000];")
    name = r"\[\.rdata\]" if "msvc" in trial.target.compile[0] else "_?big"  # It has no symbols.
    assert re.search(rf"300,0\d\d +\S+ +{name} ", report)
    assert 500_000 < int(report.split()[1].replace(",", "")) < 560_000


@example
def stack_depth(trial):
    source = """
        __attribute__((noinline)) int leaf(int n) { volatile char t[400]; return t[n] = n; }
        volatile int zero;
        __attribute__((noinline)) int middle(void) {
          volatile char t[300];
          return t[zero] = leaf(zero);
        }
        int main(void) { return middle() + 1; }
    """
    report = trial.link(source, "-O2", "-flto")
    (depth,) = re.findall(r"(?m)^ *(\d+)\+? +(?:\w+ -> )+middle -> leaf$", report)
    assert 700 <= int(depth) < 900


@example
def git_rules(trial):
    source = "void free(void *); void drop(char *p) { if (p) free(p); }"
    assert "[com.example.git:free]" in trial.compile(source)


@example
def struct_padding(trial):
    assert "pads 6 of its 12" in trial.compile("struct holes { char a; int b; char c; };")


@example
def trace_functions(trial):
    calls = "-> main\n  -> gcd\n    -> gcd\n    <- gcd\n  <- gcd\n  -> wide\n  <- wide\n<- main\n"
    for level in LEVELS:
        trial.link(PROGRAM, level)
        assert (trial.run() or calls).replace(OUTPUT, "") == calls


@example
def user_pointers(trial):
    assert "dereferenced" in trial.compile("int f(int __attribute__((user)) *p) { return *p; }")


@example
def zero_locals(trial):
    source = 'int main(void) { int n; printf("%d", n); return 0; }'
    trial.prints("0", PRINTF + source, "-O2")


@example
def why_here(trial):
    story = trial.link(PROGRAM, "--why=wide", "-ffunction-sections", "-Wl,--gc-sections")
    assert re.match(r"wide is defined by .*\n  kept by main\n", story)


def refusals():
    """The gallery's cells that begin with "No", as pairs of an example and a column."""
    section = (ROOT / "docs/gallery.md").read_text().partition("## Targets")[2]
    heads, _, *rows = (line.split("|")[1:-1] for line in section.splitlines() if line[:1] == "|")
    return {
        (name, head.strip())
        for names, *cells in rows
        for name in re.findall(r"`(\w+)\.py`", names)
        for head, cell in zip(heads[1:], cells, strict=True)
        if cell.strip().startswith("No")
    }


@pytest.fixture(scope="module")
def wine(tmp_path_factory):
    with ExitStack() as stack:
        yield cache(lambda: stack.enter_context(foreign.wine(tmp_path_factory.mktemp("wine"))))


def try_example(work, name, target, wine=None):
    if name.endswith(".c"):
        plugin = work.c_plugin((ROOT / "pluginsdk/examples" / name).read_text())
    else:
        plugin = f"-fplugin={next(EXAMPLES.rglob(f'{name}.py'))}"
    chosen = TARGETS[target]
    if isinstance(chosen, ElfTarget):
        column = "Bare metal" if chosen.is_bare else "Linux"
        chosen = Target(column, chosen.workspace(work.path).flags, "qemu")
    trial = Trial(work, chosen, plugin, wine)
    if (name, trial.target.column) not in refusals() and (name, target) not in EXCEPTIONS:
        CHECKS[name](trial)
        return
    with pytest.raises(RefusedError, match=r"(?m)^neverc: error: (?!linker command)"):
        CHECKS[name](trial)


# What the gallery says beside its table.
EXCEPTIONS = {("edge_coverage", "msvc-aarch64")}


def test_no_example_is_left_out():
    plugins = {path.stem for path in EXAMPLES.rglob("*.py") if "@Plugin(" in path.read_text()}
    assert plugins | {path.name for path in ROOT.glob("pluginsdk/examples/*.c")} == set(CHECKS)


@pytest.mark.parametrize(
    ("name", "target"),
    [
        *((name, "i386") for name in ("edge_coverage", "patchable_entries", "register_convention")),
        *((name, "thumb2") for name in ("clear_scratch", "trace_functions")),
        *((name, "thumb1") for name in ("clear_scratch", "checked_division", "edge_coverage")),
        ("patchable_entries", "riscv64"),
    ],
)
def test_examples_that_depend_on_the_target(work, name, target):
    try_example(work, name, target)


@pytest.mark.campaign
@pytest.mark.parametrize("name", CHECKS)
@pytest.mark.parametrize("target", TARGETS)
def test_every_example_on_every_target(work, name, target, wine):
    try_example(work, name, target, wine)
