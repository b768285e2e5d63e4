"""The other domains' hooks inside a link, and edits that wait for one."""

import shutil
from collections import Counter

import pytest

from tests.lto.programs import BOTH, RAISE_41, WAYS, code_of, symbols
from tests.support import EXAMPLES
from tests.support.probes import notes, probe

MACHINE_PASS = "ctx.machine_pass(phases.MIR_PASS_PREEMIT, fn=self.raise_operand)"
METHODS = """
def raise_operand(self, frame, function):
    with function.edit() as b:
        for inst in function.instructions:
            for index, operand in enumerate(inst.operands):
                if operand.kind == "immediate" and operand.value == 41:
                    b.set_operand(inst, index, 42)

def stamp(self, frame, file):
    with file.edit() as b:
        b.add_section(".stamp", b"<stamp>")
"""


def test_which_ir_phases_fire_at_which_step(work, lto):
    register = """
        for phase in phases.ALL_PHASES:
            if phase.name.startswith("neverc.ir."):
                ctx.observer(phase, fn=lambda frame: frame.task_state.append(frame.phase.name[10:]))
    """
    methods = """
        def on_task_begin(self, ctx):
            ctx.state = []

        def on_task_end(self, ctx):
            note(ctx.kind, ctx.state)
    """
    result = work.neverc(probe(work, register, methods), lto, *BOTH)
    seen = {kind: Counter() for kind in ("translation_unit", "lto", "link")}
    for kind, names in notes(result):
        seen[kind].update(names)
    in_both = {"run_pass", "pass.peephole", "final_verify"}
    assert set(seen["lto"]) == in_both | {"inline_decision", "pass.pre_codegen"}
    assert seen["lto"]["pass.pre_codegen"] == (2 if "thin" in lto else 1)
    assert "pass.pre_codegen" not in seen["translation_unit"]
    assert seen["translation_unit"]["pass.optimizer_last"] == 2
    assert not seen["link"]


def test_inlining_can_be_steered(work, lto):
    register = "ctx.provider(phases.IR_INLINE_DECISION, lambda frame: frame.advise_inlining(False))"
    for options, called in (([], False), ([work.plugin(register)], True)):
        work.neverc(*options, lto, *BOTH)
        assert ("<twice>" in code_of(work, "main")) == called


@pytest.mark.parametrize("way", WAYS)
def test_back_end_hooks_run_once_in_lto_tasks(work, way, target):
    register = f"""
        {MACHINE_PASS}
        ctx.object_pass(self.stamp)
        ctx.observer(phases.MC_EMISSION_UNIT_END, fn=lambda frame: note(frame.kind))
    """
    result = work.neverc(probe(work, register, METHODS), target, *way.split(), *BOTH)
    objects = 1 if way == "-flto" else 2
    assert (notes(result), result.stderr) == (["lto"] * objects, "")
    assert work.execute() == "6 42 2"
    assert work.read_bytes("a.out").count(b"<stamp>") == objects


@pytest.mark.parametrize("way", WAYS)
def test_a_calling_convention_is_assigned_in_the_link(work, way):
    source = """
        __attribute__((noinline)) static int sum(int x, int y) { return x * y + 1; }
        int main(int argc, char **argv) { return sum(argc, argc + 2) + sum(argc + 1, argc) - 7; }
    """
    plugin = f"-fplugin={EXAMPLES / 'register_convention.py'}"
    work.compile_and_run(source, plugin, *way.split(), "-O2", "--target=x86_64-linux-gnu")
    assert "partitions" in way or "%r10" in code_of(work, "sum")


@pytest.mark.parametrize("fat", [[], ["-ffat-lto-objects"]], ids=["slim", "fat"])
def test_back_end_edits_are_never_silently_lost(work, lto, fat):
    plugin = work.plugin(MACHINE_PASS, METHODS)
    assert work.neverc(plugin, lto, *fat, "-fPIC", "-c", *BOTH).stderr == ""
    link = (lto, *fat, "main.o", "lib.o")
    for others in ([], [work.plugin(name="other")]):
        error = work.neverc_error(*others, *link)
        assert error.count("'main.o' was compiled with -flto and plugin 'test.plugin'") == 1
        assert "a.out" not in work.files()
    foreign = work.clang(*link, "-fuse-ld=lld", "-shared", "-Wl,--gc-sections", status=1)
    assert "neverc.link_needs_plugin.test.plugin" in foreign.stderr

    work.neverc(plugin, *link)
    assert work.execute() == "6 42 2"
    assert not [name for name in symbols(work) if "neverc" in name]
    if fat:
        work.neverc("main.o", "lib.o")
        assert work.execute() == "6 42 2"


def test_each_kind_of_back_end_edit_marks_the_bitcode(work):
    nothing = "fn=lambda *arguments: None"
    for register, marks in {
        f"ctx.module_pass(phases.IR_PASS_PRE_CODEGEN, {nothing})": True,
        f"ctx.provider(phases.CODEGEN_COARSE_LOWER, {nothing})": True,
        "ctx.skip_machine_pass('machine-cse')": True,
        f"ctx.editor(phases.MC_EMISSION_PRE_INSTRUCTION, {nothing})": True,
        f"ctx.object_pass({nothing})": True,
        f"ctx.observer(phases.MIR_PASS_PREEMIT, {nothing})": False,
        f"ctx.module_pass(phases.IR_PASS_POST_OPT, {nothing})": False,
    }.items():
        text = work.neverc(work.plugin(register), "-flto", "-S", "lib.c", "-o", "-").stdout
        assert ("neverc.link_needs_plugin" in text) == marks, register


def test_compiling_marked_bitcode_with_the_plugin_settles_it(work):
    plugin = work.plugin("ctx.module_pass(phases.IR_PASS_PRE_CODEGEN, fn=self.raise_41)", RAISE_41)
    work.neverc(plugin, "-flto", "-c", "lib.c", "-o", "lib.bc")
    work.neverc(plugin, "-c", "lib.bc")
    work.neverc("main.c", "lib.o")
    assert work.execute() == "6 42 2"


def test_an_outside_linker_is_refused_only_under_lto(work):
    plugin = work.plugin("ctx.module_pass(phases.LTO_POST_OPT, fn=self.raise_41)", RAISE_41)
    outside = f"--ld-path={shutil.which('ld.lld-22')}"
    work.neverc(plugin, outside, *BOTH)
    assert "needs the built-in linker" in work.neverc_error(plugin, outside, "-flto", *BOTH)
    assert "a.out" not in work.files()


@pytest.mark.parametrize("flags", ["-O0", "-save-temps", "-fsanitize=cfi -fvisibility=hidden"])
def test_edits_survive_other_ways_to_the_link(work, lto, flags):
    register = f"{MACHINE_PASS}\nctx.module_pass(phases.LTO_PRE_OPT, fn=lambda frame, module: None)"
    work.neverc(work.plugin(register, METHODS), lto, *BOTH, *flags.split())
    assert work.execute() == "6 42 2"
