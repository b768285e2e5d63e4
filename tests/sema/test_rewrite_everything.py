"""A plugin rewrites every node that it may, keeping its meaning. Programs must not notice."""

import pytest

from tools.debian import source_package

REWRITER = """
from neverc_plugin import Plugin

@Plugin(id="test.rewriter", name="rewriter", version="1.0.0")
class Rewriter:
    def register(self, ctx):
        ctx.ast_editor("Stmt", fn=self.rewrite, system_headers=True)

    def on_session_begin(self, ctx):
        self.edits = 0

    def on_session_end(self, ctx):
        print(self.edits)

    def rewrite(self, frame, node):
        self.edits += 1
        with node.edit() as b:
            if node.statement == node and node.parent.kind != "StmtExpr" and not is_result(node):
                b.insert_before(node, b.statements('__asm__("");'))
                b.replace(node, b.statements("int unused = 1; $0; (void)unused;", node))
            elif node.is_lvalue:
                b.replace(node, b.expression("$0", node))
            elif node.type.is_function or node.type.is_array or self.edits % 2:
                b.replace(node, b.expression("((void)0, $0)", node))
            else:
                b.replace(node, b.expression("({ $0; })", node) if node.type.is_integer else node)

def is_result(node):
    block = node.parent
    while block.is_a("LabelStmt"):
        node, block = block, block.parent
    return block.parent.kind == "StmtExpr" and block.children[-1] == node
"""


def compare(work, sources, flags, *arguments):
    work.neverc(*flags, *sources, "-lm", "-o", "plain")
    edits = work.neverc(
        work.python_plugin(REWRITER), *flags, *sources, "-lm", "-o", "edited"
    ).stdout
    assert int(edits) > 100
    assert work.execute("edited", *arguments) == work.execute("plain", *arguments)


# The programs of some other seeds never end.
@pytest.mark.parametrize(
    "seed", [2, *(pytest.param(seed, marks=pytest.mark.campaign) for seed in range(3, 11))]
)
def test_random_programs(work, seed):
    work.run("csmith", "--seed", seed, "--max-funcs", 3, "--output", "in.c")
    compare(work, ["in.c"], ["-w", "-g", "-I/usr/include/csmith", f"-O{seed % 2}"])


@pytest.mark.campaign
def test_lua(work):
    sources = [
        path for path in (source_package("lua5.4") / "src").glob("*.c") if path.stem != "luac"
    ]
    script = "local t = {} for i = 1, 999 do t[i] = ('%x'):format(i * i) end table.sort(t) "
    compare(work, sources, ["-w"], "-e", script + "print(table.concat(t), pcall(error, 2^0.5))")
