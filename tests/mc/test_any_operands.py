"""Whatever a plugin makes of any opcode is refused, or goes through the assembler unharmed."""

import pytest

from tests.support.probes import notes, probe

SWEEP = """
    def sweep(self, frame):
        choose = random.Random(7)
        symbols = [each for instruction in frame.assemble(WITH_SYMBOLS)
                   for each in instruction.operands if hasattr(each, "symbol")]
        registers = functools.cache(lambda name: frame.target.register_class(name).registers)

        def operand(described, earlier):
            if described.tied_to >= 0:
                return earlier[described.tied_to]
            if described.register_class == "SEGMENT_REG":
                return choose.choice([None, "FS"])
            if described.register_class:
                return choose.choice(registers(described.register_class) or [None])
            return choose.choice([choose.choice(NUMBERS), choose.choice(symbols), 0, 1, 1])

        accepted = 0
        for name in frame.target.opcodes:
            described = frame.target.opcode(name).operands
            for _ in range(ROUNDS):
                operands = []
                for each in described:
                    operands.append(operand(each, operands))
                try:
                    made = frame.make_instruction(name, *operands)
                except NevercError:
                    continue
                accepted += bool(str(made))
                frame.insert_code(made)
        for _ in range(ROUNDS * 5000):
            try:
                decoded = frame.disassemble(choose.randbytes(4))
                frame.insert_code(*(each for each in decoded if str(each)))
            except NevercError:
                pass
        note(accepted)
"""
HEADER = """
    import functools, random
    NUMBERS = [2, 3, 4, 8, 12, 16, 31, 64, 255, 264, -1, 4096, 2**31, -2**31, 2**40, -2**63]
    WITH_SYMBOLS, ROUNDS = {!r}, {}
"""


@pytest.mark.parametrize("rounds", [1, pytest.param(40, marks=pytest.mark.campaign)])
def test_every_opcode(work, target, pick, rounds):
    with_symbols = pick(
        "jmp a; call b@PLT; leaq c@GOTPCREL(%rip), %rax; movl $d@TPOFF, %eax; leaq e@TLSGD, %rax",
        "b a; add x0, x0, :lo12:b; adrp x0, :got:c; movz x0, :abs_g1:d; adrp x0, :tlsdesc:e",
    )
    work.write("in.s", pick("", ".arch armv9.5-a+sve2+sme2+crypto+memtag\n") + "nop\n")
    register = "ctx.editor(phases.MC_EMISSION_PRE_INSTRUCTION, fn=self.sweep)"
    plugin = probe(work, register, SWEEP, HEADER.format(with_symbols, rounds))
    result = work.neverc(target, plugin, "-c", "in.s", status=None)
    (accepted,) = notes(result)
    assert accepted > 2000 * rounds
    # The assembler turns down the symbols that do not suit their fields.
    assert result.returncode == 1
    assert "neverc:" not in result.stderr
