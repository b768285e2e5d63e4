"""Machine passes over a real program, and over every opcode."""

import pytest

from tests.mir.machine import POINTS, is_arm, machine_pass, random_insertions
from tools import debian

pytestmark = pytest.mark.campaign

SCRIPT = """
    local words = {}
    for word in ("the quick brown fox"):gmatch("%a+") do words[#words + 1] = word:upper() end
    table.sort(words)
    local counter = coroutine.wrap(function() for i = 1, 3 do coroutine.yield(i ^ 0.5) end end)
    print(table.concat(words, ","), counter() + counter() // 1, select(2, pcall(error, "caught")))
"""


def run_lua(work, *arguments):
    sources = debian.source_package("lua5.4") / "src"
    names = sorted(path.name for path in sources.glob("*.c") if path.stem not in ("luac", "onelua"))
    work.write("all.c", "".join(f'#include "{name}"\n' for name in names))
    unity = ("-DLUA_CORE", "-DLUA_LIB", "-Dlvm_c", "-Dltable_c", f"-I{sources}", "-w")
    result = work.neverc(*unity, "all.c", "-lm", "-mllvm", "-verify-machineinstrs", *arguments)
    assert work.execute("a.out", "-e", SCRIPT) == "BROWN,FOX,QUICK,THE\t2.0\tcaught\n"
    return result.stdout


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_lua_survives_rebuilding_its_instructions_at_every_point(work, target, level):
    register = f"""
        for point in {POINTS}:
            ctx.machine_pass(getattr(phases, "MIR_PASS_" + point.upper()), fn=self.rebuild)
        ctx.observer(phases.MIR_FINAL_VERIFY, fn=lambda frame: None)
    """
    methods = """
        def rebuild(self, frame, function):
            with function.edit():
                for old in list(function.instructions)[len(frame.phase.name) % 3 :: 3]:
                    described = frame.target.opcode(old.opcode)
                    expected = len(described.implicit_uses) + len(described.implicit_definitions)
                    if len(old.implicit_operands) != expected:
                        continue
                    try:
                        with function.edit() as b:
                            b.position_before(old)
                            b.insert(old.opcode, *old.operands)
                            for each in [*old.operands, *old.implicit_operands]:
                                if "def" in each.flags and not each.value.startswith("%"):
                                    b.overwrite(each.value)
                            b.erase(old)
                        print("rebuilt")
                    except NevercError:
                        pass
    """
    plugin = work.plugin(register, methods, header="from neverc_plugin import NevercError")
    assert run_lua(work, target, level, "-g", plugin).count("rebuilt") > 20000


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_lua_runs_with_shuffled_argument_registers(work, target, level):
    methods = """
        def shuffle(self, frame, module):
            arm = frame.target.architecture == "aarch64"
            general = [f"X{n}" for n in (*range(9), *range(10, 16))] if arm else (
                "RAX RCX RDX RSI RDI R8 R9 R10 R11".split())
            vector = [f"D{n}" for n in (*range(8), *range(16, 32))] if arm else (
                [f"XMM{n}" for n in range(16)])
            for function in module.functions:
                if function.convention_obstacle:
                    continue
                random = Random(function.name)
                banks = [random.sample(bank, len(bank)) for bank in (general, vector)]
                function.assign_argument_registers(
                    [name and banks[name not in general].pop()
                     for name in function.argument_registers])
                print("assigned")
    """
    register = "ctx.module_pass(phases.IR_PASS_PRE_CODEGEN, fn=self.shuffle)"
    plugin = work.plugin(register, methods, header="from random import Random")
    assert run_lua(work, target, level, "-g", plugin).count("assigned") > 50


@pytest.mark.parametrize("flags", ["-O0", "-O2", "-O0 rich", "-O2 rich"])
@pytest.mark.parametrize("point", ["post_isel", "pre_scheduler", "post_regalloc", "preemit"])
def test_whatever_can_be_inserted_can_be_emitted(work, target, point, flags):
    body = random_insertions("target.opcodes", functions=3200)
    work.write("main.c", "".join(f"void f{index}(void) {{}}\n" for index in range(3200)))
    rich = "-march=armv9.4-a+sme2" if is_arm(target) else "-march=diamondrapids"
    options = flags.replace("rich", rich).split()
    result = work.neverc(target, *options, "-c", "main.c", machine_pass(work, point, body))
    assert result.stdout.count("inserted") > 500


@pytest.mark.parametrize(
    "point",
    [
        "MIR_PASS_POST_ISEL",
        "MIR_PASS_POST_REGALLOC",
        "MIR_PASS_PREEMIT",
        "MC_EMISSION_PRE_INSTRUCTION",
    ],
)
def test_lua_survives_pushes_and_calls_everywhere(work, target, point):
    text = (
        "bl idle" if is_arm(target) else "pushfq; pushq $-1; call idle; leaq 8(%rsp), %rsp; popfq"
    )
    methods = f"""
        def machine(self, frame, function):
            with function.edit() as b:
                for each in list(function.instructions)[::5]:
                    follows_branch = each.previous and each.previous.is_terminator
                    if each.opcode != "PHI" and not follows_branch:
                        b.position_before(each)
                        b.insert_assembly({text!r})
                        print("inserted")
        def emission(self, frame):
            self.seen = getattr(self, "seen", 0) + 1
            if self.seen % 5 == 0 and frame.can_insert:
                frame.insert_code({text!r})
                print("inserted")
    """
    register = (
        f"ctx.machine_pass(phases.{point}, fn=self.machine)"
        if point.startswith("MIR")
        else f"ctx.editor(phases.{point}, fn=self.emission)"
    )
    work.write("idle.s", ".globl idle\nidle: ret\n")
    work.clang(target, "-c", "idle.s")
    hardening = ("-fstack-protector-strong", "-fpatchable-function-entry=2", "-fsanitize=kcfi")
    output = run_lua(work, target, "-O2", *hardening, "idle.o", work.plugin(register, methods))
    assert output.count("inserted") > 5000
