"""The MC table: building, encoding, decoding and printing."""

from textwrap import dedent, indent

import pytest

from tests.support import AARCH64, X86_64
from tests.support.probes import assert_refusals, notes, probe


def run(work, triple, body, *plugins, **options):
    """Runs the body with the `frame` of a phase that has no stream."""
    work.write("empty.s", "")
    method = "def run(self, frame):\n" + indent(dedent(body), " " * 4)
    plugin = probe(work, "ctx.observer(phases.OBJECT_COMMIT, fn=self.run)", method, **options)
    return work.neverc(f"--target={triple}", plugin, *plugins, "-c", "empty.s")


@pytest.mark.parametrize(
    ("triple", "opcode", "operands", "text", "data"),
    [
        (X86_64, "MOV32ri", ("EAX", 42), "movl $42, %eax", "b82a000000"),
        (
            X86_64,
            "MOV64rm",
            ("R9", "RBX", 4, "RCX", -8, None),
            "movq -8(%rbx,%rcx,4), %r9",
            "4c8b4c8bf8",
        ),
        (AARCH64, "ADDXri", ("X0", "SP", 16, 0), "add x0, sp, #16", "e0430091"),
        (AARCH64, "LDRXui", ("X1", "X2", 3), "ldr x1, [x2, #24]", "410c40f9"),
    ],
)
def test_three_ways_to_one_instruction(work, triple, opcode, operands, text, data):
    body = f"""
        made = frame.make_instruction({opcode!r}, *{operands!r})
        for each in made, *frame.assemble({text!r}), *frame.disassemble(bytes.fromhex({data!r})):
            note(each.opcode, each.operands, str(each), each.encode().hex())
    """
    assert notes(run(work, triple, body)) == [(opcode, operands, text, data)] * 3


def test_expressions_and_flags(work, target, pick):
    call, jump = pick(("callq puts@PLT", "JMP_4"), ("bl puts", "B"))
    body = f"""
        call, back = frame.assemble("{call}\\nret")
        (callee,) = call.operands
        note(str(callee), callee.symbol, "call" in call.flags, "return" in back.flags)
        jump = frame.make_instruction("{jump}", callee)
        note(str(jump), jump.encode().hex())
    """
    assert notes(run(work, target.partition("=")[2], body)) == pick(
        [("puts@PLT", "puts", True, True), ("jmp puts@PLT", "e900000000")],
        [("puts", "puts", True, True), ("b puts", "00000014")],
    )


MISTAKES = {
    X86_64: """
        refused("did you mean 'MOV32ri'", "MOV32rii", "EAX", 1)
        refused("unknown register", "MOV32ri", "EZX", 1)
        refused("expected 2 operands, got 1", "MOV32ri", "EAX")
        refused("no more than", "MOV32ri", *[1] * 37)
        refused("class GR32", "MOV32ri", "RAX", 1)
        refused("class GR32", "MOV32ri", None, 1)
        refused("must be a number", "MOV32ri", "EAX", "EAX")
        refused("another kind", "MOV32ri", "EAX", 1.5)
        refused("64 bits", "MOV64ri", "RAX", 2**64)
        refused("out of range", "MOV32ri", "EAX", 2**32)
        refused("accepted", "MOV32ri", "EAX", -1)
        refused("accepted", "MOV8ri", "AH", 200)
        refused("accepted", "PSHUFDri", "XMM0", "XMM1", -24)
        refused("accepted", "MOV64ri", "RAX", 2**64 - 1)
        refused("out of range", "ADD32ri8", "EAX", "EAX", 200)
        refused("same register", "ADD32ri8", "EAX", "ECX", 1)
        refused("1, 2, 4 or 8", "LEA64r", "RAX", "RAX", 3, "RCX", 0, None)
        refused("accepted", "LEA64r", "RAX", "RIP", 1, None, symbol, None)
        refused("accepted", "LOCK_INC32m", "RAX", 1, None, 0, None)
        refused("REX", "MOV8rr", "AH", "R8B")
        refused("pseudo", "RET", 0)
        refused("must be an expression", "JMP_1", 5)
        refused("does not go with", "PUSH32r", "EAX")
        note(refusal(frame.disassemble, b"\\x90\\x0f"), "at offset 1")
    """,
    AARCH64: """
        refused("out of range", "ADDXri", "X0", "X0", 4096, 0)
        refused("out of range", "LDRXui", "X0", "X0", -1)
        refused("class GPR64sp", "ADDXri", "XZR", "X0", 1, 0)
        refused("only a number", "HINT", symbol)
        refused("pseudo", "RET_ReallyLR")
        refused("accepted", "B", -2)
        refused("accepted", "MOVIv2i32", "D0", 1, 0)
        note(refusal(frame.assemble, "ldr x0, =0x123456789"), "literal pools")
        note(refusal(frame.disassemble, b"\\x1f\\x20\\x03"), "at offset 0")
    """,
}


@pytest.mark.parametrize("triple", MISTAKES)
def test_mistakes_are_refused(work, triple):
    body = f"""
        (symbol,) = frame.assemble("{"b" if triple == AARCH64 else "jmp"} away")[0].operands
        def refused(words, *arguments):
            note(refusal(frame.make_instruction, *arguments), words)
        note(refusal(frame.assemble, "nop\\nfrob"), "in line 2: frob")
        note(refusal(frame.assemble, "nop\\n  .byte 1"), "got a directive")
        note(refusal(frame.assemble, "here: nop"), "a label")
    """
    assert_refusals(run(work, triple, body + MISTAKES[triple]))


def test_a_callback_that_changes_the_target_has_instructions_of_both(work):
    method = f"""
        def run(self, frame):
            (jump,) = frame.assemble("b away")
            (symbol,) = jump.operands
            earlier = frame.make_instruction("ADDXri", "X0", "SP", 16, 0)
            frame.set_target({X86_64!r})
            for each in earlier, frame.make_instruction("MOV32ri", "EAX", 42):
                note(each.opcode, str(each), each.encode().hex())
            note("changed the target" in refusal(frame.make_instruction, "JMP_4", symbol))
    """
    plugin = probe(work, "ctx.editor(phases.DRIVER_SELECT_TOOLCHAIN, fn=self.run)", method)
    work.write("empty.s", "")
    assert notes(work.neverc(f"--target={AARCH64}", plugin, "-c", "empty.s")) == [
        ("ADDXri", "add x0, sp, #16", "e0430091"),
        ("MOV32ri", "movl $42, %eax", "b82a000000"),
        True,
    ]


def test_decoding_is_observed_by_others_and_by_a_reentrant_caller(work, target, pick):
    nop = pick(b"\x90", bytes.fromhex("1f2003d5"))
    observer = probe(
        work,
        """
        @ctx.observer(phases.MC_DECODE, when=("before", "after"))
        def observe(frame):
            note(frame.when, frame.encoding, [str(each) for each in frame.decoded_instructions])
        """,
        name="observer",
    )
    expected = [("before", nop * 2, []), ("after", nop * 2, ["nop", "nop"])]
    triple = target.partition("=")[2]
    assert notes(run(work, triple, f"frame.disassemble({nop * 2!r})", observer)) == expected

    register = f"""
        ctx.observer(phases.MC_DECODE, fn=lambda frame: note("told"))
        ctx.observer(phases.OBJECT_COMMIT, fn=lambda frame: note(len(frame.disassemble({nop!r}))))
    """
    for reentrancy, seen in ("none", [1]), ("allowed", ["told", 1]):
        plugin = probe(work, register, reentrancy=reentrancy)
        assert notes(work.neverc(target, plugin, "-c", "empty.s")) == seen
