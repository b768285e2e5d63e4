"""The ways of checking a project. Each takes the sources and further flags."""

import json
import sys

from tests.support import BUILD

PYTHON = {"PYTHONPATH": BUILD / "pluginsdk/python"}
RUNNERS_OWN = ("--sarif", "--baseline", "--diff-fixes", "--apply-fixes", "--only", "--since")

UNUSED = """
    ctx.rule("unused")

    @ctx.ast_visitor(["FunctionDecl", "DeclRefExpr"])
    def record(frame, node):
        if node.kind == "DeclRefExpr":
            frame.record("used", node)
        elif node.body and node.is_definition and node.name != "main":
            frame.record("defined", node, at=node, fixits={node: ""})

    @ctx.whole_project()
    def check(ctx):
        for fact in ctx.facts("defined"):
            if not ctx.facts("used", fact.symbol):
                ctx.report("warning", fact.symbol, at=fact, rule="unused", fixits=fact.fixits)
"""


def write_files(work, files):
    """Returns the sources."""
    for name, text in files.items():
        work.write(name, text)
    return [name for name in files if name.endswith(".c")]


def in_one_command(work, plugin, sources, *flags, **options):
    return work.neverc(plugin, "-fsyntax-only", "--source-root=.", *sources, *flags, **options)


def by_separate_compiles(work, plugin, sources, *flags, **options):
    for name in sources:
        work.neverc(plugin, "--write-facts", "-c", name, "-o", f"{name}.o", status=None)
    return work.neverc(plugin, "--facts-from=.", "--source-root=.", *flags, **options)


def under_the_runner(work, plugin, sources, *flags, **options):
    units = [{"directory": ".", "file": n, "arguments": ["cc", "-c", n]} for n in sources]
    work.write("compile_commands.json", json.dumps(units))
    own = [each for each in flags if each.startswith(RUNNERS_OWN)]
    passed = [each for each in flags if each not in own]
    command = (sys.executable, "-B", "-m", "neverc_plugin.run", plugin.removeprefix("-fplugin="))
    return work.run(*command, *own, "--", *passed, env=PYTHON, **options)


WAYS = [in_one_command, by_separate_compiles, under_the_runner]
