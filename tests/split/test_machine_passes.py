"""Machine passes run on the parts, in turn, and see the whole module's IR."""

import pytest

from tests.split.support import FEATURES, ONE_THREAD, SMALL_PARTS, count_parts
from tests.support import EXAMPLES

LISTER = """
    def on_task_begin(self, ctx):
        self.thread = threading.get_ident()
        return []

    def visit(self, frame, function):
        assert threading.get_ident() == self.thread
        source = function.ir_function
        frame.task_state.append(function.name)
        frame.emit_warning(f"{source.linkage} of {len(source.module.functions)}", at=function)
        print(function.name)
        if frame.phase.name.endswith("preemit"):
            with function.edit() as b:
                b.position_at_start(function.blocks[0])
                b.insert_assembly("nop\\n" * len(frame.task_state))

    def on_task_end(self, ctx):
        ctx.emit_remark(" ".join(sorted(ctx.state)))
"""


def compile_with(work, plugin, *flags, **options):
    arguments = ("-O2", "-g", "-fno-caret-diagnostics", "-c", FEATURES, "-o", "out.o")
    result = work.neverc(plugin, *flags, *arguments, **options)
    return result.stdout, result.stderr, work.read_bytes("out.o")


@pytest.mark.parametrize(
    "points", ["POST_ISEL", "PRE_REGALLOC", "POST_PROLOG_EPILOG FINAL", "POST_ISEL PREEMIT"]
)
def test_each_function_comes_once_in_a_fixed_order(work, expected, points):
    register = "; ".join(
        f"ctx.machine_pass(phases.MIR_PASS_{point}, fn=self.visit)" for point in points.split()
    )
    plugin = work.plugin(register, LISTER, header="import threading")
    whole = compile_with(work, plugin)
    in_parts = compile_with(work, plugin, SMALL_PARTS)
    assert in_parts == compile_with(work, plugin, SMALL_PARTS, env=ONE_THREAD)
    assert "warning: internal" in in_parts[1]
    assert sorted(in_parts[0].splitlines()) == sorted(whole[0].splitlines())
    assert in_parts[1].count("warning: internal") == whole[1].count("warning: internal")
    assert in_parts[1].splitlines()[-1] == whole[1].splitlines()[-1]
    assert count_parts(work, "out.o") > 1
    work.neverc("out.o")
    assert work.execute() == expected


STATICS = """
    #include <stdio.h>
    #define APART __attribute__((noinline))
    static volatile long hits;
    static int mode;
    APART static int sum(int a, int b) { return a * b + hits; }
    APART int work(int x) { return x + 1; }
    APART int more(int x) { return x * 2; }
    int main(int n, char **v) {
      int result = work(n) + more(n) + sum(n, 3) * mode;
      printf("%d %ld\\n", result, hits + sum(0, 3));
    }
"""


def test_a_pass_reaches_the_statics_of_other_parts(work):
    methods = """
        def count(self, frame, function):
            with function.edit() as b:
                b.position_at_start(function.blocks[0])
                b.insert("INC64m", "RIP", 1, "NOREG", b.symbol("hits"), "NOREG")
    """
    register = 'ctx.machine_pass(phases.MIR_PASS_PREEMIT, fn=self.count, only=["work", "more"])'
    work.neverc(SMALL_PARTS, "-O2", work.plugin(register, methods), work.write("in.c", STATICS))
    assert work.execute() == "4 4\n"


def test_a_call_of_a_specialised_static_in_another_part_is_refused(work):
    methods = """
        def redirect(self, frame, function):
            call = next(each for each in function.instructions if each.callee == "work")
            with function.edit() as b:
                b.set_operand(call, 0, b.symbol("sum"))
    """
    register = 'ctx.machine_pass(phases.MIR_PASS_PREEMIT, fn=self.redirect, only=["main"])'
    plugin = work.plugin(register, methods)
    error = work.neverc_error(SMALL_PARTS, "-O2", plugin, "-c", work.write("in.c", STATICS))
    assert "'sum', which LLVM has already optimised" in error


@pytest.mark.parametrize("ending", ["", 'void bad(void) { __asm__("nonsense"); }'])
def test_the_back_ends_diagnostics_come_once_and_cost_no_second_run(work, ending):
    source = """
        void use(char *), old(void) __attribute__((warning("too old")));
        void zulu(void) { char buffer[999]; use(buffer); }
        void mike(void) { old(); }
        void alpha(void) { char buffer[888]; use(buffer); }
    """
    arguments = ["-O2", "-c", "-Wframe-larger-than=500", work.write("in.c", source + ending)]
    clangs = work.clang(*arguments, status=None)
    plugin = work.plugin(
        "ctx.machine_pass(phases.MIR_PASS_POST_ISEL, fn=lambda _, f: print(f.name))"
    )
    ours = work.neverc(SMALL_PARTS, plugin, *arguments, status=clangs.returncode)
    assert sorted(ours.stderr.splitlines()) == sorted(clangs.stderr.splitlines())
    assert sorted(ours.stdout.split()) == sorted(["zulu", "mike", "alpha"] + ["bad"] * bool(ending))


@pytest.mark.parametrize("example", ["patchable_entries.py", "clear_scratch.py"])
def test_examples(work, expected, example):
    compile_with(work, f"-fplugin={EXAMPLES / example}", SMALL_PARTS)
    assert count_parts(work, "out.o") > 1
    work.neverc("out.o")
    assert work.execute() == expected


@pytest.mark.campaign
@pytest.mark.parametrize(
    "triple", ["aarch64-linux-gnu", "arm-linux-gnueabihf", "riscv64-linux-gnu"]
)
@pytest.mark.parametrize("point", ["POST_ISEL", "POST_PROLOG_EPILOG", "PREEMIT", "FINAL"])
def test_a_barrier_leaves_the_code_right_on_other_targets(work, expected, triple, point):
    plugin = work.plugin(f"ctx.machine_pass(phases.MIR_PASS_{point}, fn=lambda frame, each: None)")
    compile_with(work, plugin, SMALL_PARTS, f"--target={triple}")
    assert count_parts(work, "out.o") > 1
    work.neverc(f"--target={triple}", "out.o", "-static")
    assert work.run(f"qemu-{triple.partition('-')[0]}", "a.out").stdout == expected
