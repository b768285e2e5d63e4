"""Visitors, matchers, parents, constants and the control-flow graph."""

import pytest

from tests.ast.probe import Refused, ask, table_test

SOURCE = """
#include <stdlib.h>
enum { BASE = 40 };
const char *const greeting = "hello";
int parse(const char *a, const char *b) {
  for (int i = 0; i < 2; i++)
    if (atoi(a) > atoi(b + 1)) return (short)(BASE + 2);
  return 1 / 0 + (int)(2.5 * 2) + rand();
}
"""
CALLS = 'callExpr(callee(functionDecl(hasName("atoi"))), hasArgument(0, expr().bind("text")))'
TYPED = 'varDecl(hasName("i"), hasType(qualType().bind("type"))).bind("all")'

test_query = table_test(
    SOURCE,
    {
        "decl('parse').walk(['CallExpr', 'ReturnStmt'])": [
            "atoi(a)",
            "atoi(b + 1)",
            "return (short)(BASE + 2);",
            "return 1 / 0 + (int)(2.5 * 2) + rand();",
            "rand()",
        ],
        "[n.name for n in unit.walk('FunctionDecl', system_headers=False)]": ["parse"],
        "len(unit.walk('FunctionDecl')) > 50": True,
        "all(child.parent == n for n in decl('parse').walk() for child in n.children)": True,
        "kinds(one('Expr', 'atoi(a)').ancestor(*k) for k in (['Decl'], ['ForStmt', 'IfStmt']))": [
            "FunctionDecl",
            "IfStmt",
        ],
        "decl('greeting').ancestor('FunctionDecl')": None,
        "kinds(n.statement for n in (one('CallExpr', 'atoi(a)'), decl('i')))": [
            "IfStmt",
            "ForStmt",
        ],
        "decl('greeting').statement": None,
        f"[(m.node, m.names, m.bound('text')) for m in unit.find({CALLS!r})]": [
            ["atoi(a)", ["text"], "a"],
            ["atoi(b + 1)", ["text"], "b + 1"],
        ],
        f"[(m := unit.find({TYPED!r})[0]).bound_type('type'), m.bound('all')]": [
            "int",
            "int i = 0",
        ],
        f"unit.find({TYPED!r})[0].bound('type')": Refused("is no node"),
        f"unit.find({TYPED!r})[0].bound('typo')": Refused("did you mean 'type'"),
        "[m.node for m in unit.find('callExpr(hasAncestor(forStmt()))', system_headers=False)]": [
            "atoi(a)",
            "atoi(b + 1)",
        ],
        "len(decl('parse').find('functionDecl(forEachDescendant(callExpr().bind(\"c\")))'))": 3,
        "[decl(n).matches('functionDecl(\\n isDefinition())\\n') for n in ('parse', 'rand')]": [
            1,
            0,
        ],
        "unit.find('qualType()')": Refused("must describe a declaration"),
        "unit.find('expr(' * 1000)": Refused("at most 256 levels"),
        "[one('Expr', t).evaluate() for t in ('(BASE + 2)', '2.5 * 2', 'rand()', '1 / 0')]": [
            42,
            5.0,
            None,
            None,
        ],
        "[decl(n).evaluate() for n in ('BASE', 'greeting', 'a', 'parse')]": [
            40,
            "hello",
            None,
            None,
        ],
    },
)

FLOW = """
_Noreturn void die(void); void release(int *);
int f(int a, int b) {
  int x = 1, y __attribute__((cleanup(release))) = 2;
  if (a && b) die();
  while (1) if (x++ > 9) break;
  switch (a) { case 1: case 2: return x; }
  return 0;
  x = 7;
}
"""
GRAPH = "decl('f').cfg"


def block_with(text):
    return f"next(b for b in {GRAPH}.blocks if {text!r} in map(str, b.nodes))"


test_flow = table_test(
    FLOW,
    {
        f"[(g := {GRAPH}).entry.index, g.entry.nodes, g.exit.successors, g == {GRAPH}]": [
            0,
            [],
            [],
            True,
        ],
        f"[n.name or n.text for n in {GRAPH}.entry.successors[0].nodes]": [*"1x2yaa"],
        f"[(b := {GRAPH}.entry.successors[0]).terminator, b.condition, b.if_true.condition]": [
            "a && b",
            "a",
            "b",
        ],
        f"{block_with('die()')}.successors": [],
        f"[(b := {block_with('x++ > 9')}).if_true.terminator, len(b.successors)]": ["break;", 2],
        f"[b.if_false for b in {GRAPH}.blocks if b.terminator == one('WhileStmt')]": [None],
        f"[(s.label and s.label.operand, b.if_true) for b in {GRAPH}.blocks"
        " if b.terminator == one('SwitchStmt') for s in b.successors]": [
            ["1", None],
            ["2", None],
            [None, None],
        ],
        f"kinds({block_with('return x;')}.nodes[-2:])": ["ReturnStmt", "CleanupAttr"],
        f"[{block_with('x = 7')}.is_reachable, {block_with('die()')}.is_reachable]": [False, True],
        f"all(b in s.predecessors for b in {GRAPH}.blocks for s in b.successors)": True,
        "decl('die').cfg": Refused("a function with its body"),
    },
)


@pytest.mark.parametrize("mode", ["-fsyntax-only", "-c"])
def test_visitors_and_matchers_run_in_the_compile(work, mode):
    work.write("in.c", SOURCE)
    plugin = work.plugin(
        f"""
        ctx.ast_visitor("CallExpr", fn=lambda frame, call: print(call.callee.name))
        ctx.ast_visitor(["ExplicitCastExpr", "EnumDecl"], fn=lambda frame, node: print(node.kind))
        ctx.ast_visitor("FunctionDecl", system_headers=True, fn=self.system)
        ctx.match({CALLS!r}, fn=self.warn)
        """,
        """
        def system(self, frame, function):
            if function.name == "qsort":
                print("qsort")

        def warn(self, frame, match):
            frame.emit_warning(f"unchecked: {match.bound('text')}", code=12, at=match)
        """,
    )
    result = work.neverc(plugin, mode, "-Wno-division-by-zero", "in.c")
    assert result.stdout.split() == [
        *("atoi", "atoi", "rand"),
        *("EnumDecl", "CStyleCastExpr", "CStyleCastExpr"),
        "qsort",
    ]
    assert "in.c:6:19: warning: unchecked: b + 1 [test.plugin:12]" in result.stderr
    assert ("in.o" in work.files()) == (mode == "-c")


@pytest.mark.parametrize(
    ("registration", "message"),
    [
        ("ctx.ast_visitor('CalExpr', fn=print)", "did you mean 'CallExpr'"),
        ("ctx.ast_visitor([], fn=print)", "at least one node kind"),
        ("ctx.match('calExpr()', fn=print)", "Matcher not found: calExpr"),
        ("ctx.ast_editor('NonNullAttr', fn=print)", "declarations, statements or expressions"),
        (
            "ctx.editor(phases.SEMA_EXTENSION_EXPRESSION, only='IfStmt', fn=print)",
            "no kind of Expr",
        ),
        ("ctx.editor(phases.SEMA_EXTENSION_STATEMENT, only='Expr', fn=print)", "is a base class"),
        ("ctx.editor(phases.SEMA_EXTENSION_CONVERSION, only='Bitcast', fn=print)", "'BitCast'"),
    ],
)
def test_a_bad_filter_fails_at_registration(work, registration, message):
    work.write("in.c", "")
    assert message in work.neverc_error(work.plugin(registration), "-E", "in.c")


@pytest.mark.parametrize("action", ["frame.emit_error('no', at=node)", "1 / 0"])
def test_a_failing_visitor_leaves_no_object(work, action):
    work.write("in.c", "int f(void) { return 0; }")
    plugin = work.plugin(f"ctx.ast_visitor('ReturnStmt', fn=lambda frame, node: {action})")
    assert "error" in work.neverc_error(plugin, "-c", "in.c")
    assert "in.o" not in work.files()


def test_a_very_long_expression_needs_no_recursion(work):
    source = f"int f(int a) {{ return {' + '.join(['a'] * 10_000)}; }}"
    questions = {
        "len(unit.walk('BinaryOperator'))": 9_999,
        "one('DeclRefExpr').ancestor('Decl').name": "f",
        "len(unit.find('declRefExpr()'))": 10_000,
    }
    assert ask(work, source, questions) == questions


@pytest.mark.parametrize("header", [["-include", "head.h"], ["-include-pch", "head.pch"]])
def test_nodes_last_until_the_task_ends(work, header):
    work.write("head.h", "struct s { long a; char b; }; static inline int g(void) { return 2; }")
    work.neverc("-x", "c-header", "head.h", "-o", "head.pch")
    work.write("in.c", "int f(void) { return 1; }")
    plugin = work.plugin(
        "ctx.ast_visitor('ReturnStmt', fn=lambda frame, node: frame.task_state.append(node))"
        if header[0] == "-include"
        else "pass",
        """
        def on_task_begin(self, ctx):
            return []

        def on_task_end(self, ctx):
            returns = ctx.state or ctx.unit.walk("ReturnStmt")
            print(*returns, ctx.unit.walk("RecordDecl")[0].type.size)
            ctx.emit_remark("last", at=returns[-1])
        """,
    )
    result = work.neverc(plugin, *header, "-c", "in.c")
    assert result.stdout == "return 2; return 1; 16\n"
    assert "in.c:1:15: remark: last" in result.stderr


def test_a_node_is_stale_in_another_task(work):
    work.write("a.c", "int a;")
    work.write("b.c", "int b;")
    plugin = work.plugin(
        "self.nodes = []; ctx.ast_visitor('VarDecl', fn=self.keep)",
        """
        def keep(self, frame, node):
            self.nodes.append(node)
            print(self.nodes[0].name)
        """,
    )
    result = work.neverc(plugin, "-c", "a.c", "b.c", status=1)
    assert result.stdout == "a\n"
    assert "has expired" in result.stderr


def test_there_is_no_unit_where_nothing_is_parsed(work):
    work.write("in.c", "")
    plugin = work.plugin(methods="def on_task_end(self, ctx): ctx.unit")
    assert "no translation unit" in work.neverc_error(plugin, "-E", "in.c")
