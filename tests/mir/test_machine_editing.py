"""Building machine instructions, and the mistakes that are refused."""

import pytest

from tests.mir.machine import OUTPUT, PROGRAM, build, disassemble, is_arm, machine_pass

ARM = "--target=aarch64-linux-gnu"
X86 = "--target=x86_64-linux-gnu"


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("point", ["post_isel", "pre_scheduler", "pre_regalloc"])
def test_new_registers_slots_and_symbols(work, target, point, level):
    body = """
        with function.edit() as b:
            slot, counter = b.create_stack_slot(8), b.symbol("counter")
            page, old, kept, copy, new = (
                b.create_register("GPR64" if arm else "GR64") for _ in range(5))
            b.position_at_end(function.blocks[0])
            if arm:
                b.insert("ADRP", page, counter)
                b.insert("LDRXui", old, page, counter)
                b.insert("STRXui", old, slot, 0)
                b.insert("LDRXui", kept, slot, 0)
                b.insert("COPY", copy, kept)
                b.insert("ADDXri", new, copy, 3, 0)
                b.insert("STRXui", new, page, counter)
            else:
                b.insert("MOV64rm", old, "RIP", 1, "NOREG", counter, "NOREG")
                b.insert("MOV64mr", slot, 1, "NOREG", 0, "NOREG", old)
                b.insert("MOV64rm", kept, slot, 1, "NOREG", 0, "NOREG")
                b.insert("COPY", copy, kept)
                b.insert("LEA64r", new, "NOREG", 1, copy, 3, "NOREG")
                b.insert("MOV64mr", "RIP", 1, "NOREG", counter, "NOREG", new)
        assert slot.kind == "stack_slot"
        assert slot.value in [each.index for each in function.stack_objects]
    """
    build(work, target, level, "-g", machine_pass(work, point, body, "nested"))
    assert work.execute() == "7 10 41 3\n"


@pytest.mark.parametrize("point", ["post_isel", "post_scheduler", "post_regalloc", "final"])
def test_replacing_an_instruction(work, target, point):
    body = """
        old = find(function, "MUL", "IMUL", "MADD")
        with function.edit() as b:
            b.position_after(old)
            if arm:
                b.insert("EORWrs", *old.operands[:3], 0)
            else:
                b.insert("XOR32rr", *old.operands)
            b.erase(old)
            refused("erased", lambda: old.opcode)
    """
    source = PROGRAM.replace("add(count + 1", "other(count + 5")
    build(work, target, "-O2", machine_pass(work, point, body, "other"), source=source)
    assert work.execute() == "3 10 41 0\n"


def test_a_spill_slot_that_new_code_reads_is_not_shared(work, target):
    source = """
        #include <stdio.h>
        double saved;
        volatile double source = 1.5;
        #ifdef __aarch64__
        #define SPILL() __asm__ volatile("" ::: "d0", "d1", "d2", "d3", "d4", "d5", "d6", "d7", \\
            "d8", "d9", "d10", "d11", "d12", "d13", "d14", "d15", "d16", "d17", "d18", "d19", \\
            "d20", "d21", "d22", "d23", "d24", "d25", "d26", "d27", "d28", "d29", "d30", "d31")
        #else
        #define SPILL() fflush(stdout)
        #endif
        __attribute__((noinline)) void twice(void) {
          double first = source;
          SPILL();
          source = first;
          source = 4;
          double second = source;
          SPILL();
          source = second;
        }
        int main(void) { twice(); printf("%g\\n", saved); }
    """
    body = """
        slot = next(operand for each in function.instructions for operand in each.operands
                    if operand.kind == "stack_slot")
        with function.edit() as b:
            b.position_at_end(function.blocks[0])
            if arm:
                b.insert("LDRXui", "X11", slot, 0)
                b.insert("ADRP", "X12", b.symbol("saved"))
                b.insert("STRXui", "X11", "X12", b.symbol("saved"))
            else:
                b.insert("MOV64rm", "RCX", slot, 1, "NOREG", 0, "NOREG")
                b.insert("MOV64mr", "RIP", 1, "NOREG", b.symbol("saved"), "NOREG", "RCX")
    """
    build(work, target, "-O2", machine_pass(work, "post_regalloc", body, "twice"), source=source)
    assert work.execute() == "1.5\n"


def test_redirecting_a_call(work, target):
    body = """
        call = next(each for each in function.instructions if each.callee == "add")
        with function.edit() as b:
            refused("expected symbol, got immediate", b.set_operand, call, 0, 1)
            b.set_operand(call, 0, b.symbol("other"))
    """
    build(work, target, "-O2", machine_pass(work, "post_regalloc", body, "main"))
    assert work.execute() == "10 10 41 0\n"


def test_a_read_keeps_a_register_alive_across_blocks(work, target):
    source = """
        #include <stdio.h>
        long counter;
        volatile int sink;
        __attribute__((noinline)) void branch(long first, long second) {
          sink = second;
          if (first) sink = 2;
          sink = 3;
        }
        int main(void) { branch(1, 77); printf("%ld\\n", counter); }
    """
    body = """
        second = "X1" if arm else "RSI"
        last = find(function, "RET").block
        assert last != function.blocks[0] and second not in last.live_ins
        with function.edit() as b:
            b.position_at_end(last)
            if arm:
                b.insert("ADRP", "X12", b.symbol("counter"))
                b.insert("STRXui", second, "X12", b.symbol("counter"))
            else:
                b.insert("MOV64mr", "RIP", 1, "NOREG", b.symbol("counter"), "NOREG", second)
        assert second in last.live_ins
        assert function.blocks[0].instructions[-1].is_live(second)
    """
    build(work, target, "-O2", machine_pass(work, "post_regalloc", body, "branch"), source=source)
    assert work.execute() == "77\n"


def test_assembly_and_deliberate_overwrites(work, target):
    body = """
        text, result = ("add w0, w0, #1", "W0") if arm else ("addl $1, %eax", "EAX")
        def increment(meant):
            with function.edit() as b:
                b.position_at_end(function.blocks[0])
                b.insert_assembly(text, [result] if arm else [result, "EFLAGS"])
                if meant:
                    b.overwrite(result)
        refused(f"overwrites {result}, whose value is still needed", increment, False)
        increment(True)
    """
    build(work, target, "-O2", machine_pass(work, "preemit", body, "answer"))
    assert work.execute() == "7 10 42 0\n"


def test_bad_assembly_is_an_error(work, target):
    body = """
        with function.edit() as b:
            b.position_at_end(function.blocks[0])
            b.insert_assembly("nonsense ${0:x}")
    """
    work.write("main.c", PROGRAM)
    plugin = machine_pass(work, "preemit", body, "add")
    assert "nonsense ${0:x}" in work.neverc_error(target, "-c", "main.c", plugin)
    assert "main.o" not in work.files()


def refuses(work, target, point, only, body):
    """Runs a body whose every edit fails, and checks that no trace of them is left."""
    frame = f"""
        before = str(function)
        def attempt(at, *instruction):
            with function.edit() as b:
                b.position_before(at)
                b.insert(*instruction)
        first, last = function.instructions[0], function.instructions[-1]
        {body}
        assert str(function) == before
    """
    build(work, target, "-O2", "-c", machine_pass(work, point, frame, only))
    work.clang(target, "-O2", "-c", "main.c", "-o", "clang.o")
    assert work.read_bytes("main.o") == work.read_bytes("clang.o")


def test_x86_operands_are_checked(work):
    body = """
        for text, *instruction in [
            ("did you mean 'NOOP'", "NOOPP"),
            ("takes 2 operands: a GR64 register, a GR64 register; got 1", "MOV64rr", "RAX"),
            ("operand 1 of MOV64rr: expected a GR64 register, got EDI", "MOV64rr", "RAX", "EDI"),
            ("expected a GR64 register, got immediate", "MOV64rr", "RAX", 1),
            ("expected an immediate, got EDI", "MOV32ri", "EAX", "EDI"),
            ("got NOREG", "MOV32ri", "NOREG", 1),
            ("unknown register 'X0'", "MOV32ri", "X0", 1),
            ("has no K1", "KMOVWkr", "K1", "EDI"),
            ("has no YMM0", "VZEROALL"),
            ("no virtual register", "MOV32ri", "%0", 1),
            ("must be the same register", "ADD32rr", "EAX", "EDI", "ESI"),
            ("out of range", "MOV8ri", "AL", 300),
            ("scale", "LEA64r", "RAX", "RDI", 3, "RSI", 0, "NOREG"),
            ("REX", "MOV8rr", "AH", "SIL"),
            ("pseudo-instruction", "MOV32r0", "EAX"),
            ("pseudo-instruction", "COPY", "EAX", "EDI"),
            ("control flow", "RET64"),
            ("control flow", "CALL64r", "RDI"),
            ("R10 holds no value", "MOV64rr", "RAX", "R10"),
            ("overwrites EDI", "MOV32ri", "EDI", 0),
            ("overwrites EBX", "MOV32ri", "EBX", 0),
            ("overwrites RSP", "PUSH64r", "RDI"),
        ]:
            refused(text, attempt, first, *instruction)
    """
    refuses(work, X86, "preemit", "other", body)


def test_aarch64_operands_are_checked(work):
    body = """
        for text, *instruction in [
            ("out of range", "ADDXri", "X9", "X0", 4096, 0),
            ("out of range", "MOVZXi", "X9", 65536, 0),
            ("expected a GPR64sp register, got XZR", "ADDXri", "X9", "XZR", 1, 0),
            ("pseudo-instruction", "MOVi64imm", "X9", 1),
            ("X10 holds no value", "ADDXri", "X9", "X10", 1, 0),
            ("overwrites LR", "MOVZXi", "LR", 0, 0),
            ("would grow by 4 bytes", "NOP"),
        ]:
            refused(text, attempt, first, *instruction)
    """
    refuses(work, ARM, "final", "other", body)


def test_flags_between_a_comparison_and_its_branch_are_protected(work, target):
    body = """
        branch = find(function, "Bcc", "JCC")
        with function.edit() as b:
            scratch = b.undefined("W15" if arm else "R11D")
        flag_setter = (
            ("ADDSWri", "W15", scratch, 1, 0) if arm else ("XOR32rr", "R11D", scratch, scratch))
        refused("overwrites " + ("NZCV" if arm else "EFLAGS"), attempt, branch, *flag_setter)
    """
    refuses(work, target, "preemit", "nested", body)


def test_structure_is_protected(work, target):
    body = """
        nop = "NOP" if arm else "NOOP"
        with function.edit() as b:
            refused("no position yet", b.insert, nop)
            b.position_after(find(function, "RET", "TAIL", "TCRET"))
            refused("after a branch or return", b.insert, nop)
            refused("control flow", b.erase, next(i for i in function.instructions if i.is_call))
            refused("unwind tables", b.erase, first)
            refused("exact form", b.erase, find(function, "CFI"))
            refused("have been allocated", b.create_register, "GR64")
            refused("has been laid out", b.create_stack_slot, 8)
            refused("name of a symbol", b.symbol, "")
        refused("has ended", b.position_before, first)
    """
    refuses(work, target, "preemit", "main", body)


@pytest.mark.parametrize("point", ["post_isel", "post_scheduler"])
def test_rollback_restores_the_function(work, target, point):
    body = """
        wide, narrow, nop = ("GPR64", "GPR32", "NOP") if arm else ("GR64", "GR32", "NOOP")
        def erase_a_definition():
            with function.edit() as b:
                b.erase(first)
        refused("invalid machine code", erase_a_definition)
        assert first.opcode == "COPY"

        try:
            with function.edit() as outer:
                with function.edit() as inner:
                    inner.position_at_start(function.blocks[1])
                    made = inner.insert(nop)
                    refused("later transaction", outer.erase, first)
                outer.set_operand(first, 0, outer.create_register(first.operands[0].value))
                outer.erase(first)
                raise KeyError
        except KeyError:
            refused("erased", lambda: made.opcode)

        b = function.edit()
        b.position_before(first)
        refused("of one width", b.insert, "COPY", b.create_register(wide),
                b.create_register(narrow))
        refused("1, 2, 4, 8 or 16", b.create_stack_slot, 8, 3)
        refused("registers to allocate", b.create_register, "CCR")
        b.insert(nop)
        b.rollback()
    """
    refuses(work, target, point, "nested", body)


def test_an_observer_cannot_edit(work):
    plugin = work.plugin(
        "ctx.observer(phases.MIR_PASS_PREEMIT, fn=lambda frame: frame.machine_function.edit())"
    )
    work.write("main.c", PROGRAM)
    assert "an observer only reads" in work.neverc_error("-c", "main.c", plugin)


def test_a_late_verification_takes_back_all_of_many_commits(work, target):
    body = """
        for _ in range(250):
            with function.edit() as b:
                b.position_at_start(function.blocks[0])
                b.insert("NOP" if arm else "NOOP")
        with function.edit() as b:
            b.erase(find(function, "COPY"))
    """
    work.write("main.c", PROGRAM)
    plugin = machine_pass(work, "pre_regalloc", body, "nested")
    result = work.neverc(target, "-O2", "-c", "main.c", plugin, status=1)
    assert result.stdout == "ran\n"
    assert "plugin failed in neverc.mir.pass.pre_regalloc: invalid machine code" in result.stderr


def test_indirect_branches_still_land_on_their_marker(work, target):
    body = """
        marker = function.instructions[0]
        with function.edit() as b:
            b.position_before(marker)
            refused("must land on this instruction", b.insert, "NOP" if arm else "NOOP")
            b.position_at_start(function.blocks[0])
            old = function.instructions[1]
            assert b.insert(old.opcode, *old.operands) == function.instructions[1]
            b.erase(old)
    """
    protection = "-mbranch-protection=bti" if is_arm(target) else "-fcf-protection"
    build(work, target, "-O2", protection, machine_pass(work, "final", body, "answer"))
    assert disassemble(work, "answer")[0] in ("endbr64", "bti c")
    assert work.execute() == OUTPUT


@pytest.mark.parametrize("point", ["post_isel", "pre_regalloc"])
def test_the_entry_block_cannot_read_a_value_from_a_later_one(work, point):
    body = """
        def read_too_early():
            later = (each for block in function.blocks[1:] for each in block.instructions)
            value = next(each for each in later if each.opcode.startswith("XOR32r")).operands[0]
            with function.edit() as b:
                b.position_at_end(function.blocks[0])
                b.insert("MOV32rr", b.create_register("GR32"), value)
        refused("before anything writes it", read_too_early)
    """
    refuses(work, "--target=x86_64-linux-gnu", point, "nested", body)
