"""Reading machine functions, and the analyses."""

import re

import pytest

from tests.mir.machine import PROGRAM, build, machine_pass


def check(work, target, point, only, body, *flags, source=PROGRAM):
    return build(
        work, target, "-O2", "-c", *flags, machine_pass(work, point, body, only), source=source
    )


def test_instructions_and_operands(work, target):
    body = """
        (block,) = function.blocks
        assert block.number == 0 and str(block).startswith("bb.0")
        assert str(function).startswith("# Machine code for function add")
        assert not any(each.opcode.startswith("DBG") for each in function.instructions)
        assert list(block.instructions) == list(function.instructions)
        assert set(block.live_ins) == ({"W0", "W1"} if arm else {"EDI", "ESI"})

        total = find(function, "ADD")
        result, left, right = total.operands
        assert total.opcode == ("ADDWrr" if arm else "ADD32rr") and total.block == block
        assert f"{result.value}:{result.register_class.lower()} = nsw {total.opcode}" in str(total)
        assert (result.kind, result.flags, left.flags) == ("register", ("def",), ())
        assert str(left).startswith(left.value) and left.value.startswith("%")
        assert "commutable" in total.flags or arm
        implicit = [(each.value, each.flags) for each in total.implicit_operands]
        assert implicit == ([] if arm else [("EFLAGS", ("def", "implicit", "dead"))])
        assert list(function.definitions(result.value)) == [total]
        assert list(function.uses(right.value)) == [total]
        refused("no virtual register '%999'", function.uses, "%999")

        last = block.instructions[-1]
        assert (last.is_return, last.is_call, last.is_meta) == (True, False, False)
        assert last.callee is None
        assert not total.is_return and "terminator" in last.flags
        frame.emit_remark("sum", at=total)
        frame.emit_remark("function", at=function)
    """
    result = check(work, target, "post_isel", "add", body, "-g")
    assert "main.c:4:39: remark: sum" in result.stderr
    assert "main.c:4:10: remark: function" in result.stderr


def test_calls_and_frames(work, target):
    body = """
        calls = [each for each in function.instructions if each.is_call]
        assert [each.callee for each in calls] == ["add", "nested", None, "printf", "printf"]
        symbol = calls[0].operands[0]
        assert (symbol.kind, symbol.value) == ("symbol", "add")
        mask = [*calls[0].operands, *calls[0].implicit_operands][1]
        assert (mask.kind, mask.value) == ("register_mask", None)
        assert any("prologue" in each.flags for each in function.instructions)
        assert any("epilogue" in each.flags for each in function.instructions)
        assert find(function, "CFI").is_meta

        stack = function.stack_frame
        assert stack.has_calls and not stack.is_dynamic and stack.alignment >= 8
        assert ("LR" if arm else "RBX") in stack.saved_registers
        (values,) = [each for each in function.stack_objects if not each.is_spill]
        assert values.size == 16 and -stack.size <= values.offset <= -16
        spills = [each.offset for each in function.stack_objects if each.is_spill]
        assert len(spills) == len(stack.saved_registers) and max(spills) == -8
        print(stack.size)
    """
    size = check(work, target, "final", "main", body, "-fstack-usage").stdout.split()[0]
    assert re.search(rf":main\t{size}\t", work.read("main.su"))


def test_loops_and_dominators(work, target):
    body = """
        entry = function.blocks[0]
        outer, inner = sorted(function.loops, key=lambda loop: loop.depth)
        assert (outer.depth, inner.depth, outer.parent, inner.parent) == (1, 2, None, outer)
        assert set(inner.blocks) < set(outer.blocks)
        assert entry.loop is None and inner.blocks[0].loop == inner
        assert entry.immediate_dominator is None and not entry.predecessors
        header = outer.blocks[0]
        assert header.dominates(inner.blocks[0]) and not inner.blocks[0].dominates(header)
        assert header.immediate_dominator.loop is None
        for block in function.blocks:
            assert all(block in each.predecessors for each in block.successors)
            operands = [operand for each in block.instructions if "branch" in each.flags
                        for operand in each.operands]
            targets = {each.value for each in operands if each.kind == "block"}
            assert targets == set(block.successors) or len(targets) < len(block.successors)
        assert find(function, "B", "J").operands[-1 if arm else 0].kind == "block"
    """
    check(work, target, "post_isel", "nested", body)


def test_liveness_follows_edits(work, target):
    body = """
        first, last = function.instructions[0], function.instructions[-1]
        argument, result, saved, scratch, wide = (
            ("X1", "X0", "X19", "X9", "GPR64") if arm else ("RSI", "RAX", "RBX", "R10", "GR64"))
        assert first.is_live(argument) and not last.is_live(argument)
        assert last.is_live(result) and last.is_live(saved)
        free = last.free_registers(wide)
        assert argument in free and scratch in free
        assert not {result, saved, "RSP", "LR", "XZR"} & set(free)
        with function.edit() as b:
            b.position_before(last)
            if arm:
                read = b.insert("ADDXri", scratch, argument, 1, 0)
            else:
                read = b.insert("MOV64rr", scratch, argument)
            assert read.is_live(argument) and argument not in read.free_registers(wide)
        refused("did you mean", last.free_registers, wide + "x")
    """
    check(work, target, "preemit", "add", body)


def test_handles_end_with_the_callback(work):
    body = """
        if hasattr(self, "kept"):
            refused("", lambda: self.kept.opcode)
        self.kept = function.instructions[0]
    """
    assert check(work, "-w", "final", None, body).stdout.count("ran") == 5


@pytest.mark.parametrize("debug", ["-g", "-g0"])
def test_instructions_and_blocks_are_walked_as_in_ir(work, target, debug):
    body = f"""
        for block in function.blocks:
            listed = list(block.instructions)
            assert [each.next for each in listed] == [*listed[1:], None]
            assert [each.previous for each in listed] == [None, *listed[:-1]]
            assert block.function == listed[0].function == function
            for each in listed:
                assert each.is_terminator == ("terminator" in each.flags)
            assert block.terminator == (listed[-1] if listed[-1].is_terminator else None)
        assert None in [block.terminator for block in function.blocks]
        xor = find(function, "XOR32r", "EORWrr")
        if "{debug}" == "-g":
            lines = open("main.c").read().splitlines()
            assert xor.location.file == "main.c"
            assert lines[xor.location.line - 1][xor.location.column - 1] == "^"
            assert "int nested(" in lines[function.location.line - 1]
            located = [each.location for each in xor.block.instructions if each.location]
            assert xor.block.location == next(each for each in located if each.line)
        else:
            assert xor.location is xor.block.location is function.location is None
    """
    build(work, target, "-O1", debug, "-c", machine_pass(work, "post_isel", body, "nested"))


def test_only_also_names_the_copies_of_a_function(work):
    source = """
        int f(void) { return 1; }
        int g(void) __asm__("f.1");
        int g(void) { return 2; }
        void fg(void) {}
    """
    plugin = machine_pass(work, "preemit", "print(function.name)", "f")
    assert build(work, "-c", plugin, source=source).stdout.split() == ["f", "ran", "f.1", "ran"]
