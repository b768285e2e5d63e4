"""A small checker with named rules, and what it prints."""

from neverc_plugin.testing import parse_diagnostics

TAG = "test.plugin:atoi"
# Each call of a function is a finding: under the rule of its name, or else under a code.
REGISTER = """
ctx.rule("atoi", help="atoi cannot report errors\\nUse strtol.", link="https://example.com/atoi")
ctx.rule("strict", severity="error")
ctx.rule("hint", severity="remark")
ctx.rule("pedantic", severity="ignored")

@ctx.ast_visitor("CallExpr")
def check(frame, call):
    name = call.callee.name
    if name == "coded":
        frame.emit_warning("coded", code=7, at=call)
    elif name == "broken":
        frame.emit_error("broken", code=8, at=call)
    elif name in ("atoi", "strict", "hint", "pedantic"):
        frame.report("warning", name, rule=name, at=call, fixits={call.base: "fixed"})
"""
DECLARATIONS = (
    "int atoi(const char *), fixed(const char *), other(int), "
    "strict(), hint(), pedantic(), coded(), broken();\n"
)


def lint(work, *arguments, plugin=None, **options):
    """The diagnostics of a check, without notes. It must fail exactly if one is an error."""
    plugin = plugin or work.plugin(REGISTER)
    result = work.neverc(plugin, "-fsyntax-only", *arguments, status=None, **options)
    found = [each for each in parse_diagnostics(result.stderr) if each.severity != "note"]
    assert result.returncode == any(each.severity == "error" for each in found), result.stderr
    return found


def lines(found):
    return [each.line for each in found]


def levels(found):
    return {each.message: each.severity for each in found}
