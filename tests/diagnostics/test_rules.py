"""Named rules: registering them, and reporting under them."""

from tests.support.probes import assert_refusals, notes, probe

RULES = """
ctx.rule("plain", help="Says nothing", link="https://example.com/plain")
ctx.rule("strict", severity="error")
ctx.rule("hint", severity="remark")
ctx.rule("pedantic", severity="ignored")

@ctx.ast_visitor("VarDecl")
def check(frame, variable):
    frame.report("warning", "found", rule=variable.name, at=variable, notes=["because"])
"""
IN_C = """
#include <neverc/core/diagnostics.h>
#include <neverc/plugin.h>
static const NevercDiagnosticsAPI *diagnostics;
static NevercStatus enroll(void *data, NevercContext context) {
  NevercRuleDescriptor rule = {sizeof rule, .Name = "in-c", .Severity = NEVERC_RULE_REMARK};
  return diagnostics->RegisterRule(context, &rule);
}
static NevercStatus begin(void *data, NevercContext context) {
  return diagnostics->ReportUnderRule(context, NEVERC_SEVERITY_WARNING, "hello", "in-c",
      NEVERC_NO_HANDLE, (NevercHandleList){0}, (NevercNoteList){0}, (NevercFixItList){0});
}
const NevercPluginDescriptor *neverc_plugin_entry(const NevercCoreAPI *core) {
  static const NevercPluginDescriptor self = {sizeof self, NEVERC_ABI_VERSION, .Id = "test.c",
      .Name = "C", .Version = "1.0.0", .Register = enroll, .OnTaskBegin = begin};
  return NEVERC_QUERY(core, DIAGNOSTICS, &diagnostics) == NEVERC_STATUS_OK ? &self : NULL;
}
"""


def test_a_finding_has_the_tag_and_the_severity_of_its_rule(work):
    work.write("in.c", "int plain, strict, hint, pedantic;\n")
    flags = ("-fsyntax-only", "-fno-caret-diagnostics")
    result = work.neverc(work.plugin(RULES), "in.c", *flags, status=1)
    assert result.stderr.splitlines()[::2] == [
        "in.c:1:5: warning: found [test.plugin:plain]",
        "in.c:1:12: error: found [test.plugin:strict]",
        "in.c:1:20: remark: found [test.plugin:hint]",
    ]
    assert result.stderr.count("note: because") == 3


def test_a_c_plugin_reports_under_a_rule(work):
    work.write("in.c", "")
    result = work.neverc(work.c_plugin(IN_C), "in.c", "-fsyntax-only")
    assert result.stderr == "neverc: remark: hello [test.c:in-c]\n"


def test_other_plugins_read_the_rule(work):
    work.write("in.c", "int plain;\n")
    reader = "ctx.observer(phases.DIAGNOSTIC_EMIT, fn=lambda frame: note(frame.diagnostic.rule))"
    plugins = work.plugin(RULES), probe(work, reader, name="reader")
    assert notes(work.neverc(*plugins, "in.c", "-fsyntax-only")) == ["plain", None]


def test_mistakes_are_refused(work):
    work.write("in.c", "")
    register = """
    ctx.rule("needless-test")
    note(refusal(ctx.rule, "needless-test"), "already has a rule named")
    note(refusal(ctx.rule, "Bad Name"), "such as 'needless-test'")
    note(refusal(ctx.rule, "12"), "not a number")
    note(refusal(ctx.rule, "x", link="docs/x.md"), "an absolute URL")
    note(refusal(ctx.emit_warning, "m", rule="needles-test"), "did you mean 'needless-test'")
    note(refusal(ctx.report, "fatal", "m", rule="needless-test"), "got fatal")
    """
    assert_refusals(work.neverc(probe(work, register), "in.c", "-fsyntax-only"))
