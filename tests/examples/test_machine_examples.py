"""The examples of machine passes."""

import re

from tests.mir.machine import OUTPUT, PROGRAM, disassemble
from tests.support import EXAMPLES


def example(name):
    return f"-fplugin={EXAMPLES / name}.py"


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
