"""ccache and sccache hit when they may, and never give what a plain build would not."""

import os
import shutil
from dataclasses import replace
from itertools import product
from pathlib import Path

import pytest

from tests.caches import project
from tests.caches.caches import build, differences, plain, write_old
from tests.support import NEVERC
from tests.support.ollvm import PROTECT

CCACHE_MODES = ["ccache-direct", "ccache-preprocessor", "ccache-depend"]
OUTER = [*CCACHE_MODES, "sccache"]
SOURCE = "[[deprecated]] int f(void);\nint g(void) { return f(); }\n"


@pytest.fixture(params=OUTER)
def cache(request, open_cache, work):
    write_old(work, "main.c", SOURCE)
    with open_cache(request.param) as opened:
        yield opened


def only(*names):
    return pytest.mark.parametrize("cache", names, indirect=True)


def check(work, cache, *arguments, compiler=NEVERC, env=None):
    """Builds with and without the cache, and returns what both gave."""
    cached = build(work, cache, *arguments, compiler=compiler, env=env)
    expected = build(work, plain(cache), *arguments, compiler=compiler, env=env)
    assert expected["status"] == 0, expected["err"]
    assert differences(cache, cached, expected) == {}
    return expected


def write_pass(work, statement):
    write_old(work, "plugin.py", project.pass_plugin("plugin", statement))
    return "-fplugin=plugin.py"


@only("ccache-direct", "ccache-depend", "sccache")
def test_each_edit_is_a_miss_and_nothing_else_is(work, cache):
    edits = ["comment", "column", "header_comment", "late_module", "response_file", "seed"]
    state = project.START
    project.write(work, state)
    results = [check(work, cache, *project.arguments_of(state))]
    for name in [*edits, "optional_data"]:
        earlier, state = state, state | {name: project.CHOICES[name][1]}
        project.write(work, state, earlier)
        results.append(check(work, cache, *project.arguments_of(state)))
        assert (results[-1] != results[-2]) == (name != "response_file")
    assert cache.hits() == 0
    project.write(work, project.START)
    assert check(work, cache, *project.arguments_of(project.START)) == results[0]
    assert cache.hits() == 1


@pytest.mark.parametrize("before", [None, "", "-O1"])
def test_a_plugin_is_added_to_a_configuration_file(work, cache, before):
    if before is not None:
        write_old(work, "etc/neverc.cfg", before)
    without = check(work, cache, "--config-user-dir=etc")
    write_old(work, "etc/neverc.cfg", f"{before or ''} {write_pass(work, 'mark(module, 1)')}")
    assert check(work, cache, "--config-user-dir=etc") != without


def test_without_plugins_a_second_build_is_a_hit(work, cache):
    check(work, cache)
    check(work, cache)
    assert cache.hits() == 1


@only("ccache-direct", "sccache")
def test_obfuscated_builds_are_cached(work, cache):
    for _ in range(2):
        check(work, cache, *PROTECT)
    assert cache.hits() == 1


@only("ccache-direct", "sccache")
@pytest.mark.parametrize(
    ("statement", "hits"),
    [("mark(module, frame.target.system)", 1), ("from os import system; system('true')", 0)],
)
def test_the_targets_system_is_not_taken_for_a_command(work, cache, statement, hits):
    plugin = write_pass(work, statement)
    for _ in range(2):
        check(work, cache, plugin)
    assert cache.hits() == hits


@only("ccache-direct", "ccache-depend", "sccache")
@pytest.mark.parametrize("extra", project.EXTRA_PASSES)
def test_what_a_pass_does_besides(work, cache, extra):
    plugin = write_pass(work, project.EXTRA_PASSES[extra])
    for value in "ab":
        write_old(work, "hidden.txt", value)
        check(work, cache, plugin, env={"HIDDEN": value})


@pytest.mark.parametrize("option", ["--sarif=out/report", "--trace-phases"])
def test_reports_of_the_run_itself(work, cache, option):
    plugin = write_pass(work, "frame.emit_warning('found')")
    for _ in range(2):
        check(work, cache, plugin, option)


def test_fixes_are_applied_once_in_each_build(work, cache):
    for _ in range(2):
        write_old(work, "main.c", "#ifdef A\n#endif A\nint f(int x) { if (x = 1); return x; }")
        build(work, cache, "--apply-fixes")
        assert work.read("main.c").count("//") == 1


LATE_READERS = {
    "visitor": "ctx.ast_visitor('CallExpr', fn=lambda frame, node: self.read(frame))",
    "parser": "ctx.observer(phases.SYNTAX_PARSE, fn=self.read)",
    "diagnostic": "ctx.observer(phases.DIAGNOSTIC_EMIT, fn=self.read)",
    "job": "ctx.observer(phases.DRIVER_EXECUTE_JOB, fn=self.read, when='after')",
    "pass": "ctx.module_pass(phases.IR_PASS_PRE_OPT, fn=lambda frame, module: self.read(frame))",
}
READ = "def read(self, frame): print(frame.read_file('late.txt'))"


@only("ccache-direct")
@pytest.mark.parametrize("register", LATE_READERS.values(), ids=LATE_READERS)
def test_ccache_does_not_keep_a_compile_that_read_a_file_late(work, cache, register):
    write_old(work, "plugin.py", work.read(work.plugin(register, READ).partition("=")[2]))
    for value in "ab":
        write_old(work, "late.txt", value)
        assert f"b'{value}'" in check(work, cache, "-fplugin=plugin.py")["out"]


@only("ccache-direct")
def test_nor_one_that_read_a_file_only_when_compiling(work, cache):
    register = """
        @ctx.editor(phases.DRIVER_BUILD_JOBS)
        def add_flag(frame):
            for job in frame.jobs:
                if "-emit-obj" in job.command:
                    job.set_command([*job.command, frame.read_file("flag").decode()])
        """
    write_old(work, "plugin.py", project.plugin("plugin", register))
    for flag in ("-O0", "-O2"):
        write_old(work, "flag", flag)
        check(work, cache, "-fplugin=plugin.py")


@only("ccache-direct")
def test_nor_one_that_imported_a_module_by_a_computed_name(work, cache):
    plugin = write_pass(work, "mark(module, __import__('LATE'.lower()).VALUE)")
    for value in "12":
        write_old(work, "late.py", f"VALUE = {value}")
        check(work, cache, plugin)


@only("ccache-direct")
def test_nor_one_whose_helper_included_a_header(work, cache):
    text = '#include "value.h"\nint value = VALUE;'
    plugin = write_pass(work, f"module.link_c({text!r}, flags=['-I.'])")
    results = []
    for value in "12":
        write_old(work, "value.h", f"#define VALUE {value}")
        results.append(check(work, cache, plugin))
    assert results[0] != results[1]
    assert b"value.h" in results[0]["out/main.d"]


@only("ccache-direct", "sccache")
def test_the_name_of_the_output_is_an_input(work, cache):
    plugin = write_pass(work, "mark(module, frame.output_path)")
    for name in "ab":
        check(work, replace(cache, command=("-c", "main.c", "-o", f"out/{name}.o")), plugin)


@only("ccache-direct", "ccache-depend", "sccache")
def test_python_path_chooses_a_module(work, cache):
    plugin = write_pass(work, "import chosen; mark(module, chosen.VALUE)")
    for folder in "ab":
        write_old(work, f"{folder}/chosen.py", f"VALUE = {folder!r}")
        check(work, cache, plugin, env={"PYTHONPATH": work / folder})


@only("ccache-direct", "ccache-depend")
def test_a_pasted_time_is_never_a_direct_hit(work, cache):
    write_old(work, "main.c", "#define JOIN(a, b) a##b\nconst char *now = JOIN(__TI, ME__);")
    assert [build(work, cache)["status"] for _ in range(2)] == [0, 0]
    assert cache.hits() == 0


@only("sccache")
def test_sccache_must_be_told_of_a_late_file(work, cache):
    write_old(work, "late.txt", "a")
    for register in LATE_READERS.values():
        refused = build(work, cache, work.plugin(register, READ))
        assert "sccache would not notice an edit of 'late.txt'" in refused["err"]
    for remedy, hits in (("ctx.bypass_caches()", 0), ("ctx.depend_on('late.txt')", 1)):
        plugin = work.plugin(f"{remedy}; {LATE_READERS['pass']}", READ)
        assert [build(work, cache, plugin)["out"] for _ in range(2)] == ["b'a'\n"] * 2
        assert cache.hits() == hits


@pytest.mark.parametrize(
    ("cache", "way"),
    [("ccache-direct", "link"), *product(["ccache-direct", "sccache"], ["script", "copy"])],
    indirect=["cache"],
)
def test_a_cache_is_recognised_in_disguise(work, cache, way):
    plugin = write_pass(work, project.EXTRA_PASSES["side_output"])
    work.write("real/neverc", f'#!/bin/sh\n"{NEVERC}" "$@"\nexit $?').chmod(0o755)
    command = (*cache.launcher, work / "real/neverc")
    if way != "script":
        (work / "front").mkdir()
        place = shutil.copy if way == "copy" else os.symlink
        place(shutil.which(*cache.launcher), work / "front/neverc")
        command = (work / "front/neverc",)
    path = f"{work / 'front'}:{work / 'real'}:{os.environ['PATH']}"
    disguised = replace(cache, launcher=command[:-1], env=cache.env | {"PATH": path})
    expected = build(work, plain(cache), plugin)
    for _ in range(2):
        assert (
            differences(cache, build(work, disguised, plugin, compiler=command[-1]), expected) == {}
        )


@only("ccache-direct", "sccache")
@pytest.mark.parametrize(("argument", "hits"), [('"-O1"', 1), ('getenv("FLAG")', 0)])
def test_a_native_plugin_is_judged_by_its_imports(work, cache, argument, hits):
    source = (Path(__file__).parents[1] / "driver/inputs/add_argument.c").read_bytes()
    plugin = work.c_plugin(source, "-includestdlib.h", f"-DADDED={argument}")
    os.utime(work / "plugin.so", (1e9, 1e9))
    for flag in ("-O0", "-O2"):
        check(work, cache, plugin, env={"FLAG": flag})
    assert cache.hits() == hits
