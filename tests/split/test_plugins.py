"""Plugins see one whole unit, while the work between their callbacks is done in parts."""

import pytest

from neverc_plugin import phases
from tests.edits.test_late_edits import ACCEPTED, LATE, REFUSED
from tests.edits.test_promises import ANYWHERE, AT_THE_START, EARLY
from tests.split.support import FEATURES, SMALL_PARTS, count_parts
from tests.support import EXAMPLES

campaign = pytest.mark.campaign


def build(work, *flags):
    """Returns the diagnostics."""
    reported = work.neverc(SMALL_PARTS, "-O2", "-g", *flags, "-c", FEATURES, "-o", "split.o").stderr
    work.run("llvm-dwarfdump-22", "--verify", "split.o")
    work.neverc("split.o")
    return reported


@pytest.mark.parametrize(
    "registration",
    [
        "function_pass(phases.IR_PASS_PRE_OPT",
        "function_pass(phases.IR_PASS_CGSCC_LATE",
        "function_pass(phases.IR_PASS_VECTORIZER_START",
        "function_pass(phases.IR_PASS_POST_OPT",
    ],
)
def test_a_pass_sees_each_function_as_in_a_whole_compile(work, expected, registration):
    methods = """
        def on_task_begin(self, ctx):
            return []

        def visit(self, frame, function):
            function = getattr(function, "ir_function", function)
            if function.name in ("shared_static", "choose", "interpret", "main"):
                frame.task_state.append(function.name)
                frame.emit_warning(function.linkage, at=function)

        def on_task_end(self, ctx):
            ctx.emit_remark(" ".join(ctx.state))
    """
    plugin = work.plugin(f"ctx.{registration}, fn=self.visit)", methods)
    whole = work.neverc(plugin, "-O2", "-g", "-c", FEATURES).stderr
    assert "warning: internal" in whole
    assert build(work, plugin) == whole
    assert work.read_bytes("split.o") != work.read_bytes("features.o")
    assert count_parts(work, "split.o") > 1
    assert work.execute() == expected


def test_a_late_pass_shares_one_static_among_all_functions(work, expected):
    methods = """
        def count(self, frame, module):
            with module.edit() as b:
                calls = b.add_variable("calls", "i32")
                for name in "choose", "name_of":
                    b.position_before(module.function(name).blocks[0].first_insertion_point)
                    b.store(b.add(b.load("i32", calls), 1), calls)
                for leave in module.function("main").find("ret"):
                    b.position_before(leave)
                    b.set_operand(leave, 0, b.load("i32", calls))
    """
    build(work, work.plugin("ctx.module_pass(phases.IR_PASS_POST_OPT, fn=self.count)", methods))
    assert work.run("./a.out", status=12).stdout == expected


def test_an_object_pass_gets_the_merged_object(work, expected):
    register = """
        @ctx.object_pass
        def stamp(frame, obj):
            frame.emit_remark(str([section.name for section in obj.sections].count(".text")))
            with obj.edit() as b:
                b.add_section(".stamp", b"v1")
    """
    assert build(work, work.plugin(register)) == "neverc: remark: 1 [test.plugin]\n"
    assert work.execute() == expected


def test_ollvm(work, expected):
    plugin = f"-fplugin={EXAMPLES / 'ollvm/ollvm_plugin.py'}"
    build(work)
    plain = work.run("llvm-objdump-22", "-d", "split.o").stdout
    build(work, plugin, "--ollvm-sub", "--ollvm-bcf", "--ollvm-fla")
    assert len(work.run("llvm-objdump-22", "-d", "split.o").stdout) > 2 * len(plain)
    assert work.execute() == expected


def test_a_phase_that_fires_once_still_does(work):
    once = [
        phases.IR_OPTIMIZE,
        phases.IR_PASS_OPTIMIZER_EARLY,
        phases.IR_PASS_OPTIMIZER_LAST,
        phases.IR_PASS_PRE_CODEGEN,
        phases.CODEGEN_COARSE_LOWER,
        phases.MC_EMISSION_UNIT_END,
    ]
    names = [phase.name for phase in once]
    register = f"""
        for phase in phases.ALL_PHASES:
            if phase.name in {names}:
                ctx.observer(phase, fn=lambda frame: print(frame.phase.name))
    """
    printed = work.neverc(SMALL_PARTS, work.plugin(register), "-O2", "-g", "-c", FEATURES).stdout
    assert printed.split() == names


def test_a_caching_plugin_tells_split_objects_from_whole_ones(work):
    cache = f"-fplugin={EXAMPLES / 'compile_cache.py'}"
    build(work, cache)
    work.neverc(cache, "-O2", "-g", "-c", FEATURES, "-o", "split.o")
    assert count_parts(work, "split.o") == 1


def all_but_first_in_campaign(names):
    first, *rest = names
    return [first, *(pytest.param(name, marks=campaign) for name in rest)]


@pytest.mark.parametrize("name", all_but_first_in_campaign(REFUSED))
def test_a_static_that_parts_shared_still_counts_as_specialised(work, name):
    symbol, scenario = REFUSED[name]
    error = work.neverc_error(SMALL_PARTS, *scenario.arguments(work, LATE))
    assert f"'{symbol}', which LLVM has already optimised" in error
    scenario.check(work, LATE, SMALL_PARTS, declaration="ctx.keep_symbols_open()")


@pytest.mark.parametrize("name", all_but_first_in_campaign(ACCEPTED))
def test_what_llvm_has_allowed_for_is_accepted(work, name):
    ACCEPTED[name].check(work, LATE, SMALL_PARTS)


@pytest.mark.parametrize("phase", [pytest.param(EARLY, marks=campaign), LATE])
@pytest.mark.parametrize("name", all_but_first_in_campaign(ANYWHERE))
def test_no_part_keeps_a_stale_promise(work, name, phase):
    ANYWHERE[name].check(work, phase, SMALL_PARTS)


@campaign
@pytest.mark.parametrize("name", AT_THE_START)
def test_an_edit_before_the_cut_reaches_every_copy(work, name):
    AT_THE_START[name].check(work, EARLY, SMALL_PARTS)


def test_a_forbidden_call_is_still_reported_once_the_parts_are_joined(work):
    source = 'void old(void) __attribute__((error("too old")));\nvoid f(void) { old(); }'
    plugin = work.plugin("ctx.module_pass(phases.IR_PASS_POST_OPT, fn=lambda frame, module: None)")
    error = work.neverc_error(SMALL_PARTS, plugin, "-O2", "-c", work.write("in.c", source))
    assert error.count("in.c:2:16: error: call to 'old'") == 1
