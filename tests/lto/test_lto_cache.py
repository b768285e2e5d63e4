"""The ThinLTO cache serves a module only if the same plugins would make the same of it."""

import pytest

from tests.lto.programs import BOTH, RAISE_41
from tests.support.probes import notes, probe

REPORT = """
def on_task_end(self, ctx):
    if ctx.kind == "link":
        note([each.is_cached for each in ctx.lto_inputs])
"""
LINK = ("main.o", "lib.o", "-Wl,--thinlto-cache-dir=cache")
HIT, MISS = [True, True], [False, False]


@pytest.fixture
def link(work):
    """Links with a cache. Gives the program's second number, and which inputs were cached."""
    work.neverc("-flto=thin", "-c", *BOTH)

    def run(*options, **keywords):
        result = work.neverc(*LINK, *options, **keywords)
        return int(work.execute().split()[1]), *notes(result)

    return run


def raiser(work, step, more=""):
    register = f"""
        ctx.option("--step", "separate", "int")
        ctx.module_pass(phases.LTO_POST_OPT, lambda frame, m: self.raise_41(frame, m, {step}))
        {more}
    """
    return probe(work, register, RAISE_41 + REPORT, header="import os")


def test_plugins_and_their_options_are_in_the_key(work, link):
    assert link() == (41,)
    plugin = raiser(work, "frame.option_value('--step', 1)")
    assert link(plugin) == (42, MISS)
    assert link(plugin) == (42, HIT)
    assert link(plugin, "--step=2") == (43, MISS)
    assert link(raiser(work, 5)) == (46, MISS)
    assert link() == (41,)


def test_a_plugin_adds_to_the_key(work, link):
    plugin = raiser(work, "int(os.environ['STEP'])", "ctx.add_lto_cache_key(os.environ['STEP'])")
    assert link(plugin, env={"STEP": 1}) == (42, MISS)
    assert link(plugin, env={"STEP": 2}) == (43, MISS)
    assert link(plugin, env={"STEP": 1}) == (42, HIT)


@pytest.mark.parametrize(("early", "again"), [("ctx.depend_on('step')", HIT), ("", MISS)])
def test_a_file_that_a_pass_reads_is_never_stale(work, link, early, again):
    plugin = raiser(work, "int(frame.read_file('step'))", early)
    work.write("step", "1")
    assert link(plugin) == (42, MISS)
    assert link(plugin) == (42, again)
    work.write("step", "2")
    assert link(plugin) == (43, MISS)


def test_the_cache_can_be_bypassed(work, link):
    plugin = raiser(work, 1, "ctx.bypass_lto_cache()")
    assert link(plugin) == link(plugin) == (42, MISS)


def test_the_object_of_a_failed_task_is_not_cached(work, link):
    register = "ctx.observer(phases.OBJECT_COMMIT, fn=lambda frame: frame.emit_error('too big'))"
    plugin = work.plugin(register)
    assert link() == (41,)
    for _ in range(2):
        assert work.neverc_error(plugin, *LINK).count("too big") == 2


def test_code_that_the_back_end_rejects_is_not_cached(work, link):
    register = """
        @ctx.module_pass(phases.LTO_POST_OPT)
        def spoil(frame, module):
            with module.edit() as b:
                b.add_module_assembly("wrong")
    """
    plugin = work.plugin(register)
    assert link() == (41,)
    for _ in range(2):
        assert "invalid instruction" in work.neverc_error(plugin, *LINK)


@pytest.mark.parametrize(
    ("register", "methods"),
    [
        ("ctx.module_pass(phases.LTO_POST_OPT, lambda f, m: f.emit_warning('seen'))", ""),
        ("ctx.module_pass(phases.LTO_POST_OPT, lambda f, m: print('seen', file=sys.stderr))", ""),
        (
            "ctx.module_pass(phases.LTO_POST_OPT, lambda f, m: self.seen.append('seen'))",
            "def on_session_end(self, ctx): ctx.emit_remark(' '.join(self.seen))",
        ),
    ],
)
def test_what_plugins_say_of_a_module_is_not_lost(work, link, register, methods):
    plugin = work.plugin(f"self.seen = []; {register}", methods, header="import sys")
    assert link() == (41,)
    for _ in range(2):
        assert work.neverc(plugin, *LINK).stderr.count("seen") == 2


def test_an_undeclared_environment_variable_is_never_stale(work, link):
    plugin = raiser(work, "int(os.environ['STEP'])")
    assert [link(plugin, env={"STEP": step})[0] for step in (1, 2)] == [42, 43]
