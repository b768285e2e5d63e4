"""Edits of the instruction stream, on every ELF target."""

import pytest

from tests.support import RESOURCE_DIR
from tests.support.probes import assert_refusals, notes, probe
from tests.support.targets import of_architecture, on_targets
from tests.targets.programs import WORKOUT, assemble_idle, call_text, check_workout, pick

BUILDS = ["-O0", "-O2", "-O2 -g -fPIC", "-Os -save-temps", "-O2 -flto"]


def inserter(work, phase, text, every=1):
    method = f"""
        count = 0
        def insert(self, frame):
            self.count += 1
            if self.count % {every} == 0 and frame.can_insert:
                frame.insert_code({text!r})
                print("inserted")
    """
    return work.plugin(
        f"ctx.editor(phases.MC_EMISSION_{phase}_INSTRUCTION, fn=self.insert)", method
    )


@on_targets()
@pytest.mark.parametrize("build", BUILDS)
@pytest.mark.parametrize("phase", ["PRE", "POST"])
def test_code_everywhere_changes_no_result(cross, phase, build):
    printed = check_workout(cross, *build.split(), inserter(cross, phase, "nop"))
    assert printed.count("inserted") > 200


@on_targets(among=of_architecture("i386", "arm", "riscv64"))
def test_code_everywhere_under_further_options(cross):
    choices = pick(
        cross,
        i386=["-Oz -fno-pic -no-pie", "-O2 -fstack-protector-all -fcf-protection"],
        arm=[
            "-O3 -mfpu=neon -fstack-protector-all",
            "-Oz -moutline",
            "-O2 -mlong-calls -fno-pic -no-pie",
        ],
        thumb1=["-Oz", "-O2 -mexecute-only", "-O2 -fropi"],
        riscv=["-Oz -msave-restore -moutline", "-O2 -mno-relax -fstack-protector-all -fPIC"],
    )
    for options in choices:
        for phase in ("PRE", "POST"):
            assert "inserted" in check_workout(
                cross, *options.split(), inserter(cross, phase, "nop")
            )


@on_targets("thumb2", "riscv64")
def test_calls_leave_the_return_address_alone(cross):
    plugin = inserter(cross, "PRE", call_text(cross, "idle"), every=5)
    assert check_workout(cross, "-O2", assemble_idle(cross), plugin).count("inserted") > 40


@on_targets()
@pytest.mark.parametrize("build", ["-O0", "-O2 -g"])
def test_long_forms_change_no_result(cross, build):
    register = "ctx.editor(phases.MC_EMISSION_RELAXATION_ROUND, fn=lambda f: f.force_long_form())"
    check_workout(cross, *build.split(), cross.plugin(register))


@on_targets()
def test_returns_and_calls_are_flagged(cross):
    method = """
        def see(self, frame):
            flags = {"call", "return"} & set(frame.mc_instruction.flags)
            if flags:
                note(frame.current_symbol, *flags)
    """
    plugin = probe(cross, "ctx.observer(phases.MC_EMISSION_PRE_INSTRUCTION, fn=self.see)", method)
    cross.write(
        "main.c", "int g(void); int leaf(int x) { return x + 1; } int f() { return g() + 1; }"
    )
    seen = notes(cross.neverc("-O2", "-fno-pic", "-c", "main.c", plugin))
    assert seen == [("leaf", "return"), ("f", "call"), ("f", "return")]


@on_targets()
def test_instructions_are_rebuilt_from_their_operands(cross):
    method = """
        def rebuild(self, frame):
            old = frame.mc_instruction
            try:
                frame.replace_instruction(frame.make_instruction(old.opcode, *old.operands))
                print("rebuilt")
            except NevercError:
                print("refused")
    """
    plugin = probe(cross, "ctx.editor(phases.MC_EMISSION_PRE_INSTRUCTION, fn=self.rebuild)", method)
    printed = check_workout(cross, "-O2", plugin)
    assert printed.count("rebuilt") > 6 * printed.count("refused")


@on_targets("thumb1", "riscv64", among=of_architecture("arm", "riscv32", "riscv64"))
def test_what_the_processor_lacks_is_refused(cross):
    opcode, operands, text = pick(
        cross,
        arm=("tMOVr", ["R0", "R1", 14, None], "cbz r0, there"),
        thumb2=("MOVr", ["R0", "R1", 14, None, None], "rsc r0, r1, r2"),
        thumb1=("t2MOVi16", ["R0", 1, 14, None], "udiv r0, r1, r2"),
        riscv=("SH1ADD", ["X10", "X10", "X10"], "sh1add a0, a0, a0"),
    )
    method = f"""
        def attempt(self, frame):
            note(refusal(frame.make_instruction, {opcode!r}, *{operands}), "not an instruction")
            note(refusal(frame.insert_code, {text!r}), "instruction requires")
    """
    plugin = probe(cross, "ctx.editor(phases.MC_EMISSION_PRE_INSTRUCTION, fn=self.attempt)", method)
    cross.write("main.c", "void f(void) {}")
    assert_refusals(cross.neverc("-O2", "-c", "main.c", plugin))


SWEEP = """
    def sweep(self, frame):
        choose, target = random.Random(7), frame.target
        symbols = [each for instruction in frame.assemble(WITH_SYMBOLS)
                   for each in instruction.operands if hasattr(each, "symbol")]
        registers = functools.cache(lambda name: target.register_class(name).registers)

        def operand(described, earlier):
            if described.tied_to >= 0:
                return earlier[described.tied_to]
            if described.register_class in ("CCR", "VCCR", "SEGMENT_REG"):
                return choose.choice([None, None, None, registers(described.register_class)[0]])
            if described.register_class:
                return choose.choice([*registers(described.register_class), None])
            return choose.choice([choose.choice(NUMBERS), choose.choice(symbols), 0, 1, 14, 14])

        accepted = 0
        for name in target.opcodes:
            described = target.opcode(name)
            for _ in range(1 if "pseudo" in described.flags else 40):
                operands = []
                for each in described.operands:
                    operands.append(operand(each, operands))
                with contextlib.suppress(NevercError):
                    made = frame.make_instruction(name, *operands)
                    accepted += bool(str(made))
                    frame.insert_code(made)
        for _ in range(20000):
            with contextlib.suppress(NevercError):
                decoded = frame.disassemble(choose.randbytes(4))
                frame.insert_code(*(each for each in decoded if str(each)))
        note(accepted)
"""


@on_targets(among=of_architecture("i386", "arm", "riscv32", "riscv64"))
def test_no_operands_crash_the_encoder(cross):
    with_symbols = pick(
        cross,
        i386="jmp a; call b@PLT; movl c@GOT(%ebx), %eax",
        arm="b a; movw r0, :lower16:b; movt r0, :upper16:c",
        thumb1="b a; movs r0, #:lower0_7:b",
        riscv="j a; lui a0, %hi(b); addi a0, a0, %lo(c); auipc a0, %pcrel_hi(d)",
    )
    header = f"""
        import contextlib, functools, random
        NUMBERS = [2, 3, 4, 8, 12, 16, 31, 64, 255, 264, -1, 4096, 2**31, -2**31, 2**40, -2**63]
        WITH_SYMBOLS = {with_symbols!r}
    """
    register = "ctx.editor(phases.MC_EMISSION_PRE_INSTRUCTION, fn=self.sweep)"
    cross.write("in.s", "nop\n")
    result = cross.neverc(probe(cross, register, SWEEP, header), "-c", "in.s", status=None)
    assert result.returncode in (0, 1), result.stderr[-2000:]
    assert "crash" not in result.stderr
    assert notes(result)[0] > 300


@on_targets()
@pytest.mark.parametrize("build", ["-O0 -g", "-O2 -g", "-Os -flto", "-O2 -flto=thin"])
def test_objects_and_images_are_clangs_with_idle_observers(cross, build):
    observe = (
        "for phase in phases.ALL_PHASES: ctx.observer(phase, ('before', 'after'), lambda f: None)"
    )
    options = (*WORKOUT, *build.split(), "-resource-dir", RESOURCE_DIR)
    cross.clang(*options, "-c", "-o", "clangs.o")
    cross.clang("clangs.o", *build.split(), "-o", "clangs")
    for plugins in ([], [cross.plugin(observe)]):
        cross.neverc(*options, *plugins, "-c", "-o", "ours.o")
        assert cross.read_bytes("ours.o") == cross.read_bytes("clangs.o")
        cross.neverc("clangs.o", *build.split(), *plugins, "-o", "ours")
        assert cross.read_bytes("ours") == cross.read_bytes("clangs")
