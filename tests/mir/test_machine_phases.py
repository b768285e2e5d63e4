"""When the back end's phases fire, and that watching them changes nothing."""

import pytest

from tests.mir.machine import OUTPUT, POINTS, PROGRAM, build, disassemble, is_arm, machine_pass
from tests.support import RESOURCE_DIR

WATCH_ALL = """
    for phase in phases.ALL_PHASES:
        if phase.name.startswith(("neverc.mir.", "neverc.codegen.")):
            ctx.observer(phase, when=("before", "after"), fn=self.watch)
"""

BUSY_PROGRAM = """
    #include <stdio.h>
    #include <string.h>
    struct row { long cells[9]; double weight; };
    double weigh(struct row row, int kind, ...) {
      char text[kind + 20];
      switch (kind) {
      case 0: return row.weight * 2.5;
      case 1: snprintf(text, 20, "%ld", row.cells[1]); return strlen(text);
      case 2: for (int i = 0; i < 9; i++) row.weight += row.cells[i] / (i + kind); break;
      case 3: return row.cells[3] > 7 ? row.cells[4] : -row.cells[5];
      case 4: puts("four"); break;
      }
      return row.weight;
    }
"""


def trace(work, *arguments):
    watch = """
        def watch(self, frame):
            name = frame.phase.name.removeprefix("neverc.").removeprefix("mir.pass.")
            if name in ("codegen.coarse_lower", "codegen.product_verify"):
                print(name, frame.when, frame.product_kind, (frame.product or b"-")[1:4].decode())
                assert frame.module.function("add").name == "add"
                return
            function = frame.machine_function
            if function.name == "add":
                assert function.ir_function.name == "add"
                start = function.ir_function if name == "codegen.ir_to_mir" else function
                assert frame.input_handle == start
                facts = {
                    "empty": not function.blocks,
                    "generic": any(each.opcode == "G_ADD" for each in function.instructions),
                    "ssa": function.is_ssa,
                    "virtual": function.has_virtual_registers,
                    "frame": function.stack_frame.is_final,
                }
                print(name, frame.when, *(fact for fact in facts if facts[fact]))
    """
    work.write("main.c", PROGRAM)
    result = work.neverc(work.plugin(WATCH_ALL, watch), "main.c", *arguments)
    assert result.stderr == ""
    return [line.strip() for line in result.stdout.splitlines()]


def both(name, facts):
    return [f"{name} before {facts}".strip(), f"{name} after {facts}".strip()]


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_phases_fire_in_order_with_their_content(work, target, level):
    legalized = is_arm(target) and level == "-O0"
    assert trace(work, target, level, "-c") == [
        "codegen.coarse_lower before object",
        "codegen.ir_to_mir before empty ssa virtual",
        *(both("post_legalize", "generic ssa virtual") if legalized else []),
        "codegen.ir_to_mir after ssa virtual",
        *both("post_isel", "ssa virtual"),
        *both("pre_scheduler", "virtual"),
        *both("post_scheduler", "virtual"),
        *both("pre_regalloc", "virtual"),
        *both("post_regalloc", ""),
        *both("post_prolog_epilog", "frame"),
        *both("preemit", "frame"),
        *both("final", "frame"),
        *both("codegen.mir_to_mc", "frame"),
        "codegen.coarse_lower after object ELF",
        *both("codegen.product_verify", "object ELF"),
    ]


@pytest.mark.parametrize(
    "flags",
    ["-O0", "-O2 -g", "-O2 -mbranches-within-32B-boundaries", "-Oz -S", "-O1 -gsplit-dwarf -g"],
)
def test_idle_plugins_leave_the_output_as_clang_makes_it(work, target, flags):
    idle = """
        ctx.interceptor(phases.CODEGEN_COARSE_LOWER, fn=self.wrap)
        ctx.machine_pass(phases.MIR_PASS_PRE_SCHEDULER, fn=self.read)
    """
    methods = """
        def watch(self, frame):
            pass

        def wrap(self, frame, proceed):
            proceed()

        def read(self, frame, function):
            with function.edit():
                assert str(function) and function.loops is not None
    """
    plugin = work.plugin(WATCH_ALL + idle.replace("\n    ", "\n"), methods)
    work.write("main.c", PROGRAM + BUSY_PROGRAM)
    arguments = (target, *flags.split(), "-Qunused-arguments", "-c", "main.c", "-o", "out")
    if is_arm(target):
        arguments = [each for each in arguments if not each.startswith("-mbranches")]
    work.clang(f"-resource-dir={RESOURCE_DIR}", *arguments)
    expected = {name: work.read_bytes(name) for name in work.files() if name.startswith("out")}
    work.neverc(plugin, *arguments)
    assert {name: work.read_bytes(name) for name in expected} == expected


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_an_edit_at_each_point_reaches_the_program(work, target, level):
    points = POINTS[:-1] if is_arm(target) else POINTS
    register = f"""
        for point in {points}:
            ctx.machine_pass(getattr(phases, "MIR_PASS_" + point.upper()), fn=self.pad)
        ctx.observer(phases.MIR_FINAL_VERIFY, when="after", only="add", fn=self.verified)
    """
    methods = """
        def pad(self, frame, function):
            with function.edit() as b:
                b.position_before(function.blocks[0].instructions[0])
                b.insert("NOP" if frame.target.architecture == "aarch64" else "NOOP")

        def verified(self, frame):
            print("ran", sum(each.opcode.startswith("NO")
                             for each in frame.machine_function.instructions))
    """
    result = build(work, target, level, "-g", work.plugin(register, methods))
    assert result.stdout.splitlines() == [f"ran {count + 1}" for count in range(len(points))]
    assert disassemble(work, "add").count("nop") == len(points)
    assert work.execute() == OUTPUT


def test_generic_instructions_are_edited_after_legalization(work):
    body = """
        old = find(function, "G_ADD")
        result, left, right = old.operands
        assert result.register_class is None
        with function.edit() as b:
            b.position_before(old)
            refused("expected a GPR32 register", b.insert, "ADDWrs", result, left, right, 0)
            square = b.create_register(left.value)
            b.insert("G_MUL", square, right, right)
            b.insert("G_SUB", result, square, left)
            b.erase(old)
    """
    build(work, "--target=aarch64-linux-gnu", machine_pass(work, "post_legalize", body, "add"))
    assert work.execute() == "23 10 41 0\n"


def test_a_pass_at_a_missing_point_is_reported(work, target):
    work.write("main.c", PROGRAM)
    plugin = machine_pass(work, "post_legalize", "pass")
    assert work.neverc(target, "-O2", "-c", "main.c", plugin).stderr.startswith(
        "neverc: warning: the machine pass at neverc.mir.pass.post_legalize cannot be applied: "
        "GlobalISel does not run for this target and optimisation level [test.plugin]\n"
    )


def test_a_function_that_global_isel_gives_up_on_is_reported(work):
    work.write("main.c", 'int f(void) { __asm__ goto("" :::: out); return 1; out: return 2; }')
    plugin = machine_pass(work, "post_legalize", "pass")
    result = work.neverc("--target=aarch64-linux-gnu", "-c", "main.c", plugin)
    assert "main.c:1:5: warning" in result.stderr
    assert "cannot be applied: GlobalISel cannot compile 'f'" in result.stderr


def test_a_failed_pass_leaves_no_output(work, target):
    body = """
        with function.edit() as b:
            b.erase(function.blocks[0].instructions[0])
    """
    work.write("main.c", PROGRAM)
    plugin = machine_pass(work, "post_isel", body, "add")
    assert "invalid machine code" in work.neverc_error(target, "-O2", "-c", "main.c", plugin)
    assert "main.o" not in work.files()


def test_a_machine_pass_needs_a_machine_phase(work):
    plugin = work.plugin("ctx.machine_pass(phases.CODEGEN_MIR_TO_MC, fn=lambda frame, f: None)")
    assert "expected one of the mir.pass phases" in work.neverc_error(
        plugin, "-c", "-xc", "/dev/null"
    )


def test_a_native_pass(work, target):
    plugin = work.c_plugin("""
        #include <neverc/mir/core.h>
        #include <neverc/mir/pass.h>
        #include <neverc/plugin.h>
        #include <string.h>

        static const NevercCoreAPI *core;
        static const NevercMIRAPI *mir;

        static NevercStatus correct(void *data, NevercFrame frame, NevercMachineFunction function) {
          NevercMachineInstructionList code;
          NevercMachineBuilder builder;
          NevercMachineOperand value;
          NEVERC_TRY(mir->GetFunctionInstructions(function, &code));
          NEVERC_TRY(mir->Edit(function, &builder));
          NEVERC_TRY(mir->MakeImmediate(42, &value));
          NEVERC_TRY(mir->SetOperand(builder, code.Items[0], 1, value));
          return mir->Commit(builder);
        }

        static NevercStatus add_pass(void *data, NevercContext context) {
          const NevercMIRPassAPI *passes;
          const char *only[] = {"answer"};
          NevercMachinePassDescriptor pass = {sizeof pass, NEVERC_PHASE_MIR_PASS_FINAL, correct,
                                              {only, 1}};
          NEVERC_TRY(NEVERC_QUERY(core, MIR, &mir));
          NEVERC_TRY(NEVERC_QUERY(core, MIR_PASS, &passes));
          return passes->Register(context, &pass);
        }

        const NevercPluginDescriptor *neverc_plugin_entry(const NevercCoreAPI *api) {
          static const NevercPluginDescriptor plugin = {
              .StructSize = sizeof plugin, .AbiVersion = NEVERC_ABI_VERSION, .Id = "test.native",
              .Name = "Native", .Version = "1.0.0", .Register = add_pass};
          core = api;
          return &plugin;
        }
    """)
    assert work.compile_and_run(PROGRAM, target, "-O2", plugin) == "7 10 42 0\n"
