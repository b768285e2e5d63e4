"""The ir.pass.* phases: when they fire, what they hold, and what may be edited there."""

import re

import pytest

MODULE_POINTS = ["pre_opt", "pipeline_start", "early_simplification", "optimizer_early"]
MODULE_POINTS += ["optimizer_last", "post_opt", "pre_codegen"]
FUNCTION_POINTS = ["peephole", "scalar_late", "cgscc_late", "vectorizer_start", "vectorizer_end"]
LOOP_POINTS = ["late_loop", "loop_end"]
POINTS = MODULE_POINTS + FUNCTION_POINTS + LOOP_POINTS

PROGRAM = """
    #include <stdio.h>
    static int twice(int x) { return 2 * x; }
    __attribute__((noinline)) int sum(const int *values, int count) {
      int total = 0;
      for (int i = 0; i < count; i++)
        total += twice(values[i]);
      return total;
    }
    __attribute__((optnone)) int main(void) {
      int values[] = {1, 2, 3};
      printf("%d\\n", sum(values, 3));
    }
"""

ALL_IR = "[p for p in phases.ALL_PHASES if p.name.startswith('neverc.ir.')]"


def constant(point):
    return f"phases.IR_PASS_{point.upper()}"


def log_of(work, *arguments):
    """Each firing of a phase for the whole module, a function or a loop."""
    plugin = work.plugin(
        f"""
        for phase in {ALL_IR}:
            if phase not in (phases.IR_RUN_PASS, phases.IR_INLINE_DECISION):
                ctx.observer(phase, when=("before", "after"), fn=self.log)
        """,
        """
        def log(self, frame):
            assert frame.input_handle == (frame.function or frame.module)
            unit = frame.function.name if frame.function else frame.module.name
            loop = f" depth {frame.loop.depth}" if frame.loop else ""
            print(f"{frame.when} {frame.phase.name.split('.')[-1]} {unit}{loop}")
        """,
    )
    work.write("main.c", PROGRAM)
    return work.neverc(plugin, "main.c", *arguments).stdout.splitlines()


@pytest.mark.parametrize("flags", ["-O0", "-O1", "-O2", "-O2 -flto=thin", "-O3 -flto", "-Os"])
def test_every_point_fires_at_every_level(work, flags):
    log = log_of(work, "-S" if "-Os" in flags else "-c", *flags.split())
    last = ["final_verify", "write"] if "-flto" in flags else ["pre_codegen", "final_verify"]
    inside = MODULE_POINTS[1:5]
    ended = [line.split()[1] for line in log if re.fullmatch(r"after \w+ main\.c", line)]
    assert ended == ["generate", "pre_opt", *inside, "optimize", "post_opt", *last]
    for when in ("before", "after"):
        for point in FUNCTION_POINTS:
            assert {f"{when} {point} sum", f"{when} {point} main"} <= set(log)
        for point in LOOP_POINTS:
            assert f"{when} {point} sum depth 1" in log
    assert not any("printf" in line for line in log)


@pytest.mark.parametrize(
    "flags",
    ["-O2 -save-temps", "-O2 -fembed-bitcode=all", "-O2 -Xclang -disable-llvm-passes"],
)
def test_a_module_passes_each_point_once_however_its_jobs_are_split(work, flags):
    fired = [line.split()[1] for line in log_of(work, "-c", *flags.split()) if "after" in line]
    assert [fired.count(point) for point in ["generate", *MODULE_POINTS]] == [1] * 8


@pytest.mark.parametrize("flags", ["-O0", "-O2 -g", "-O2 -flto=thin", "-O1 -fsanitize=address"])
def test_idle_observers_and_passes_leave_the_object_alone(work, target, flags):
    work.write("main.c", PROGRAM.replace("#include <stdio.h>", "int printf(const char *, ...);"))
    plugin = work.plugin(f"""
        def look(frame, loop):
            assert loop.trip_count != 0
        for phase in {ALL_IR}:
            ctx.observer(phase, when=("before", "after"), fn=lambda frame: None)
            # A pass that is left to the link is noted in the bitcode.
            waits = phase == phases.IR_PASS_PRE_CODEGEN and {"lto" in flags}
            if ".pass." in phase.name and not waits:
                ctx.loop_pass(phase, fn=look)
        for phase in phases.IR_GENERATE, phases.IR_OPTIMIZE, phases.IR_RUN_PASS:
            ctx.interceptor(phase, fn=lambda frame, proceed: proceed() and None)
    """)
    work.neverc(target, *flags.split(), "-c", "main.c", "-o", "plain.o")
    work.neverc(target, *flags.split(), "-c", "main.c", "-o", "idle.o", plugin)
    assert work.read_bytes("idle.o") == work.read_bytes("plain.o")


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_an_edit_at_each_point_reaches_the_program(work, level):
    plugin = work.plugin(
        f"""
        for phase in {", ".join(map(constant, POINTS))}:
            ctx.editor(phase, fn=self.announce)
        """,
        """
        def announce(self, frame):
            function = frame.function or frame.module.function("sum")
            if function.name == "sum":
                with function.edit() as b:
                    if frame.loop:
                        b.position_at_start(frame.loop.header)
                    puts = b.declare_function("puts", "i32 (ptr)")
                    b.call(puts, b.string(frame.phase.name.split(".")[-1]))
        """,
    )
    assert set(work.compile_and_run(PROGRAM, level, plugin).split()) == {*POINTS, "12"}


def test_post_opt_follows_the_sanitizers_and_the_removal_of_dead_code(work):
    plugin = work.plugin("""
        def show(frame, module):
            print(bool(module.function("__asan_init")), bool(module.function("twice")))
        for phase in phases.IR_PASS_PRE_OPT, phases.IR_PASS_OPTIMIZER_LAST, phases.IR_PASS_POST_OPT:
            ctx.module_pass(phase, fn=show)
    """)
    work.write("main.c", PROGRAM)
    printed = work.neverc(plugin, "-O2", "-fsanitize=address", "-S", "-emit-llvm", "main.c").stdout
    assert printed.splitlines() == ["False True", "False False", "True False"]


GREETER = """
    @ctx.function_pass(phases.IR_PASS_POST_OPT)
    def greet(frame, function):
        assert frame.function == function
        with function.edit() as b:
            text = function.name.upper() if frame.awaits_lto else function.name
            b.call(b.declare_function("puts", "i32 (ptr)"), b.string(text))
"""


@pytest.mark.parametrize("lto", ["-flto", "-flto=thin"])
def test_both_halves_of_a_fat_object_get_post_opt_once(work, lto):
    work.write("main.c", PROGRAM)
    work.neverc(work.plugin(GREETER), "-O2", lto, "-ffat-lto-objects", "-c", "main.c")
    work.neverc("main.o")
    assert work.execute() == "main\nsum\n12\n"
    work.neverc("main.o", lto, "-ffat-lto-objects")
    assert work.execute() == "MAIN\nSUM\n12\n"


def test_an_ir_input_goes_through_the_passes(work):
    work.write("main.c", PROGRAM)
    work.neverc("-O2", "-S", "-emit-llvm", "main.c")
    work.neverc(work.plugin(GREETER), "main.ll")
    assert work.execute() == "main\nsum\n12\n"


def test_passes_survive_the_erasure_of_what_they_were_to_visit(work):
    plugin = work.plugin("""
        @ctx.function_pass(phases.IR_PASS_PRE_OPT)
        def visit(frame, function):
            print(function.name)
            if function.name == "first":
                with frame.module.edit() as b:
                    b.erase(frame.module.function("second"))
                    b.clone_function(function, "copy")

        @ctx.loop_pass(phases.IR_PASS_POST_OPT)
        def dissolve(frame, loop):
            assert frame.loop == loop
            print("loop", loop.depth)
            with frame.function.edit() as b:
                outer = loop.parent
                b.set_successor(outer.latches[0].terminator, 0, outer.exits[0])
    """)
    work.write(
        "main.c",
        """
        void first(void) {}
        void second(void) {}
        void third(int n) { for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) first(); }
        """,
    )
    assert work.neverc(plugin, "-c", "main.c").stdout == "first\nthird\nloop 2\n"


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_edits_that_would_upset_the_pass_managers_are_refused(work, level):
    plugin = work.plugin(
        "ctx.loop_pass(phases.IR_PASS_LOOP_END, fn=self.meddle)",
        """
        def meddle(self, frame, loop):
            def split():
                with frame.function.edit() as b:
                    b.split(loop.header.terminator)
            def edit_main():
                with frame.module.function("main").edit() as b:
                    b.alloca("i8")
            link = lambda: frame.module.link_c("int x;")
            for attempt in split, edit_main, link, lambda: frame.function.run_passes("sroa"):
                try:
                    attempt()
                except Exception as error:
                    frame.emit_remark(f"refused: {error}")
        """,
    )
    work.write("main.c", PROGRAM)
    assert work.neverc(plugin, level, "main.c").stderr.count("refused: ") == 4
    assert work.execute() == "12\n"


def test_new_calls_are_followed_by_the_inliner_unless_they_close_a_cycle(work):
    plugin = work.plugin(
        """
        ctx.option("--callee", kind="separate", value_type="string")
        ctx.function_pass(phases.IR_PASS_SCALAR_LATE, fn=self.add_call)
        """,
        """
        def add_call(self, frame, function):
            if function.name == "leaf" and not function.callees[1:]:
                with function.edit() as b:
                    b.call(frame.module.function(frame.option_value("--callee")))
        """,
    )
    source = """
        #include <stdio.h>
        void leaf(void) { puts("leaf"); }
        void middle(void) { leaf(); }
        int main(void) { middle(); }
        void bystander(void) { puts("bystander"); }
    """
    assert work.compile_and_run(source, "-O2", plugin, "--callee=bystander").startswith("bystander")
    error = work.neverc_error("-O2", plugin, "--callee=middle", "-c", "main.c")
    assert "made 'leaf' refer to 'middle'" in error
    assert "main.o" not in work.files()


@pytest.mark.parametrize("point", ["pre_opt", "scalar_late", "loop_end"])
def test_a_counter_in_a_function_without_effects_still_counts(work, point):
    plugin = work.plugin(f"""
        @ctx.function_pass({constant(point)})
        def count(frame, function):
            if function.name == "steps":
                with function.edit() as b:
                    calls = frame.module.variable("calls")
                    b.store(b.add(b.load("i32", calls), 1), calls)
    """)
    source = """
        #include <stdio.h>
        int calls;
        __attribute__((const, noinline)) static int steps(unsigned n) {
          int count = 0;
          for (; n > 1; n = n % 2 ? 3 * n + 1 : n / 2)
            count++;
          return count;
        }
        __attribute__((noinline)) static int outer(int n) { return steps(n + 5); }
        int main(int argc, char **argv) {
          calls = 0;
          int result = outer(argc);
          printf("%d %d\\n", result, calls);
        }
    """
    assert work.compile_and_run(source, "-O2", "-flto", plugin) == "8 1\n"


@pytest.mark.parametrize("point", ["pre_opt", "loop_end", "cgscc_late", "pre_codegen"])
def test_a_failing_pass_stops_the_job(work, point):
    plugin = work.plugin(f"ctx.function_pass({constant(point)}, fn=lambda frame, f: 1 / 0)")
    work.write("main.c", PROGRAM)
    error = work.neverc_error(plugin, "-O2", "-g", "-c", "main.c")
    assert error.count("plugin failed") == 1
    assert "main.o" not in work.files()


def test_standard_output_gets_the_product_only_if_no_pass_objects(work):
    plugin = work.plugin("""
        ctx.option("--object")
        @ctx.module_pass(phases.IR_PASS_POST_OPT)
        def judge(frame, module):
            if frame.option_value("--object"):
                frame.emit_error("no")
    """)
    work.write("main.c", PROGRAM)
    command = ["-S", "main.c", "-o", "-"]
    assert work.neverc(plugin, *command).stdout == work.neverc(*command).stdout
    assert work.neverc(plugin, "--object", *command, status=1).stdout == ""


def test_a_pass_needs_a_phase_with_ir_to_edit(work):
    plugin = work.plugin("ctx.module_pass(phases.IR_WRITE, fn=lambda frame, module: None)")
    work.write("main.c", PROGRAM)
    assert "expected an ir.pass.* or lto.* phase" in work.neverc_error(plugin, "-c", "main.c")
