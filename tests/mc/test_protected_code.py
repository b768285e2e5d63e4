"""Edits of the instruction stream leave the stack, and code of a fixed shape, intact."""

import pytest

from tests.mir.machine import disassemble
from tests.mir.test_machine_assumptions import ALIGNED, ARM, LEAF, X86


def inserting(work, text, condition="frame.current_symbol == 'leaf'", phase="PRE", only=None):
    return work.plugin(f"""
        @ctx.editor(phases.MC_EMISSION_{phase}_INSTRUCTION, only={only!r})
        def insert(frame):
            if {condition}:
                for piece in {text!r}.split("|"):
                    frame.insert_code(piece)
    """)


@pytest.mark.parametrize("flags", ["-O2", "-O0", "-O0 -save-temps", "-O2 -flto"])
@pytest.mark.parametrize(
    ("target", "text"),
    [
        (X86, "pushfq|incq hits(%rip)|popfq"),
        (X86, "call hook"),
        (ARM, "bl hook"),
        (ARM, "stp x16, x17, [sp, #-16]!; bl hook; ldp x16, x17, [sp], #16"),
    ],
)
def test_the_red_zone_and_the_return_address_survive(work, target, text, flags):
    plugin = inserting(work, text, only=("MOV64rm", "LDRXui"))
    assert work.compile_and_run(LEAF, target, *flags.split(), plugin) == "42 1"


@pytest.mark.parametrize("text", ["call aligned", "pushfq; call aligned; popfq"])
def test_the_stack_is_aligned_for_a_c_function(work, text):
    plugin = inserting(work, text, only="MOV64rm")
    assert work.compile_and_run(LEAF + ALIGNED, X86, "-O2", plugin) == "42 1"


def test_only_code_that_may_reach_the_red_zone_is_guarded_or_refused(work):
    work.write("main.c", LEAF)
    plugin = inserting(work, "pushq 8(%rsp); popq %r11", only="MOV64rm")
    error = work.neverc_error(X86, "-O2", "-c", "main.c", plugin)
    assert "inserted in 'leaf' would overwrite the function's data in the red zone" in error
    assert "[test.plugin]" in error
    work.neverc(X86, "-O2", "-mno-red-zone", "-c", "main.c", plugin)
    assert "red zone" in work.neverc_error(X86, "-O2", "-save-temps", "-c", "main.c", plugin)
    # A hook at the entry finds its caller's return address next to its own.
    work.neverc(X86, "-O2", "-c", "main.c", inserting(work, "call hook", only="MOV64mr"))
    assert disassemble(work, "leaf", "main.o")[0].startswith("call")


@pytest.mark.parametrize("phase", ["PRE", "POST"])
@pytest.mark.parametrize(
    ("flags", "count"),
    [
        (f"{X86} -fcf-protection", 1),
        (f"{X86} -fpatchable-function-entry=2 -fcf-protection -save-temps", 2),
        (f"{X86} -fpatchable-function-entry=3,2", 1),
        (f"{X86} -pg -mfentry -g", 1),
        (f"{ARM} -fpatchable-function-entry=2 -mbranch-protection=bti", 3),
        (f"{ARM} -mbranch-protection=pac-ret+leaf+bti", 1),
    ],
)
def test_entry_code_stays_first(work, flags, count, phase):
    work.write("main.c", "int f(int x) { return x + 1; }")
    trap = "hlt #7" if ARM in flags else "int3"
    options = [*flags.split(), "-O2", "-c", "main.c"]
    work.neverc(*options, inserting(work, trap, "frame.can_insert", phase))
    work.clang(*options, "-o", "clang.o")
    ours, theirs = (disassemble(work, "f", name) for name in ("main.o", "clang.o"))
    assert ours[:count] == theirs[:count]
    assert sum(line.startswith(trap[:3]) for line in ours) == len(theirs)


def test_kcfi_checks_stay_whole(work, target, pick):
    source = """
        #include <stdio.h>
        static int seven(void) { return 7; }
        int (*volatile pointer)(void) = seven;
        int main(void) { printf("%d", pointer()); }
    """
    plugin = inserting(work, "nop", "frame.can_insert", "POST")
    assert work.compile_and_run(source, target, "-O2", "-fsanitize=kcfi", plugin) == "7"
    code = [line.split()[0] for line in disassemble(work, "main")]
    trap = code.index(pick("ud2", "brk"))
    assert "nop" not in code[trap - 3 : trap]
    careless = inserting(work, "nop", only=("TRAP", "BRK"), condition=True)
    work.write("in.c", source)
    assert "decoded at run time" in work.neverc_error(target, "-fsanitize=kcfi", "in.c", careless)


@pytest.mark.parametrize("flag", ["-fcf-protection", "-fpatchable-function-entry=1"])
def test_entry_code_cannot_be_dropped(work, flag):
    work.write("in.c", "void f(void) {}")
    plugin = work.plugin(
        """
        ctx.editor(phases.MC_EMISSION_PRE_INSTRUCTION, only=("ENDBR64", "NOOP"),
                   fn=lambda frame: frame.drop_instruction())
        """
    )
    assert "must keep its place" in work.neverc_error(X86, flag, "-c", "in.c", plugin)
