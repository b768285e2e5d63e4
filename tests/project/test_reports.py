"""Findings about a whole project are the same however it is compiled, and obey all controls."""

import json

import pytest

from neverc_plugin.testing import parse_diagnostics
from tests.project.ways import UNUSED, WAYS, in_one_command, under_the_runner, write_files

FILES = {
    "all.h": "int shared(void);\nstatic inline int spare(void) { return 1; }\n",
    "main.c": """
        #include "all.h"
        static int helper(void) { return 0; }
        int main(void) { return shared() + helper(); }
    """,
    "lib/工 具.c": """
        #include "../all.h"
        static int helper(void) { return 2; }
        int shared(void) { return 0; }
    """,
}
FOUND = ["all.h:spare", "lib/工 具.c:helper"]
every_way = pytest.mark.parametrize("check", WAYS)


def found(result, severity="warning"):
    all_shown = parse_diagnostics(result.stderr)
    return [each.message.split(" [")[0] for each in all_shown if each.severity == severity]


@every_way
def test_a_finding_has_its_line_caret_and_fix(work, check):
    sources = write_files(work, FILES)
    result = check(work, work.plugin(UNUSED), sources, "--sarif=out.sarif", "--apply-fixes")
    assert found(result) == FOUND
    assert (
        "all.h:2:19: warning: all.h:spare [test.plugin:unused]\n"
        "    2 | static inline int spare(void) { return 1; }\n"
        "      | ~~~~~~~~~~~~~~~~~~^~~~~~~~~~~~~~~~~~~~~~~~~\n"
    ) in result.stderr
    results = json.loads(work.read("out.sarif"))["runs"][0]["results"]
    assert [each["message"]["text"] for each in results if each["fixes"]] == FOUND
    region = results[0]["locations"][0]["physicalLocation"]["region"]
    assert region == {"startLine": 2, "startColumn": 19, "endLine": 2, "endColumn": 24}
    assert "spare" not in work.read("all.h") and "helper" not in work.read("lib/工 具.c")
    work.neverc(*sources)
    work.execute()


@every_way
def test_options_and_baselines_apply(work, check):
    sources, plugin = write_files(work, FILES), work.plugin(UNUSED)
    assert found(check(work, plugin, sources, "-Wno-test.plugin:unused")) == []
    raised = check(work, plugin, sources, "-Werror=test.plugin", "--sarif=old.sarif", status=1)
    assert found(raised, "error") == FOUND
    work.write("all.h", "static inline void added(void) {}\n" + FILES["all.h"])
    assert found(check(work, plugin, sources, "--baseline=old.sarif")) == ["all.h:added"]


@every_way
def test_comments_pragmas_and_settings_apply(work, check):
    source = """
        #define QUIET(n) void n##_quiet(void) {}  // NOLINT(test.plugin:unused)
        #define LOUD(n) void n##_loud(void) {}
        QUIET(a)
        LOUD(b)
        void c(void) {}  // NOLINT
        #pragma clang diagnostic push
        #pragma clang diagnostic ignored "-Wtest.plugin:unused"
        void d(void) {}
        #pragma clang diagnostic pop
        void e(void) {}
    """
    files = {"a.c": source, "old/b.c": "void f(void) {}\n"}
    files["old/.neverc-rules"] = "[rules]\ntest.plugin = off\n"
    assert found(check(work, work.plugin(UNUSED), write_files(work, files))) == ["b_loud", "e"]


@every_way
def test_a_failed_compile_gives_no_findings_and_no_fixes(work, check):
    files = FILES | {"main.c": '#include "absent.h"\n' + FILES["main.c"]}
    sources = write_files(work, files)
    result = check(work, work.plugin(UNUSED), sources, "--apply-fixes", status=1)
    assert "test.plugin:unused" not in result.stderr
    assert "is not checked" in result.stderr or "'main.c' did not compile" in result.stderr
    assert work.read("all.h") == FILES["all.h"]


@every_way
def test_fixes_are_fitted_and_nest(work, check):
    register = """
        @ctx.ast_visitor("CallExpr")
        def record(frame, call):
            frame.record("call", call.callee, at=call, fixits={call: f"{call.arguments[0]} * 2"})

        @ctx.whole_project()
        def check(ctx):
            for fact in ctx.facts("call", "twice"):
                ctx.rewrite(fact.fixits)
    """
    text = "\ufeffint twice(int);\r\nint f(int a) { return -twice(twice(a + 1)); }\r\n"
    sources = write_files(work, {"a.c": text.encode(), "b.c": "int b;\n"})
    check(work, work.plugin(register), sources, "--apply-fixes")
    expected = text.replace("-twice(twice(a + 1))", "-((a + 1) * 2 * 2)")
    assert work.read_bytes("a.c").decode() == expected


def test_a_fix_can_be_made_from_a_location(work):
    register = UNUSED.replace("fact.fixits", '{fact.location.token_range: "old_" + fact.name}')
    diff = in_one_command(work, work.plugin(register), write_files(work, FILES), "--diff-fixes")
    assert "+static inline int old_spare(void) { return 1; }\n" in diff.stdout


def test_the_runner_limits_the_findings_and_not_the_facts(work):
    sources, plugin = write_files(work, FILES), work.plugin(UNUSED)
    assert found(under_the_runner(work, plugin, sources, "--only=lib/")) == FOUND[1:]
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.com")
    for command in (["init", "-q"], ["add", "."], [*identity, "commit", "-qm", "Start"]):
        work.run("git", *command)
    work.write("all.h", FILES["all.h"] + "static inline void added(void) {}\n")
    assert found(under_the_runner(work, plugin, sources, "--since=HEAD")) == ["all.h:added"]
    assert found(under_the_runner(work, plugin, sources, "--since=HEAD", "--only=lib/")) == []


def test_the_runner_does_not_pass_over_other_languages(work):
    sources = [*write_files(work, FILES), work.write("start.S", "").name]
    plugin = work.plugin(UNUSED)
    assert "start.S is not C" in under_the_runner(work, plugin, sources, status=1).stderr
    assert found(under_the_runner(work, plugin, sources, "--whole-project")) == FOUND


def test_the_options_for_diagnostics_apply(work):
    flags = ("-fcolor-diagnostics", "-fno-caret-diagnostics", "-fdiagnostics-format=msvc")
    said = in_one_command(work, work.plugin(UNUSED), write_files(work, FILES), *flags).stderr
    assert said.startswith("\033[1mall.h(2,19): ") and "^" not in said


def test_a_finding_needs_no_place(work):
    plugin = work.plugin('ctx.whole_project(fn=lambda ctx: ctx.emit_warning("none"))')
    result = in_one_command(work, plugin, write_files(work, FILES), "--sarif=-")
    assert result.stderr == "neverc: warning: none [test.plugin]\n"
    assert '"uri": "main.c"' in result.stdout


def test_an_error_leaves_no_program(work):
    work.neverc_error(work.plugin(UNUSED), "-Werror", *write_files(work, FILES))
    assert "a.out" not in work.files()


@pytest.mark.parametrize(
    ("command", "said"),
    [
        (["-c", "lib.c"], "may compile only a part"),
        (["-c", "lib.c", "other.c"], "may compile only a part"),
        (["lib.c", "other.c", "main.o"], "may compile only a part"),
        (["-fsyntax-only", "lib.c", "other.c"], "'main.c' has no facts"),
    ],
)
def test_a_part_does_not_pass_for_the_whole(work, command, said):
    files = {"lib.c": "void f(void) {}\n", "other.c": "int x;\n"}
    write_files(work, files | {"main.c": "void f(void);\nint main(void) { f(); }\n"})
    work.neverc("-c", "main.c")
    plugin = work.plugin(UNUSED)
    (warning,) = found(work.neverc(plugin, *command, "--apply-fixes"))
    assert said in warning and work.read("lib.c") == files["lib.c"]
    assert work.neverc(plugin, *command, "--no-whole-project").stderr == ""
    assert found(work.neverc(plugin, *command, "--whole-project")) == ["f"]
