"""ir.generate, ir.optimize, ir.run_pass, ir.inline_decision and the table IR_OPTIMIZATION."""

import re

import pytest

from tools.project import ROOT

PROGRAM = """
    #include <stdio.h>
    int square(int x) { int y = x * x; return y; }
    __attribute__((noinline)) int cube(int x) { return x * square(x); }
    __attribute__((always_inline)) static inline int one(void) { return 1; }
    int total(int n) { int sum = 0; for (int i = 0; i < 4; i++) sum += cube(i + n); return sum; }
    int other(int n) { int sum = 0; for (int i = 0; i < 4; i++) sum += cube(i - n); return sum; }
    int main(void) { printf("%d\\n", total(one())); }
"""


def compile_ir(work, *arguments):
    """The IR's functions by name, and what the compiler printed."""
    work.write("main.c", PROGRAM)
    result = work.neverc("-S", "-emit-llvm", "main.c", *arguments)
    bodies = re.finditer(
        r"^define [^@]*@([\w.]+).*?^}", work.read("main.ll"), re.MULTILINE | re.DOTALL
    )
    return {body[1]: body[0] for body in bodies}, result.stdout + result.stderr


def test_a_provider_generates_the_module(work):
    plugin = work.plugin("""
        @ctx.provider(phases.IR_GENERATE)
        def generate(frame):
            assert not frame.module.functions
            text = 'int puts(const char *); int main(void) { puts("provided"); }'
            frame.module.link_c(text, sharing="as_written")
    """)
    assert work.compile_and_run(PROGRAM, "-g", plugin) == "provided\n"


def test_an_interceptor_works_on_both_sides_of_generation(work):
    plugin = work.plugin("""
        @ctx.interceptor(phases.IR_GENERATE)
        def generate(frame, proceed):
            frame.module.link_c("int added(int x) { return 7; }", sharing="as_written")
            assert proceed()
            with frame.module.edit() as b:
                b.replace(frame.module.function("total"), frame.module.function("added"))
    """)
    assert work.compile_and_run(PROGRAM, plugin) == "7\n"


def test_a_replaced_pipeline_keeps_what_the_program_needs(work):
    plugin = work.plugin("""
        ctx.provider(phases.IR_OPTIMIZE, fn=lambda frame: frame.module.run_passes("mem2reg"))
        for phase in phases.IR_PASS_PIPELINE_START, phases.IR_PASS_SCALAR_LATE:
            ctx.function_pass(phase, fn=lambda frame, function: print(function.name))
    """)
    functions, printed = compile_ir(work, "-O2", "-fsanitize=address", plugin)
    assert "alloca" not in functions["square"]
    assert "@square" in functions["cube"]
    assert "@one" not in functions["main"]
    assert "asan.module_ctor" in functions
    assert printed.split().count("cube") == 2


def test_an_interceptor_sees_both_sides_of_the_pipeline_or_skips_it(work):
    plugin = work.plugin("""
        ctx.option("--skip")
        @ctx.interceptor(phases.IR_OPTIMIZE)
        def optimize(frame, proceed):
            print(len(frame.module.function("square").instructions))
            if not frame.option_value("--skip"):
                proceed()
            print(len(frame.module.function("square").instructions))
    """)
    before, after = map(int, compile_ir(work, "-O2", plugin)[1].split())
    assert before > after == 2
    assert "alloca" in compile_ir(work, "-O2", plugin, "--skip")[0]["square"]


def test_an_interceptor_wraps_each_pass(work):
    plugin = work.plugin("""
        @ctx.interceptor(phases.IR_RUN_PASS)
        def wrap(frame, proceed):
            size = lambda: len(frame.function.instructions) if frame.function else "-"
            before = size()
            assert frame.module.name == "main.c" and not frame.pass_changed
            if frame.pass_name != "inline":
                proceed()
            name = frame.function and frame.function.name
            print(frame.pass_name, name, frame.pass_is_optional, frame.pass_changed, before, size())
    """)
    functions, printed = compile_ir(work, "-O2", plugin)
    assert re.search(r"^sroa square True True \d\d 2$", printed, re.MULTILINE)
    assert "always-inline None False True - -" in printed
    assert "inline None True False - -" in printed
    assert "loop-unroll-full total True True" in printed
    assert "@square" in functions["cube"]


def test_pass_events_are_filtered_and_read_only(work):
    plugin = work.plugin("""
        @ctx.interceptor(phases.IR_RUN_PASS, only="globaldce")
        def wrap(frame, proceed):
            try:
                frame.module.run_passes("dce")
            except Exception as error:
                print(frame.pass_name, error)
            proceed()
    """)
    lines = set(compile_ir(work, "-O1", plugin)[1].splitlines())
    assert len(lines) == 1
    assert re.match("globaldce .*cannot be changed at neverc.ir.run_pass", lines.pop())


@pytest.mark.parametrize(
    ("name", "body", "message"),
    [
        ("always-inline", "None", "skipped the pass 'always-inline', which is not optional"),
        ("instcombin", "None", "did you mean 'instcombine'"),
        ("gvn", "proceed() and 1 / 0", "ZeroDivisionError"),
    ],
)
def test_mistakes_around_a_pass_fail_the_job(work, name, body, message):
    plugin = work.plugin(
        f"ctx.interceptor(phases.IR_RUN_PASS, only={name!r}, fn=lambda frame, proceed: {body})"
    )
    work.write("main.c", PROGRAM)
    assert message in work.neverc_error(plugin, "-O2", "-c", "main.c")
    assert "main.o" not in work.files()


def test_passes_are_skipped_everywhere_or_in_one_function(work):
    plugin = work.plugin(
        methods="""
        def on_task_begin(self, ctx):
            ctx.skip_passes("inline")
            ctx.skip_passes(["loop-unroll", "loop-unroll-full"], "total")
        """
    )
    functions, _ = compile_ir(work, "-O2", plugin)
    assert "@square" in functions["cube"]
    assert (functions["total"].count("@cube"), functions["other"].count("@cube")) == (1, 4)


def test_pipelines_run_by_their_text(work):
    plugin = work.plugin("""
        @ctx.module_pass(phases.IR_PASS_PRE_OPT)
        def run(frame, module):
            slots = lambda name: len(module.function(name).find("alloca"))
            old = module.function("square")
            new = old.run_passes(" sroa, instcombine , licm")
            module.run_passes("function(sroa<modify-cfg>),globaldce")
            print(slots("square"), slots("cube"))
            module.run_passes("default<O1>", include_optnone=True)
            print(slots("cube"), module.function("cube").has_attribute("optnone"))
            try:
                old.name
            except RuntimeError:
                print("stale")
    """)
    assert compile_ir(work, plugin)[1].splitlines() == ["0 1", "0 True", "stale"]


BAD_PIPELINES = {
    "": "expected a pass",
    "sroa,": "expected a pass",
    "simplifycgf": "did you mean 'simplifycfg'",
    "trigger-crash-module": "unknown optimisation pass",
    "function(sroa": "expected ')'",
    "sroa)": "expected ','",
    "sroa<x": "expected '>'",
    "sroa<x>": "invalid SROA pass parameter",
    "loop(licm)": "'licm' cannot run inside loop(...)",
    "loop-mssa(loop-unroll-full)": "cannot run inside loop-mssa(...)",
    "sroa,globaldce": "unknown function pass 'globaldce'",
    "module(" * 30: "a few levels",
}


def test_bad_pipelines_are_refused(work):
    plugin = work.plugin(f"""
        @ctx.module_pass(phases.IR_PASS_PRE_OPT)
        def run(frame, module):
            for text in {list(BAD_PIPELINES)}:
                try:
                    module.run_passes(text)
                except Exception as error:
                    print(error)
    """)
    lines = compile_ir(work, plugin)[1].splitlines()
    for line, message in zip(lines, BAD_PIPELINES.values(), strict=True):
        assert message in line


def test_every_permitted_pass_keeps_the_program_right(work):
    source = (ROOT / "neverc/domains/ir/pass_names.c").read_text()
    tables = "".join(re.findall(r"(?:OPTIMIZATIONS|UTILITIES)\[\] =(.*?);", source, re.DOTALL))
    names = sorted(set(re.findall(r"[\w-]+", tables)) - {"default"})
    plugin = work.plugin(f"""
        @ctx.module_pass(phases.IR_PASS_PRE_OPT)
        def run(frame, module):
            for name in ["sroa", *{names}]:
                module.run_passes(name)
    """)
    assert len(names) > 80
    assert work.compile_and_run(PROGRAM, "-O1", "-g", plugin) == "100\n"


def test_the_inliner_takes_advice_within_what_is_possible(work):
    plugin = work.plugin("""
        @ctx.provider(phases.IR_INLINE_DECISION)
        def contradict(frame):
            assert frame.call.function == frame.function
            wanted = not frame.will_inline
            frame.advise_inlining(wanted)
            cost, threshold = frame.inline_cost
            print(frame.call.callee.name, wanted, frame.will_inline, cost < threshold,
                  frame.inline_obstacle)
    """)
    functions, printed = compile_ir(work, "-O2", plugin)
    assert "square False False True None" in printed
    assert "cube True False False noinline function attribute" in printed
    assert "@square" in functions["cube"]

    functions, printed = compile_ir(work, "-O2", "-mllvm", "-inline-threshold=-999", plugin)
    assert "square True True False None" in printed
    assert "@square" not in functions["cube"]

    assert "-O0 has no inliner" in compile_ir(work, "-O0", plugin)[1]


def test_the_written_module_is_the_one_that_was_verified_and_observed(work):
    plugin = work.plugin("""
        for phase in phases.IR_FINAL_VERIFY, phases.IR_WRITE:
            ctx.observer(phase, when="after", fn=lambda frame: print(frame.module, end=""))
    """)
    assert compile_ir(work, "-O2", plugin)[1] == 2 * work.read("main.ll")
