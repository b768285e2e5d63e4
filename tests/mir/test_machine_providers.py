"""Standing in for a built-in machine pass, or for the whole back end."""

import pytest

from tests.mir.machine import HEADER, OUTPUT, PROGRAM, disassemble, is_arm
from tests.split.support import SMALL_PARTS
from tests.support import CLANG


def test_skipping_a_pass_equals_disabling_it(work, target):
    work.write("main.c", PROGRAM)
    common = (target, "-O2", "-S", "main.c", "-o-")
    skipped = work.neverc(work.plugin('ctx.skip_machine_pass("block-placement")'), *common).stdout
    assert skipped == work.clang("-mllvm", "-disable-block-placement", *common).stdout
    assert skipped != work.clang(*common).stdout


SKIP_IN_ONE = """
    def mark(self, frame, function):
        with function.edit() as b:
            refused("unknown optional machine pass", b.skip_machine_passes, function, ["greedy"])
            if function.name == "first":
                b.skip_machine_passes(function, ["early-machinelicm"])
                b.skip_machine_passes(function, ["machinelicm"])
"""
TWIN_LOOPS = "".join(
    f"void {name}(volatile long *p) {{ while (*p) *p = 0x123456789{digit}; }}"
    for digit, name in enumerate(["first", "second"])
)


@pytest.mark.parametrize("mode", ["-O2", "-flto", "-flto=thin", SMALL_PARTS, "--incremental=store"])
def test_a_function_carries_the_passes_that_it_skips(work, mode):
    def opcodes(name, file):
        found = [line.split()[0] for line in disassemble(work, name, file)]
        return found[: found.index("retq")]

    work.write("a.c", TWIN_LOOPS)
    plugin = work.plugin(
        "ctx.declare_cacheable(); ctx.function_pass(phases.IR_PASS_POST_OPT, fn=self.mark)",
        SKIP_IN_ONE,
        header=HEADER,
    )
    common = ("-O2", "-fPIC", "-shared")
    work.neverc("-O2", "-fPIC", "-c", "a.c", mode, plugin)
    work.neverc(*common, "a.o", "-o", "ours")
    work.clang(*common, "a.c", "-o", "with")
    disabled = ("-mllvm", "-disable-machine-licm", "-mllvm", "-disable-postra-machine-licm")
    work.clang(*common, "a.c", *disabled, "-o", "without")
    assert opcodes("first", "ours") == opcodes("first", "without") != opcodes("first", "with")
    assert opcodes("second", "ours") == opcodes("second", "with")


def test_every_optional_pass_can_be_skipped(work, target):
    plugin = work.plugin("""
        print(*ctx.optional_machine_passes)
        for name in ctx.optional_machine_passes:
            ctx.skip_machine_pass(name)
    """)
    work.write("main.c", PROGRAM)
    bisect = ("-mllvm", "-opt-bisect-limit=-1")
    result = work.neverc(target, "-O2", "main.c", plugin, *bisect)
    assert work.execute() == OUTPUT

    def asking(log):
        return {line.split(") ")[1].split(" on ")[0] for line in log.splitlines() if ") " in line}

    foreign = ("x86", "lrshrink", "post-RA") if is_arm(target) else ("aarch64", "postmisched")
    foreign += ("arm-", "riscv-")
    optional = {name for name in result.stdout.split() if not name.startswith(foreign)}
    assert optional <= asking(work.clang(target, "-O2", "-c", "main.c", *bisect).stderr)
    assert not optional & asking(result.stderr)


def test_a_replacement_edits_and_chooses_for_each_function(work, target):
    methods = """
        def place(self, frame, function):
            assert frame.phase == phases.MIR_PASS_POST_PROLOG_EPILOG
            passes = frame.machine_pipeline
            assert passes.index("prologepilog") < passes.index("block-placement")
            if function.name != "nested":
                with function.edit() as b:
                    b.position_at_start(function.blocks[0])
                    b.insert("NOP" if frame.target.architecture == "aarch64" else "NOOP")
            elif frame.option_value("--keep"):
                frame.keep_machine_pass()
    """
    register = 'ctx.option("--keep"); ctx.replace_machine_pass("block-placement", fn=self.place)'
    plugin = work.plugin(register, methods)
    assert work.compile_and_run(PROGRAM, target, "-O2", plugin) == OUTPUT
    assert disassemble(work, "add")[0] == "nop"

    def opcodes(file):
        return [line.split()[0] for line in disassemble(work, "nested", file) if "nop" not in line]

    work.neverc(target, "-O2", "-c", "main.c", plugin, "--keep")
    work.clang(target, "-O2", "-c", "main.c", "-o", "clang.o")
    assert opcodes("main.o") == opcodes("clang.o") != opcodes("a.out")

    warning = "the replacement of 'block-placement' cannot be applied"
    assert warning in work.neverc(target, "-O0", "-c", "main.c", plugin).stderr


def test_mistakes_in_replacing_passes(work):
    register = """
        refused("did you mean 'machine-cse'", ctx.skip_machine_pass, "machine_cse")
        refused("unknown optional machine pass", ctx.skip_machine_pass, "prologepilog")
        ctx.skip_machine_pass("machine-cse")
        ctx.skip_machine_pass("machine-cse")
        refused("both", lambda: ctx.replace_machine_pass("machine-cse", fn=lambda frame, f: None))
        ctx.machine_pass(phases.MIR_PASS_FINAL, fn=self.run)
    """
    methods = """
        def run(self, frame, function):
            refused("does not replace", frame.keep_machine_pass)
            refused("only at neverc.codegen.coarse_lower", frame.set_product, b"")
            print("ran")
    """
    work.write("main.c", "void f(void) {}")
    assert (
        work.neverc("-c", "main.c", work.plugin(register, methods, header=HEADER)).stdout == "ran\n"
    )


def test_another_back_end_provides_the_object(work, target):
    methods = f"""
        def lower(self, frame):
            assert frame.product is None
            text = str(frame.module).replace("ret i32 41", "ret i32 42").encode()
            command = ["{CLANG}", "{target}", "-c", "-xir", "-", "-o-"]
            frame.set_product(subprocess.run(command, input=text, capture_output=True).stdout)
    """
    register = "ctx.provider(phases.CODEGEN_COARSE_LOWER, fn=self.lower)"
    plugin = work.plugin(register, methods, header="import subprocess")
    assert work.compile_and_run(PROGRAM, target, plugin) == "7 10 42 0\n"
    assert "-gsplit-dwarf" in work.neverc_error(
        target, "-g", "-gsplit-dwarf", "-c", "main.c", plugin
    )


def test_an_interceptor_changes_the_product(work, target):
    methods = """
        def lower(self, frame, proceed):
            assert proceed() and frame.product_kind == "assembly"
            frame.set_product(frame.product.replace(b"41", b"43"))
    """
    plugin = work.plugin("ctx.interceptor(phases.CODEGEN_COARSE_LOWER, fn=self.lower)", methods)
    work.write("main.c", PROGRAM)
    work.neverc(target, "-S", "main.c", plugin)
    work.neverc(target, "main.s")
    assert work.execute() == "7 10 43 0\n"


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ("pass", "did not call set_product"),
        ("frame.set_product(b'')", "not an ELF file"),
        ("proceed(); frame.set_product(frame.product[:100])", "cut short"),
        (
            "proceed(); p = frame.product; frame.set_product(p[:18] + b'\\3\\1' + p[20:])",
            "another machine",
        ),
        (
            "proceed(); p = frame.product; frame.set_product(p[:16] + b'\\2' + p[17:])",
            "relocatable",
        ),
    ],
)
def test_a_bad_product_is_refused(work, change, problem):
    methods = f"def lower(self, frame, proceed):\n    {change}"
    plugin = work.plugin("ctx.interceptor(phases.CODEGEN_COARSE_LOWER, fn=self.lower)", methods)
    work.write("main.c", "void f(void) {}")
    assert problem in work.neverc_error("-c", "main.c", plugin)
    assert "main.o" not in work.files()
