"""Replacements get the parentheses, semicolons and braces that they need, and nest."""

import random

import pytest

from tests.support import NEVERC

APPLY = ("-fsyntax-only", "-w", "--apply-fixes")
HEAD = """\
struct s { int m; } v, *p;
typedef long wide;
int a, b, c, *q, g(int), h(int, int), many(int, ...), (*fp)(int);
int one(int), two(int), hit(), gone(int);
void run(int);
#define TWICE(x) x * 2
#define SAME(x) (x)
#define SUM a + b
"""


def fix_lines(work, register, cases):
    """Each case is a function's body, on a line of its own."""
    lines = [f"void f{i}(void) {{ {before} }}\n" for i, before in enumerate(cases)]
    work.write("a.c", HEAD + "".join(lines))
    work.neverc(work.plugin(register), *APPLY, "a.c")
    fixed = work.read("a.c").removeprefix(HEAD).splitlines()
    return [line.split("{ ", 1)[1].removesuffix(" }") for line in fixed]


def replace_hits(work, cases):
    """`hit("TEXT", x, y)` becomes TEXT, with the texts of x and y for {0} and {1}."""
    register = """
    @ctx.ast_visitor("CallExpr")
    def fix(frame, call):
        if call.callee and call.callee.name == "hit":
            template, *operands = call.arguments
            frame.rewrite({call: template.stripped.value.format(*operands)})
    """
    assert dict(zip(cases, fix_lines(work, register, cases), strict=True)) == cases


def test_a_statement_that_is_inserted_ahead_of_a_body_stays_in_it(work):
    register = """
    @ctx.ast_visitor(["ReturnStmt", "BreakStmt", "CallExpr"])
    def fix(frame, node):
        if node.kind == "ReturnStmt":
            frame.rewrite({node.range.begin: "run(0); "})
        elif node.kind == "BreakStmt":
            frame.rewrite({node.range.begin: "{ run(0); ", node.range.end: " }"})
        elif node.callee.name == "one":
            frame.rewrite({node.range.begin: "run(1); "})
        elif node.callee.name == "two":
            frame.rewrite({node.range.begin: "(void)"})
        elif node.callee.name == "g":
            frame.rewrite({node: "a + b"})
    """
    cases = {
        "if (a) return;": "if (a) { run(0); return; }",
        "if (a) { return; } return;": "if (a) { run(0); return; } run(0); return;",
        "if (a) one(2 * g(1)); else ;": "if (a) { run(1); one(2 * (a + b)); } else ;",
        "if (a) two(1);": "if (a) (void)two(1);",
        "while (a) break;": "while (a) { run(0); break; }",
    }
    assert fix_lines(work, register, cases) == list(cases.values())


def test_a_statement_that_is_inserted_after_a_body_stays_in_it(work):
    register = """
    @ctx.ast_visitor(["BreakStmt", "IfStmt", "CallExpr"])
    def fix(frame, node):
        if node.kind == "BreakStmt":
            frame.rewrite({node.range.end: " run(0);"})
        elif node.kind == "IfStmt" and str(node.condition) == "b":
            frame.rewrite({node.range.end: " run(1);"})
        elif node.kind == "IfStmt" and str(node.condition) == "c":
            frame.rewrite({node.then_branch.range.end: " else run(2);"})
        elif node.kind == "CallExpr" and node.callee.name == "one":
            frame.rewrite({node.range.end: "; run(3)"})
        elif node.kind == "CallExpr" and node.callee.name == "two":
            frame.rewrite({node.range.begin: "run(4); ", node.range.end: "; run(5)"})
        elif node.kind == "CallExpr" and node.callee.name == "g":
            frame.rewrite({node.range.end: " + 1"})
        elif node.kind == "CallExpr" and node.callee.name == "h":
            frame.rewrite({node.range.begin: "run(6); "})
            frame.rewrite({node.range.end: "; run(7)"})
    """
    cases = {
        "while (a) break;": "while (a) { break; run(0); }",
        "while (a) { break; }": "while (a) { break; run(0); }",
        "do if (a) break; else ; while (a);": "do if (a) { break; run(0); } else ; while (a);",
        "if (b) return;": "if (b) return; run(1);",
        "while (a) if (b) return;": "while (a) { if (b) return; run(1); }",
        "if (c) return;": "if (c) return; else run(2);",
        "if (a) one(1); else one(2);": "if (a) { one(1); run(3); } else { one(2); run(3); }",
        "for (;;) here: one(1);": "for (;;) here: { one(1); run(3); }",
        "one(1);": "one(1); run(3);",
        "if (a) two(1);": "if (a) { run(4); two(1); run(5); }",
        "if (a) g(1);": "if (a) g(1) + 1;",
        "if (b) one(1);": "if (b) { one(1); run(3); } run(1);",
        "if (a) h(1, 2);": "if (a) { run(6); { h(1, 2); run(7); } }",
    }
    assert fix_lines(work, register, cases) == list(cases.values())


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_comment_in_a_replacement_swallows_no_code(work, newline):
    plugin = work.plugin("""
        ctx.ast_visitor("CallExpr", fn=lambda frame, call: frame.rewrite({call: "1 // one"}))
    """)
    source = "int g(void);\nint f(void) { return g() -\n  +g()\n  ; }\n"
    work.write("a.c", source.replace("\n", newline).encode())
    work.neverc(plugin, *APPLY, "a.c")
    fixed = "int g(void);\nint f(void) { return 1 // one\n -\n  +1 // one\n  ; }\n"
    assert work.read_bytes("a.c").decode() == fixed.replace("\n", newline)


def test_a_replacement_gets_parentheses_only_where_its_place_needs_them(work):
    cases = {
        'c = hit("a + b") * 2;': "c = (a + b) * 2;",
        'c = hit("a + b") - 2;': "c = a + b - 2;",
        'c = 2 - hit("a + b");': "c = 2 - (a + b);",
        'c = 2 * hit("g(a + b)");': "c = 2 * g(a + b);",
        'c = !hit("a == b");': "c = !(a == b);",
        'c = a && hit("b && c");': "c = a && b && c;",
        'c = sizeof hit("(int)a");': "c = sizeof ((int)a);",
        'c = sizeof hit("(wide)-a");': "c = sizeof ((wide)-a);",
        'c = -hit("(int)a");': "c = -(int)a;",
        'c = 2 * hit("(a) - b");': "c = 2 * ((a) - b);",
        'c = 2 * hit("sizeof(int) - b");': "c = 2 * (sizeof(int) - b);",
        'c = (long)hit("a ? b : c");': "c = (long)(a ? b : c);",
        'c = hit("a ? b : c") ? 1 : 2;': "c = (a ? b : c) ? 1 : 2;",
        'c = a ? hit("b, c") : hit("a ? b, 1 : c");': "c = a ? b, c : a ? b, 1 : c;",
        'a ? b : hit("c = 1");': "a ? b : (c = 1);",
        'c = hit("a = b");': "c = a = b;",
        'g(hit("run(1), b"));': "g((run(1), b));",
        'int d = hit("a, b");': "int d = (a, b);",
        'if (hit("a, b")) run(q[hit("a, b")]);': "if (a, b) run(q[a, b]);",
        'c = a-hit("-1");': "c = a- -1;",
        'c = 2 * hit("SUM");': "c = 2 * (SUM);",
        'c = TWICE(hit("a + b"));': "c = TWICE((a + b));",
        'c = SAME(hit("a + b")) + SAME(hit("a, b"));': "c = SAME(a + b) + SAME((a, b));",
        'c = 2 * hit("(struct s){{1}}.m");': "c = 2 * (struct s){1}.m;",
        'c = 2 * hit("a + b /* why */");': "c = 2 * (a + b) /* why */;",
    }
    replace_hits(work, cases)


def test_reused_operands_stay_in_one_piece(work):
    cases = {
        'c = hit("{} * 2", a + b);': "c = (a + b) * 2;",
        'c = hit("{} + 2", a * b);': "c = a * b + 2;",
        'c = hit("{0} - {0}", a - b);': "c = a - b - (a - b);",
        'c = hit("!{}", a < b);': "c = !(a < b);",
        'c = hit("{}->m", &v) + hit("{}[1]", q + 1);': "c = (&v)->m + (q + 1)[1];",
        'c = hit("{}.m", *p) + hit("{}++", *q);': "c = (*p).m + (*q)++;",
        'c = hit("(wide){}", a + b);': "c = (wide)(a + b);",
        'c = hit("h({}, {})", a + b, c = 1);': "c = h(a + b, c = 1);",
        'c = hit("{} ? {} : {}", a = 1, b = 2, c = 3);': "c = (a = 1) ? b = 2 : (c = 3);",
        'c = hit("-{}", -a) + hit("b/{}", *q);': "c = - -a + b/ *q;",
        'c = hit("{} * 2", SUM);': "c = (SUM) * 2;",
        'c = 3 * hit("{}", a + b);': "c = 3 * (a + b);",
        'c = hit("{} + {} * 2", a, b);': "c = a + b * 2;",
    }
    replace_hits(work, cases)


def test_nested_fixes_compose(work):
    cases = {
        'c = hit("one({})", hit("two({})", hit("g({})", 1)));': "c = one(two(g(1)));",
        'c = hit("{} * 2", hit("a + {}", b));': "c = (a + b) * 2;",
        'c = hit("h({1}, {0})", hit("a"), 2 * hit("b + 1"));': "c = h(2 * (b + 1), a);",
        'c = hit("{0} - {0}", hit("a - b"));': "c = a - b - (a - b);",
        'c = 2 * hit("{}", hit("{}", hit("a + b")));': "c = 2 * (a + b);",
        'c = hit("-{}", hit("-a"));': "c = - -a;",
        'c = hit("{}", a, hit("b"));': "c = a;",
    }
    replace_hits(work, cases)


def test_statements_keep_their_shape(work):
    cases = {
        'hit("run(1);"); hit("run(2)");': "run(1); run(2);",
        'if (a) hit("run(1); run(2)"); else hit("");': "if (a) { run(1); run(2); } else { }",
        'if (a) hit("if (b) run(1)"); else c++;': "if (a) { if (b) run(1); } else c++;",
        'if (a) hit("if (b) run(1)");': "if (a) if (b) run(1);",
        'if (a) while (b) hit("if (c) c--;"); else c++;': (
            "if (a) while (b) { if (c) c--; } else c++;"
        ),
        'if (a) hit("do b++; while (c)"); else c++;': "if (a) do b++; while (c); else c++;",
        'while (a) hit("int d = 1;");': "while (a) { int d = 1; }",
        'if (a) hit("{{ b++; }}"); else c++;': "if (a) { b++; } else c++;",
        'hit("run(1); run(2);");': "run(1); run(2);",
        'end: hit("");': "end: ;",
    }
    replace_hits(work, cases)


def test_a_statement_can_be_put_in_place_of_another(work):
    register = """
    @ctx.ast_visitor("IfStmt")
    def fix(frame, node):
        name = node.condition.text
        if name == "a":
            frame.rewrite({node: node.walk(["CallExpr", "ReturnStmt"])[0].statement.text})
        elif name == "b":
            frame.rewrite({node: f"if (!b) {node.else_branch} else {node.then_branch}"})
        elif name == "c":
            frame.rewrite({node: f"if (!c) {node.then_branch}; else run(0)"})
    """
    cases = {
        "if (a) run(1);": "run(1);",
        "if (a) { run(1); }": "run(1);",
        "if (a) { return; } run(2);": "return; run(2);",
        "if (b) run(1); else run(2);": "if (!b) run(2); else run(1);",
        "if (b) run(1); else if (q) return;": "if (!b) { if (q) return; } else run(1);",
        "if (b) return; else if (a) { run(1); }": "if (!b) { run(1); } else return;",
        "if (c) return;": "if (!c) return; else run(0);",
    }
    assert fix_lines(work, register, cases) == list(cases.values())


def test_the_text_of_a_statement_has_its_semicolon(work):
    statements = [
        "return /* */ ;",
        "do ; while (0);",
        "if (1) f(); else goto x;",
        "x: for (;;) break;",
    ]
    work.write(
        "a.c", f"#define ID(s) s\nvoid f(void) {{ {' '.join(statements)} ID(return;) f(); }}"
    )
    show = "lambda frame, node: print([each.text for each in node.children])"
    plugin = work.plugin(f"ctx.ast_visitor('CompoundStmt', fn={show})")
    *texts, in_macro, call = eval(work.neverc(plugin, "-fsyntax-only", "-w", "a.c").stdout)
    assert (texts, call) == (statements, "f()")
    assert "return;" in in_macro


def test_edits_of_parts_keep_the_whole_in_its_place(work):
    register = """
    @ctx.ast_visitor(["CallExpr", "BinaryOperator"])
    def fix(frame, node):
        name = node.callee.name if node.callee else node.operator
        if name == "gone":
            frame.rewrite({node.base: "(char)h", node.arguments[0].range.end: ", 10"})
        elif name == "one":
            frame.rewrite({node.base: "a ? g : fp"})
        elif name == "many":
            frame.rewrite({node.arguments[0]: f"{node.arguments[0]}, 0"})
        elif name == "two":
            frame.rewrite({node: f"g({node.arguments[0]})"})
        elif name == "|":
            frame.rewrite({node.location.token_range: "*"})
        elif name == "/":
            frame.rewrite({node.location.token_range: ">>"})
    """
    cases = {
        "c = gone(1) + sizeof gone(2);": "c = (char)h(1, 10) + sizeof ((char)h(2, 10));",
        "gone(sizeof gone(2));": "(char)h(sizeof ((char)h(2, 10)), 10);",
        "two(gone(two(1)));": "g((char)h(g(1), 10));",
        "one(1); many(a + b);": "(a ? g : fp)(1); many(a + b, 0);",
        "c = a + b | c;": "c = (a + b) * c;",
        "c = a / b + c;": "c = (a >> b) + c;",
    }
    assert fix_lines(work, register, cases) == list(cases.values())


def test_two_rules_can_wrap_one_node_and_operands_can_trade_places(work):
    register = """
    @ctx.ast_visitor("CallExpr")
    def fix(frame, call):
        if call.callee.name == "gone":
            frame.rewrite({call: f"{call} + 1"})
            frame.rewrite({call: f"one({call})"})
        elif call.callee.name == "two":
            frame.rewrite({call: f"g({call.arguments[0]})"})
        elif call.callee.name == "h":
            first, second = call.arguments
            frame.rewrite({first: second.text, second: first.text})
    """
    cases = {
        "c = gone(1);": "c = one(gone(1)) + 1;",
        "h(two(1), 2 + two(3));": "h(2 + g(3), g(1));",
    }
    assert fix_lines(work, register, cases) == list(cases.values())


def test_random_expressions_keep_their_values(work):
    generator = random.Random(20)
    binary = ["+", "-", "*", "&", "|", "^", "<", "==", "&&", "||"]
    forms = [f"{{0}} {each} {{1}}" for each in binary]
    forms += ["-{0}", "!{0}", "~{0}", "(short){0}", "{0} ? {1} : {0}", "{0} - {0}", "sizeof {0}"]

    def expression(depth):
        if depth == 0:
            return f"{generator.randint(0, 9)}u"
        number = generator.randrange(len(forms))
        return f"op{number}({expression(depth - 1)}, {expression(generator.randrange(depth))})"

    macros = "".join(
        f"#define op{i}(x, y) ({form.format('(x)', '(y)')})\n" for i, form in enumerate(forms)
    )
    work.write("macros.h", macros)
    work.write("functions.h", "".join(f"int op{i}();\n" for i in range(len(forms))))
    prints = "".join(f'__builtin_printf("%u ", (unsigned){expression(4)});\n' for _ in range(150))
    work.write("a.c", f"int main(void) {{\n{prints}}}\n")
    work.neverc("-w", "-fwrapv", "-include", "macros.h", "a.c", "-o", "before")
    plugin = work.plugin(
        f"""
        @ctx.ast_visitor("CallExpr")
        def expand(frame, call):
            if call.callee.name.startswith("op"):
                form = {forms!r}[int(call.callee.name[2:])]
                frame.rewrite({{call: form.format(*call.arguments)}})
        """
    )
    work.neverc(plugin, *APPLY, "-include", "functions.h", "a.c")
    work.neverc("-w", "-fwrapv", "a.c", "-o", "after")
    assert work.run("./after").stdout == work.run("./before").stdout


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_changed_lines_follow_clang_format_and_others_stay(work, ending):
    def saved(text):
        return ("\ufeff" + text.replace("\n", ending)).encode()

    start = "int  old(int), gone(int);\nvoid f(int a)\n{\n\ta  =  1;\n"
    work.write(
        "项目/a.c", saved(start + "\tif (a)\n\t\told(old(a\n+1));\n\tgone(a);\n\ta  =  2;\n}\n")
    )
    work.write(".clang-format", "{UseTab: Always, IndentWidth: 8, BreakBeforeBraces: Linux}")
    plugin = work.plugin(
        """
        @ctx.ast_visitor("CallExpr")
        def fix(frame, call):
            inner = "{0}*2" if call.statement != call else "a={0};a++;"
            is_old = call.callee.name == "old"
            frame.rewrite({call: inner.format(*call.arguments) if is_old else ""})
        """
    )
    expected = saved(start + "\tif (a) {\n\t\ta = (a + 1) * 2;\n\t\ta++;\n\t}\n\ta  =  2;\n}\n")
    before = work.read_bytes("项目/a.c")
    work.run(
        "sh",
        "-c",
        '"$@" >fix.diff',
        "sh",
        NEVERC,
        plugin,
        "-fsyntax-only",
        "--diff-fixes",
        "项目/a.c",
    )
    work.neverc(plugin, *APPLY, "项目/a.c")
    assert work.read_bytes("项目/a.c") == expected
    work.write("项目/a.c", before)
    work.run("git", "apply", "fix.diff")
    assert work.read_bytes("项目/a.c") == expected


def test_a_broken_clang_format_is_named(work):
    work.write("a.c", "int a = 1;\n")
    work.write(".clang-format", "IndentWidth: wide\n")
    plugin = work.plugin("ctx.ast_visitor('IntegerLiteral', fn=lambda f, n: f.rewrite({n: '2'}))")
    assert ".clang-format" in work.neverc_error(plugin, *APPLY, "a.c")
    assert work.read("a.c") == "int a = 1;\n"
