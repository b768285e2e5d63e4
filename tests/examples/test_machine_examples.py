"""The examples of machine passes."""

import re

import pytest

from tests.mir.machine import OUTPUT, PROGRAM, disassemble, is_arm
from tests.support import EXAMPLES


def example(name):
    return f"-fplugin={EXAMPLES / name}.py"


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_a_program_patches_its_own_entries(work, target, level):
    source = """
        #include <stdint.h>
        #include <stdio.h>
        #include <string.h>
        #include <sys/mman.h>
        extern char *__start_patch_sites[], *__stop_patch_sites[];
        int version(void) { return 1; }
        int (*volatile call)(void) = version;
        #ifdef __aarch64__
        static const uint32_t return_7[] = {0x528000e0, 0xd65f03c0};
        #else
        static const uint8_t return_7[] = {0xb8, 7, 0, 0, 0, 0xc3};
        #endif
        int main(void) {
          char *site = __start_patch_sites[0];
          printf("%td ", __stop_patch_sites - __start_patch_sites);
          printf("%d %d", site == (char *)version, call());
          mprotect((void *)((uintptr_t)site & -4096), 4096, PROT_READ | PROT_WRITE | PROT_EXEC);
          memcpy(site, return_7, sizeof return_7);
          __builtin___clear_cache(site, site + sizeof return_7);
          printf(" %d\\n", call());
        }
    """
    flags = (target, level, example("patchable_entries"), "--patch-bytes=12")
    assert work.compile_and_run(source, *flags) == "2 1 1 7\n"
    count = 3 if is_arm(target) else 12
    code = disassemble(work, "version")
    assert code[:count] == ["nop"] * count
    assert code[count] != "nop"


def test_no_secret_stays_in_a_scratch_register(work, target):
    source = """
        #include <stdio.h>
        __attribute__((noinline)) long check(long guess, long secret) { return guess == secret; }
        // Returns what is left in the register of the second argument.
        long leak(long guess, long secret);
        #ifdef __aarch64__
        __asm__("leak: str x30, [sp, -16]!; bl check; mov x0, x1; ldr x30, [sp], 16; ret");
        #else
        __asm__("leak: push %rax; call check; pop %rax; mov %rsi, %rax; ret");
        #endif
        __attribute__((noinline)) int show(long a, long b) { return printf("%ld %ld\\n", a, b); }
        int main(int count, char **arguments) { show(check(count, 1), leak(1, 1234)); }
    """
    assert work.compile_and_run(source, target, "-O2") == "1 1234\n"
    assert work.compile_and_run(source, target, "-O2", example("clear_scratch")) == "1 0\n"
    assert work.compile_and_run(PROGRAM, target, example("clear_scratch")) == OUTPUT


def test_the_report_agrees_with_other_tools(work, target):
    work.write("main.c", PROGRAM + "void grow(int n) { char text[n]; puts(text); }")
    flags = (target, "-O2", "-c", "-fstack-usage", "-fno-align-functions", "-falign-loops=1")
    lines = work.neverc(*flags, "main.c", example("machine_report")).stdout.splitlines()
    assert lines[0].split() == [
        "stack",
        "calls",
        "branches",
        "stores",
        "loads",
        "other",
        "function",
    ]
    rows = {line.split()[-1]: line.split()[:-1] for line in lines[1:]}
    usage = re.findall(r":(\w+)\t(\d+)\t(\w+)", work.read("main.su"))
    assert {name: row[0] for name, row in rows.items()} == {
        name: size + "+" * (kind == "dynamic") for name, size, kind in usage
    }
    assert rows["main"][1] == "5"
    assert sum(map(int, rows["grow"][1:])) == len(disassemble(work, "grow", "main.o"))


def test_a_custom_register_convention(work, target):
    source = """
        #include <stdio.h>
        static __attribute__((noinline))
        double scale(long a, double b, int c) { return (a - c) * b; }
        static int twice(int a) { return 2 * a; }
        int (*volatile pointer)(int) = twice;
        int main(int count, char **_) { printf("%g\\n", scale(pointer(5), count / 2.0, count)); }
    """
    work.write("main.c", source)
    result = work.neverc(target, "-O2", "main.c", example("register_convention"))
    assert re.search(
        r"main.c:4:\d+: remark: .*'twice' is called: its address is taken", result.stderr
    )
    assert work.execute() == "4.5\n"
    code = " ".join(disassemble(work, "scale"))
    assert all(name in code for name in (("x12", "w13") if is_arm(target) else ("%r10", "cltq")))
