"""A plugin is skipped only if it has said that it may be."""

import os

import pytest

from tests.incremental.support import HEADER, KEPT, OPTIONS, REUSED, rebuild, write_project
from tests.support import EXAMPLES, NEVERC

PASS = """
{declaration}
ctx.option("--value", "separate", "string")
data = ctx.read_file("data").decode()

@ctx.module_pass(phases.IR_PASS_POST_OPT)
def stamp(frame, module):
    value = frame.option_value("--value")
    with module.edit() as b:
        b.add_module_assembly(f'.ident "{{data}} {{helper.VALUE}} {{value}}"')
    {statement}
"""


@pytest.fixture(autouse=True)
def project(work):
    write_project(work)
    work.write("data", "a")
    work.write("helper.py", "VALUE = 1")


def pass_plugin(work, statement="pass", declaration="ctx.declare_cacheable()"):
    register = PASS.format(declaration=declaration, statement=statement)
    return work.plugin(register, header="import helper")


def again(work, *arguments):
    return rebuild(work, *arguments, oracle=work.neverc)


def test_a_pass_that_has_declared_nothing(work):
    plugin = pass_plugin(work, declaration="")
    assert "'test.plugin' has not called `declare_cacheable`" in again(work, plugin)


def test_the_key_has_a_plugin_s_modules_options_and_files(work):
    plugin = pass_plugin(work)
    assert [again(work, plugin, "-MD") for _ in range(2)] == [KEPT, REUSED]
    assert again(work, plugin, "--value", "other") == KEPT
    work.write("data", "b")
    assert again(work, plugin) == KEPT
    work.write("helper.py", "VALUE = 2")
    assert again(work, plugin) == KEPT


@pytest.mark.parametrize(
    ("statement", "reason"),
    [
        ("frame.emit_warning('look')", "has a diagnostic"),
        ("print('look')", "prints"),
        ("frame.write_output('out/list', 'text')", "not reusable"),
        ("frame.read_file('header.h')", "not reusable"),
        ("module.function('sum').declaration", "needs the front end"),
    ],
)
def test_what_a_declared_pass_does_besides(work, statement, reason):
    assert reason in again(work, pass_plugin(work, statement))


def test_a_plugin_s_file_that_is_edited_during_the_compile(work):
    plugin = pass_plugin(work)
    os.mkfifo(work / "pipe.h")
    work.write("main.c", '#include "pipe.h"\n')
    with work.start(NEVERC, plugin, *OPTIONS, "-c", "main.c") as compiler:
        with (work / "pipe.h").open("w"):
            work.write("data", "b")
        assert "changed during the compile" in compiler.communicate()[1]


def test_bypassing_caches(work):
    assert "bypass_caches" in again(work, work.plugin("ctx.bypass_caches()"))


def test_declaring_too_late(work):
    plugin = work.plugin(methods="def on_task_begin(self, ctx): ctx.declare_cacheable()")
    assert "can be declared in `register`" in work.neverc_error(plugin, "-c", "main.c")


def test_checkers_and_object_passes_run_on_a_reused_unit(work):
    plugin = work.plugin("""
        ctx.ast_visitor("CallExpr", fn=lambda frame, call: frame.emit_warning("a call", at=call))
        ctx.observer(phases.OBJECT_PRE_WRITE, fn=lambda frame: print("an object"))
        """)
    assert [again(work, plugin, "--sarif=out/report.sarif") for _ in range(2)] == [KEPT, REUSED]


def test_ollvm(work):
    flags = (
        f"-fplugin={EXAMPLES / 'ollvm/ollvm_plugin.py'}",
        "--ollvm-sub",
        "--ollvm-bcf",
        "--ollvm-fla",
        "-g",
    )
    assert again(work, *flags) == KEPT
    work.write("header.h", HEADER + "int unused(void);\n")
    assert again(work, *flags) == REUSED
    assert again(work, *flags, "--ollvm-seed", "5") == KEPT
