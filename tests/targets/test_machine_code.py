"""Machine passes, on every ELF target."""

import re

import pytest

from tests.mir.machine import POINTS, machine_pass, random_insertions
from tests.support.probes import notes, probe
from tests.support.targets import of_architecture, on_targets
from tests.targets.programs import VERIFY, WORKOUT, assemble_idle, call_text, check_workout, pick

NEW_FAMILIES = of_architecture("arm", "riscv32", "riscv64")

REBUILD = """
    def rebuild(self, frame, function):
        is_allocated = frame.phase.name.rpartition(".")[2] in POINTS[4:]
        assert function.has_virtual_registers != is_allocated
        for old in list(function.instructions):
            described = frame.target.opcode(old.opcode)
            expected = len(described.implicit_uses) + len(described.implicit_definitions)
            if len(old.implicit_operands) != expected:
                continue
            try:
                with function.edit() as b:
                    b.position_before(old)
                    b.insert(old.opcode, *old.operands)
                    for each in [*old.operands, *old.implicit_operands]:
                        if "def" in each.flags and each.value[0] != "%" and each.value != "NOREG":
                            b.overwrite(each.value)
                    b.erase(old)
                print("rebuilt")
            except NevercError:
                pass
"""


@on_targets()
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_instructions_are_rebuilt_at_every_point(cross, level):
    register = """
        for point in POINTS:
            ctx.machine_pass(getattr(phases, "MIR_PASS_" + point.upper()), fn=self.rebuild)
    """
    plugin = probe(cross, register, REBUILD, f"POINTS = {POINTS}")
    assert check_workout(cross, level, "-g", *VERIFY, plugin).count("rebuilt") > 700


@on_targets()
@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("point", ["post_isel", "post_regalloc", "post_prolog_epilog", "preemit"])
def test_calls_everywhere_change_no_result(cross, point, level):
    body = f"""
        with function.edit() as b:
            for each in list(function.instructions)[::5]:
                if each.opcode != "PHI" and not (each.previous and each.previous.is_terminator):
                    b.position_before(each)
                    b.insert_assembly({call_text(cross, "idle")!r})
    """
    plugin = machine_pass(cross, point, body)
    assert "ran" in check_workout(cross, level, *VERIFY, assemble_idle(cross), plugin)


@pytest.mark.campaign
@pytest.mark.parametrize(
    "options",
    [
        "--target=arm-none-eabi -mcpu=cortex-m55 -mfloat-abi=hard -mbranch-protection=standard",
        "--target=armv5te-none-eabi -mthumb",
        "--target=riscv64-unknown-elf -march=rv64gcv",
        "--target=riscv32-unknown-elf -march=rv32imac_zcmp_zcb_zbb",
        "--target=riscv32-unknown-elf -march=rv32ec -mabi=ilp32e",
    ],
)
def test_rebuilt_code_of_other_processors_verifies(work, options):
    register = """
        for point in POINTS:
            ctx.machine_pass(getattr(phases, "MIR_PASS_" + point.upper()), fn=self.rebuild)
        pad = lambda frame: frame.insert_code("nop") if frame.can_insert else None
        ctx.editor(phases.MC_EMISSION_PRE_INSTRUCTION, fn=pad)
    """
    plugin = probe(work, register, REBUILD, f"POINTS = {POINTS}")
    headers = ("-isystem", "/usr/lib/picolibc/arm-none-eabi/include")
    result = work.neverc(*WORKOUT, *options.split(), *headers, "-O2", "-c", *VERIFY, plugin)
    assert result.stdout.count("rebuilt") > 700


@on_targets("i386", "arm")
def test_a_called_c_function_finds_the_stack_aligned(cross):
    alignment = pick(cross, arm=8, x86=16, aarch64=16, riscv=16)
    source = f"""
        #include <stdio.h>
        void hook(void) {{
          _Alignas({alignment}) char room[1];
          char *volatile address = room;
          printf("%d", (int)((unsigned long)address % {alignment}));
        }}
        __attribute__((noinline)) void leaf(void) {{ volatile int local = 1; }}
        __attribute__((noinline)) void bare(void) {{ __asm__ volatile(""); }}
        int main(void) {{ leaf(); bare(); }}
    """
    body = f"""
        with function.edit() as b:
            b.position_at_start(function.blocks[0])
            b.insert_assembly({call_text(cross, "hook")!r})
            b.position_at_end(function.blocks[0])
            b.insert_assembly({call_text(cross, "hook")!r})
    """
    plugin = machine_pass(cross, "preemit", body, only=["leaf", "bare"])
    assert cross.compile_and_run(source, "-O2", plugin) == "0000"


@on_targets("arm", "riscv64", among=NEW_FAMILIES)
def test_a_counter_is_built_from_instructions(cross):
    kind, address, load, store = pick(
        cross,
        arm="GPR LDRLIT_ga_pcrel LDRi12 STRi12",
        thumb2="rGPR tLDRLIT_ga_pcrel t2LDRi12 t2STRi12",
        thumb1="tGPR tLDRLIT_ga_pcrel tLDRi tSTRi",
        riscv="GPR PseudoLLA LW SW",
    ).split()
    tail = pick(cross, arm='14, "NOREG"', riscv="")
    add = pick(
        cross,
        arm=f'"ADDri", new, old, 1024, {tail}, "NOREG"',
        thumb2=f'"t2ADDri12", new, old, 1024, {tail}',
        thumb1=f'"tADDi3", new, "CPSR", old, 4, {tail}',
        riscv='"ADDI", new, old, 1024',
    )
    body = f"""
        with function.edit() as b:
            b.position_at_start(function.blocks[0])
            place, old, new = (b.create_register({kind!r}) for _ in range(3))
            refused("declares", b.insert, {address!r}, place, b.symbol("unknown"))
            b.insert({address!r}, place, b.symbol("calls"))
            b.insert({load!r}, old, place, 0, {tail})
            b.insert({add})
            b.insert({store!r}, new, place, 0, {tail})
    """
    source = """
        #include <stdio.h>
        volatile int calls;
        __attribute__((noinline)) void f(void) { __asm__ volatile(""); }
        int main(void) { f(); f(); printf("%d", calls); }
    """
    plugin = machine_pass(cross, "post_isel", body, only="f")
    step = pick(cross, thumb1=4, arm=1024, riscv=1024)
    assert cross.compile_and_run(source, "-O2", *VERIFY, plugin) == str(2 * step)


@on_targets(among=NEW_FAMILIES)
def test_mistakes_are_refused(cross):
    mistakes = pick(
        cross,
        arm=[
            ("out of range", "ADDri", "R0", "R0", 0x101, 14, "NOREG", "NOREG"),
            ("control flow", "MOVr", "PC", "R0", 14, "NOREG", "NOREG"),
            ("not an instruction", "tMOVr", "R1", "R0", 14, "NOREG"),
        ],
        thumb2=[
            ("out of range", "tMOVr", "R1", "R0", 0, "CPSR"),
            ("list of registers", "tPUSH", 14, "NOREG", "R0"),
        ],
        thumb1=[("not an instruction", "t2MOVi16", "R1", 1, 14, "NOREG")],
        riscv=[
            ("out of range", "ADDI", "X11", "X10", 2048),
            ("control flow", "JALR", "X1", "X10", 0),
        ],
    )
    body = f"""
        with function.edit() as b:
            b.position_at_start(function.blocks[0])
            for words, *instruction in {mistakes}:
                refused(words, b.insert, *instruction)
    """
    cross.write("main.c", "int f(int x) { return x; }")
    assert "ran" in cross.neverc("-O2", "-c", "main.c", machine_pass(cross, "preemit", body)).stdout


@on_targets()
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_stack_usage_covers_the_frame_and_names_the_callees(cross, level):
    method = """
        def see(self, frame, function):
            usage = function.stack_usage
            note(function.name, usage.depth, usage.obstacle, [call.callee for call in usage.calls])
    """
    plugin = probe(cross, "ctx.machine_pass(phases.MIR_PASS_PREEMIT, fn=self.see)", method)
    seen = notes(cross.neverc(*WORKOUT, level, "-fstack-usage", "-c", plugin))
    frames = dict(re.findall(r":(\w+)\t(\d+)", cross.read("workout.su")))
    for name, size, obstacle, callees in seen:
        assert size >= int(frames[name])
        assert (obstacle is not None) == (name == "main"), (name, obstacle)
        assert None not in callees
        assert ("step" in callees) == (name in ("choose", "fill"))


@on_targets()
def test_every_optional_pass_can_be_skipped(cross):
    plugin = cross.plugin("for name in ctx.optional_machine_passes: ctx.skip_machine_pass(name)")
    check_workout(cross, "-O2", *VERIFY, plugin)


@on_targets(among=of_architecture("i386", "arm", "riscv32", "riscv64"))
@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("point", ["post_isel", "preemit"])
def test_whatever_can_be_inserted_can_be_emitted(cross, point, level):
    opcodes = '[name for name in target.opcodes if "pseudo" not in target.opcode(name).flags]'
    body = random_insertions(opcodes, functions=500, spared=("SP", "R12_SP", "X2"))
    cross.write("main.c", "".join(f"void f{index}(void) {{}}\n" for index in range(500)))
    result = cross.neverc(level, "-c", "main.c", machine_pass(cross, point, body))
    assert result.stdout.count("inserted") > 20
