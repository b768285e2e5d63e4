"""A plugin's diagnostics, with ranges, notes and fix-its."""

from tests.support.probes import assert_refusals, probe

SOURCE = """
int old(int, int);
#define CALL(x) old(x, 2)
int f(int a) { return old(a, a + 1); }
int g(int a) { return CALL(a); }
"""
REPORT = """
@ctx.ast_visitor("CallExpr")
def check(frame, call):
    frame.report("warning", "100% old", code=7, at=call.base, ranges=call.arguments[1],
                 notes=[("declared here", call.callee), "no place"], fixits={call.base: "new"})
"""


def test_carets_ranges_notes_and_fixits_are_shown(work):
    work.write("in.c", SOURCE)
    errors = work.neverc(work.plugin(REPORT), "-c", "in.c", "-fdiagnostics-parseable-fixits").stderr
    assert errors.startswith(
        "in.c:3:23: warning: 100% old [test.plugin:7]\n"
        "    3 | int f(int a) { return old(a, a + 1); }\n"
        "      |                       ^~~    ~~~~~\n"
        "      |                       new\n"
        'fix-it:"in.c":{3:23-3:26}:"new"\n'
        "in.c:1:5: note: declared here\n"
        "    1 | int old(int, int);\n"
        "      |     ^\n"
        "neverc: note: no place\n"
        "in.c:4:23: warning: 100% old [test.plugin:7]\n"
    )
    assert errors.count("fix-it:") == 1, "a macro's body gets no fix-it"


def test_notes_follow_their_warning_under_w_and_werror(work):
    work.write("in.c", SOURCE)
    plugin = work.plugin(REPORT)
    assert work.neverc(plugin, "-c", "in.c", "-w").stderr == ""
    errors = work.neverc_error(plugin, "-c", "in.c", "-Werror")
    assert errors.count("error: 100% old") == errors.count("note: declared here") == 2
    assert "in.o" not in work.files()


def test_mistakes_are_refused_before_anything_is_shown(work):
    work.write("in.c", SOURCE)
    plugin = probe(
        work,
        """
        @ctx.ast_visitor("CallExpr")
        def check(frame, call):
            report = frame.report
            note(refusal(report, "note", "x"), "pass those in 'notes'")
            note(refusal(report, "ignored", "x"), "got ignored")
            note(refusal(report, "error", "x", ranges=[call.type]), "a source range")
            note(refusal(report, "error", "x", notes=[("y", frame)]), "'at'")
            note(refusal(report, "error", "x", fixits=[(frame, "y")]), "'fixits'")
            note(refusal(lambda: frame.diagnostic), "a diagnostic")
            note(refusal(lambda: frame.remark), "an optimisation remark")
            note(refusal(lambda: frame.source_edits), "collected source edits")
            if call.location.in_macro:
                note(refusal(frame.rewrite, {call.base: "x"}), "a macro's expansion")
        """,
    )
    result = work.neverc(plugin, "-c", "in.c")
    assert_refusals(result)
    assert result.stderr == ""
