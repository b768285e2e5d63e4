"""Relocations that reach their target through a section's symbol, judged by running the program."""

import re

import pytest

from tests.support import X86_64
from tests.support.probes import assert_refusals, notes

# The stores put immediates of one, two and four bytes between a relocation and its origin.
PROGRAM = r"""
    #include <stdio.h>
    #define APART __attribute__((section(".text.apart"), noinline))
    struct cell { char small; short middle; int large[3]; };
    static volatile struct cell before = {1}, old_cell = {2}, after = {3};
    volatile struct cell new_cell = {4};
    APART static int first(void) { return before.small; }
    APART static int old_function(void) { return after.small; }
    int new_function(void) { return 20; }
    int (*volatile hooks[])(void) = {first, old_function};
    volatile int *volatile inner = &old_cell.large[1];
    int main(void) {
      before.large[2] = 5, after.small = 6;
      old_cell.small = 7, old_cell.middle = 800, old_cell.large[0] = 90000, *inner = 10;
      old_cell.large[2] = 11;
      int (*volatile local)(void) = old_function;
      printf("%d %d %d %d|", hooks[0](), hooks[1](), old_function(), local());
      printf("%d %d %d|", before.large[2], after.small, old_cell.small);
      printf("%d %d %d", new_cell.middle, new_cell.large[0], new_cell.large[1] + new_cell.large[2]);
    }
"""

REPLACE = """
    with obj.edit() as b:
        for relocation in [r for s in obj.sections if s.name != ".eh_frame" for r in s.relocations]:
            if relocation.target and relocation.target.name.startswith("old_"):
                b.retarget(relocation, obj.symbol("new_" + relocation.target.name[4:]))
"""


@pytest.mark.parametrize("flags", [["-O0"], ["-O1", "-fno-pic", "-no-pie"]], ids=["pie", "fixed"])
def test_a_new_target_takes_the_place_of_a_static_one(work, object_pass, target, flags):
    output = work.compile_and_run(PROGRAM, target, *flags, object_pass(REPLACE))
    assert output == "1 20 20 20|5 6 7|800 90000 21"


def test_addends_that_are_kept_in_the_bytes(work, object_pass):
    source = """
        .section .text.apart,"ax"
        first: nop; ret
        old_function: nop; nop; ret
        .globl new_function, _start
        new_function: ret
        .text
        _start: call {0}_function; movl ${0}_function+1, %eax; leal {0}_function@GOTOFF(%ebx), %eax
        .data
        .long first, {0}_function + 2
    """
    flags = ["--target=i386-linux-gnu", "-nostdlib", "-static", "in.s"]
    work.write("in.s", source.format("old"))
    work.neverc(*flags, object_pass(REPLACE), "-o", "edited")
    work.write("in.s", source.format("new"))
    work.clang(*flags, "-fuse-ld=lld", "-o", "wanted")

    def contents(name):
        dump = work.run("llvm-objdump-22", "-s", "-j.text", "-j.data", name).stdout
        return dump[dump.index("Contents") :]

    assert contents("edited") == contents("wanted")


def test_merged_strings(work, object_pass, target):
    source = """
        #include <stdio.h>
        const char *volatile words[] = {"zero", "one", "two"};
        const char other[] = "other", last[] = "last";
        const char *volatile tail = other + 2;
        int main(void) { printf("%s %s %s %s", words[0], words[2], tail, last); }
    """
    plugin = object_pass("""
        zero, _, two, tail = obj.section(".data").relocations
        strings = zero.symbol
        note(two.symbol == strings, two.target)
        with obj.edit() as b:
            b.retarget(two, obj.symbol("other"))
            for relocation in [tail, *obj.section(".text").relocations]:
                if relocation == tail or relocation.symbol.name == "last":
                    b.retarget(relocation, strings)
    """)
    work.write("main.c", source)
    assert notes(work.neverc(target, plugin, "-O1", "main.c")) == [(True, None)]
    assert work.execute() == "zero other ro zero"


@pytest.mark.parametrize("origin", [".", "table"])
def test_tables_of_distances(work, object_pass, target, origin):
    source = f"""
        .section .items,"a"
        first: .fill 16
        old_item: .fill 16
        .globl new_item
        new_item: .fill 16
        .data
        table: .long first - {origin}
        .long old_item - {origin}
    """
    work.write("in.s", source)
    work.neverc(target, object_pass(REPLACE), "-c", "in.s")
    listing = work.run("readelf", "-Wr", "in.o").stdout
    assert re.findall(r"new_item \+ (\d+)", listing) == ["0" if origin == "." else "4"]


def test_an_unnamed_target_needs_a_label(work, object_pass):
    work.write("in.s", '.section .items,"a"\n.fill 8\n.Litem: .fill 8\n.data\n.quad .Litem + 3\n')
    plugin = object_pass("""
        items, (relocation,) = obj.section(".items"), obj.section(".data").relocations
        abandoned = obj.edit()
        abandoned.add_symbol("mistake", items, 10, binding="local")
        note(relocation.target.name, "mistake")
        abandoned.rollback()
        with obj.edit() as b:
            new = b.add_symbol("new")
            note(refusal(b.retarget, relocation, new), ".items+11, and no symbol tells where")
            b.add_symbol("item", items, 8, binding="local")
            b.retarget(relocation, new)
        note(f"[{relocation.addend}]", "[3]")
    """)
    assert_refusals(work.neverc(f"--target={X86_64}", plugin, "-c", "in.s"))
