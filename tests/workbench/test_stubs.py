"""What the pinned mypy makes of plugins, given the SDK's stubs."""

import re
from textwrap import dedent

import pytest

from tests.support import BUILD, ROOT
from tests.support.probes import notes, probe
from tools import conda
from tools.generate.headers import read_headers
from tools.generate.names import names_module

# Each line with a comment must get that error, and no other line any.
TYPED = """
    from neverc_plugin import (
        BaseFrame, Context, Frame, IRFunction, IRPassPreOptFrame, Node, PrepTokenFrame,
        SemaAnalyzeFrame, names, phases,
    )
    from neverc_plugin.domains import prep

    def as_released(frame: Frame) -> None:
        print(frame.token, frame.module, frame.link)

    def anywhere(frame: BaseFrame) -> None:
        print(frame.phase, frame.option_value("--x"))
        print(frame.token)  # attr-defined
        print(frame.when == "after")
        print(frame.when == "afterwards")  # comparison-overlap

    def token(frame: PrepTokenFrame) -> None:
        anywhere(frame)
        print(frame.token.kind == "l_paren")
        print(frame.token.kind == "lparen")  # comparison-overlap
        print(frame.module)  # attr-defined

    def visit(frame: SemaAnalyzeFrame, node: Node) -> None:
        kind: names.NodeKind = node.kind
        text: str = node.kind
        print(kind == "CallExpr", node.is_a("Expr"), node.operator == "<<=")
        print(node.kind == "CalExpr")  # comparison-overlap
        print(node.kind == "Expr")  # comparison-overlap
        print(node.operator == "=<")  # comparison-overlap
        print(node.type.kind == "Pointer")  # comparison-overlap
        print(node.walk("CallExpr"), node.walk([text]))

    def rewrite(frame: IRPassPreOptFrame, function: IRFunction) -> None:
        print(frame.module, function.linkage == "weak_odr", function.find("getelementptr"))
        print(function.instructions[0].opcode == "gep")  # comparison-overlap

    def register(ctx: Context) -> None:
        ctx.observer(phases.PREP_TOKEN, fn=token)
        ctx.editor(prep.TOKEN, fn=token, enabled_by="--x")
        ctx.editor(phases.PREP_TOKEN, fn=as_released)
        ctx.editor(phases.PREP_TOKEN, fn=anywhere)
        ctx.editor("neverc.prep.token", fn=as_released)
        ctx.editor(phases.LINK_GC, fn=token)  # arg-type
        ctx.function_pass(phases.LTO_POST_OPT, fn=rewrite, only="main")
        ctx.ast_visitor(["CallExpr", "Decl"], fn=visit)
        for phase in phases.ALL_PHASES:
            ctx.observer(phase, fn=anywhere)
"""


@pytest.mark.campaign
def test_mypy_finds_misspelt_names_and_what_a_phase_lacks(work):
    source = dedent(TYPED)
    work.write("typed.py", source.encode())
    mypy = conda.environment("lint") / "bin/mypy"
    env = {"MYPYPATH": BUILD / "pluginsdk/python"}
    output = work.run(mypy, "--strict", "typed.py", env=env, status=1).stdout
    found = re.findall(r"^(\S+):(\d+): error: .*\[([\w-]+)\]$", output, re.MULTILINE)
    lines = enumerate(source.splitlines(), 1)
    expected = [("typed.py", str(n), line.split("# ")[1]) for n, line in lines if "# " in line]
    assert found == expected, output


def test_the_types_exist_at_run_time(work):
    work.write("a.c", "int x;")
    header = "from neverc_plugin import BaseFrame, Frame, SemaAnalyzeFrame, StackFrame, names"
    register = """
        @ctx.observer(phases.SEMA_ANALYZE, "after")
        def look(frame: SemaAnalyzeFrame):
            note(type(frame) is SemaAnalyzeFrame is BaseFrame is Frame, StackFrame is Frame)
            note(frame.unit.kind in names.NodeKind.__args__)
    """
    assert notes(work.neverc(probe(work, register, header=header), "-c", "a.c")) == [
        (True, False),
        True,
    ]


def test_the_sets_of_names_are_current():
    generated = names_module(read_headers(ROOT / "pluginsdk/include"))
    checked_in = (ROOT / "pluginsdk/python/neverc_plugin/names.py").read_text()
    assert checked_in == generated, "run `make generate`"
