"""The phases of the back end outside ELF, and the refusal of those that a target lacks."""

import pytest

from tests.support.foreign import BARE_LINKS, FLAVORS, bare_link

SOURCE = """
int other(int, ...);
static int table[64];
int start(int a, int b) {
  char buffer[200];
  for (int i = 0; i < a; i++)
    switch (other(i, 1.5, buffer)) {
    case 0: b += 3; break;
    case 1: b ^= table[b]++; break;
    case 2: b *= 7; break;
    case 3: b -= buffer[b]; break;
    default: buffer[i] = 1;
    }
  return b;
}
"""
NEED_REGISTERS = "post_legalize", "pre_regalloc", "post_regalloc"

OBSERVE_ALL = """
self.unseen = set()
for phase in phases.ALL_PHASES:
    domain, name = phase.name.split(".")[1], phase.name.split(".")[-1]
    if domain in ("mir", "mc", "codegen", "object") and name not in LEFT_OUT:
        self.unseen.add(phase.name)
        ctx.observer(phase, when=("before", "after"), fn=self.see)
"""
SEE = """
def see(self, frame):
    self.unseen.discard(frame.phase.name)
    if frame.phase.name.startswith("neverc.mir.pass"):
        for block in frame.machine_function.blocks:
            assert all(str(each) and str(each.operands) for each in block.instructions)

def on_session_end(self, ctx):
    print(*sorted(name.rpartition(".")[2] for name in self.unseen))
"""


@pytest.mark.parametrize("triple", BARE_LINKS)
@pytest.mark.parametrize("level", ["-O2", pytest.param("-O0", marks=pytest.mark.campaign)])
def test_observers_fire_and_leave_the_object_as_clangs(work, triple, level):
    work.write("start.c", SOURCE)
    left_out = NEED_REGISTERS if "wasm" in triple else ()
    plugin = work.plugin(OBSERVE_ALL, SEE, header=f"LEFT_OUT = {left_out}")
    flags = f"--target={triple}", level, "-mno-incremental-linker-compatible", "-c", "start.c"
    work.clang(*flags)
    expected = work.read_bytes("start.o")
    unseen = set(work.neverc(*flags, plugin).stdout.split())
    # These wait for an edit, a request, GlobalISel or a branch that can be relaxed.
    assert unseen <= {"final_verify", "decode", "post_legalize", "relaxation_round"}
    assert work.read_bytes("start.o") == expected


@pytest.mark.parametrize(
    ("triple", "level"),
    [(each, "machine") for each in BARE_LINKS]
    + [(each, "emission") for each in BARE_LINKS if "wasm" not in each],
)
def test_inserted_instructions_reach_the_object(work, triple, level):
    work.write("start.c", SOURCE)
    register = {
        "machine": "ctx.machine_pass(phases.MIR_PASS_PREEMIT, fn=self.machine)",
        "emission": "ctx.editor(phases.MC_EMISSION_PRE_INSTRUCTION, fn=self.emission)",
    }
    plugin = work.plugin(
        register[level],
        """
        def machine(self, frame, function):
            with function.edit() as b:
                for call in [i for k in function.blocks for i in k.instructions if i.is_call]:
                    b.position_before(call)
                    b.insert("NOP") if "wasm" in frame.target_triple else b.insert_assembly("nop")

        def emission(self, frame):
            if frame.mc_instruction.opcode.startswith(("CALL", "BL")):
                frame.insert_code("nop")
        """,
    )
    work.neverc(f"--target={triple}", "-O2", "-c", "start.c", plugin)
    lines = work.run("llvm-objdump-22", "-d", "--no-show-raw-insn", "start.o").stdout.splitlines()
    names = [line.split()[1] for line in lines if line.startswith(" ") and line.split()[1:]]
    calls = [i for i, name in enumerate(names) if name in ("call", "callq", "bl")]
    assert calls
    # WebAssembly pushes the arguments in between.
    assert (
        names.count("nop") == len(calls)
        if "wasm" in triple
        else {names[i - 1] for i in calls} == {"nop"}
    )


def check_refusal(work, plugin, phase, triple, *arguments):
    message = work.neverc_error("-v", *arguments, plugin)
    assert f"plugin 'test.plugin' needs neverc.{phase}, which the target '{triple}" in message
    assert "-cc1" not in message
    assert work.files() == {"start.c", "twice.c", "plugin.py"}


@pytest.mark.parametrize("triple", FLAVORS)
def test_a_link_stage_is_refused_before_any_work(work, sources, triple):
    plugin = work.plugin("ctx.link_pass(phases.LINK_GC, fn=lambda frame, link: link.keep('twice'))")
    check_refusal(work, plugin, "link.gc", triple.partition("-")[0], *bare_link(triple), *sources)


@pytest.mark.parametrize("mode", ["-c", "-flto"])
def test_webassembly_has_no_register_allocation(work, sources, mode):
    plugin = work.plugin(
        "ctx.machine_pass(phases.MIR_PASS_POST_REGALLOC, fn=lambda frame, f: None)"
    )
    flags = "--target=wasm32-wasip1", mode, *sources
    check_refusal(work, plugin, "mir.pass.post_regalloc", "wasm32", *flags)


def test_webassemblys_encoded_instructions_are_read_only(work, sources):
    plugin = work.plugin("ctx.editor(phases.MC_EMISSION_PRE_INSTRUCTION, fn=lambda frame: None)")
    message = work.neverc_error("--target=wasm32-wasip1", "-c", *sources, plugin)
    assert (
        "pre_instruction, which the target 'wasm32-unknown-wasip1' only lets it observe" in message
    )


@pytest.mark.parametrize("phase", ["POST_ISEL", "PREEMIT"])
def test_a_machine_pass_changes_a_running_program(work, system, phase):
    flags, run = system
    plugin = work.plugin(
        f"ctx.machine_pass(phases.MIR_PASS_{phase}, fn=self.edit, only='answer')",
        """
        def edit(self, frame, function):
            with function.edit() as b:
                b.position_at_start(function.blocks[0])
                b.insert("NOP" if frame.object_format == "wasm" else "NOOP")
                for instruction in function.instructions:
                    for index, operand in enumerate(instruction.operands):
                        if str(operand) == "1234":
                            b.set_operand(instruction, index, 4321)
        """,
    )
    work.write("answer.c", "int answer(int n) { return n ^ 1234; }\n")
    work.write(
        "main.c", '#include <stdio.h>\nint answer(int);\nint main() { printf("%d", answer(0)); }'
    )
    work.neverc(*flags, "-O1", "answer.c", "main.c", plugin, "-o", "app.exe")
    assert run(work, "app.exe") == "4321"
