"""Removing a function, judged by linkers, by readers of DWARF and by a real unwind."""

import re

import pytest

from tests.support import X86_64
from tests.support.probes import assert_refusals

# `dead` has a jump table, an exception table, a location list and an inlined call with ranges.
PROGRAM = r"""
    #include <execinfo.h>
    #include <pthread.h>
    #include <stdio.h>
    static void announce(int *value) { printf("cleaned %d ", *value); }
    void (*volatile leave)(void *) = pthread_exit;
    int dead(int x) {
      __attribute__((cleanup(announce))) int guard = x;
      switch (x) {
      case 0: leave(0); break;
      case 1: puts("one"); return 3;
      case 2: putchar(x); return 9;
      case 3: printf("%d", x); break;
      case 4: perror("four"); return x;
      }
      return x * 5;
    }
    __attribute__((noinline)) void *kept(void *argument) {
      __attribute__((cleanup(announce))) int depth = backtrace((void *[16]){0}, 16);
      leave(argument);
      return argument;
    }
    int main(void) {
      pthread_t thread;
      pthread_create(&thread, 0, kept, 0);
      pthread_join(thread, 0);
    }
"""
FLAGS = ["-O1", "-fexceptions", "-ffunction-sections"]

REMOVE = """
    with obj.edit() as b:
        b.remove_section(obj.symbol("dead").section)
"""
REMOVE_RELOCATIONS_FIRST = """
    dead = obj.symbol("dead").section
    with obj.edit() as b:
        for section in obj.sections:
            if section.name.startswith((".debug", ".eh_frame")):
                for relocation in section.relocations:
                    if relocation.symbol.section == dead:
                        b.remove_relocation(relocation)
    with obj.edit() as b:
        b.remove_section(dead)
"""


def debug_view(work, name):
    """What a debugger learns about `kept`, without the addresses."""
    symbols = work.run("llvm-nm-22", name).stdout
    address = re.search(r"(\w+) T kept", symbols)[1]
    place = work.run("llvm-symbolizer-22", f"--obj={name}", f"0x{address}").stdout
    entries = work.run("llvm-dwarfdump-22", "--name=kept", "--show-children", name)
    assert entries.stderr == ""
    assert "main.c:" in place
    return place, re.sub(r"0x\w{16}", "", entries.stdout.removeprefix(name))


@pytest.mark.parametrize(
    ("removal", "debug"),
    [
        (REMOVE, ["-gdwarf-4", "-gz", "-gdwarf-aranges"]),
        (REMOVE, ["-gdwarf-5", "-fforce-dwarf-frame"]),
        (REMOVE_RELOCATIONS_FIRST, ["-gdwarf-4"]),
    ],
    ids=["dwarf4", "dwarf5", "relocations-first"],
)
def test_the_records_of_a_function_go_with_it(work, object_pass, target, removal, debug):
    work.write("main.c", PROGRAM)
    work.neverc(target, *FLAGS, *debug, "-c", "main.c", "-o", "whole.o")
    work.neverc(target, "whole.o", "-Wl,--gc-sections", "-o", "collected")
    work.neverc(target, *FLAGS, *debug, object_pass(removal), "-c", "main.c")
    assert ".dead" in work.run("readelf", "-WS", "whole.o").stdout
    assert ".dead" not in work.run("readelf", "-WS", "main.o").stdout
    frames = work.run("llvm-dwarfdump-22", "--eh-frame", "main.o").stdout
    assert frames[frames.index(".eh_frame contents") :].count(" FDE ") == 2

    wanted = work.execute("collected"), debug_view(work, "collected")
    assert wanted[0].startswith("cleaned")
    for linker in ["lld", "bfd", "gold"] if X86_64 in target else ["lld"]:
        assert work.neverc(target, f"-fuse-ld={linker}", "main.o").stderr == ""
        assert (work.execute(), debug_view(work, "a.out")) == wanted


def test_a_function_can_lose_only_its_records(work, object_pass):
    work.write("main.c", PROGRAM)
    work.neverc(*FLAGS, "-gdwarf-4", "main.c", "-o", "whole")
    plugin = object_pass(REMOVE_RELOCATIONS_FIRST.replace("b.remove_section(dead)", "pass"))
    assert work.neverc(*FLAGS, "-gdwarf-4", plugin, "-fuse-ld=bfd", "main.c").stderr == ""
    assert debug_view(work, "a.out") == debug_view(work, "whole")


def test_the_unwind_table_survives_a_partial_link(work, object_pass):
    work.write("main.c", PROGRAM)
    work.write("first.c", "int dead(void) { return 1; }\nvoid other(void) {}\nvoid last(void) {}")
    work.neverc(*FLAGS, object_pass(REMOVE), "-c", "first.c", "main.c")
    work.neverc("-r", "first.o", "main.o", "-o", "both.o")
    assert "ZERO terminator" not in work.run("readelf", "-wf", "both.o").stdout
    work.neverc("both.o")
    assert work.execute().startswith("cleaned")


def test_tables_and_groups_forget_a_function(work, object_pass, target):
    source = """
        int dead(int x) { return x; }
        int one(int x) { return x + 1; }
        int two(int x) { return x + 2; }
        int (*taken)(int) = two;
        int main(void) {}
        __asm__(".cg_profile one, dead, 11; .cg_profile one, two, 22; .cg_profile dead, two, 33;"
                ".addrsig_sym dead;"
                ".section .text.dead_too,\\"axG\\",%progbits,dead_too,comdat; dead_too: ret;"
                ".section .data.dead_too,\\"awG\\",%progbits,dead_too,comdat; .quad 1");
    """
    plugin = object_pass(REMOVE + '        b.remove_section(obj.section(".text.dead_too"))')
    flags = [target, *FLAGS, "-fstack-size-section", "-fpatchable-function-entry=2"]
    work.write("main.c", source)
    work.neverc(*flags, plugin, "-c", "main.c")
    options = ["--cg-profile", "--addrsig", "--section-groups", "--stack-sizes", "-Sr"]
    tables = work.run("llvm-readobj-22", *options, "main.o")
    assert tables.stderr == ""
    assert "dead" not in tables.stdout
    edges = re.findall(r"From: (\w+).*\s+To: (\w+).*\s+Weight: (\d+)", tables.stdout)
    assert edges == [("one", "two", "22")]
    assert "Sym: two" in tables.stdout
    work.neverc(target, "main.o", "-Wl,--icf=safe")
    assert work.execute() == ""


def test_what_the_program_needs_cannot_be_removed(work, object_pass):
    work.write("main.c", PROGRAM)
    plugin = object_pass("""
        def remove(*names):
            with obj.edit() as b:
                for name in names:
                    b.remove_section(obj.section(name))

        personality = obj.symbol("DW.ref.__gcc_personality_v0").section.name
        note(refusal(remove, ".gcc_except_table.kept"), "the relocation at .eh_frame+")
        note(refusal(remove, personality), "the relocation at .eh_frame+")
        note(refusal(remove, ".debug_abbrev"), "the relocation at .debug_info+")
        note(refusal(remove, ".text.dead", ".text.kept"), "the relocation at .text.main+")
    """)
    assert_refusals(work.neverc(*FLAGS, "-g", plugin, "-c", "main.c"))
    work.neverc(*FLAGS, "-g", "-c", "main.c", "-o", "plain.o")
    assert work.read_bytes("main.o") == work.read_bytes("plain.o")
