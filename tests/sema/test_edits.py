"""Edits of the checked tree, judged by what the compiled program does."""

from textwrap import dedent, indent

import pytest

from tests.support import EXAMPLES

PRELUDE = '#include <stdio.h>\nstatic int say(int n) { printf("%d ", n); return n; }\n'


def editor(work, kinds, body, name="plugin"):
    """A plugin that runs `body` with `frame`, `node` and a builder `b` for each such node."""
    return work.plugin(
        f"ctx.ast_editor({kinds!r}, fn=self.edit)",
        "def edit(self, frame, node):\n"
        "    if (node.ancestor('FunctionDecl') or node).name == 'say':\n"
        "        return\n"
        "    with node.edit() as b:\n" + indent(dedent(body).strip(), " " * 8),
        name=name,
    )


def run(work, plugin, source, *flags):
    return work.compile_and_run(PRELUDE + dedent(source), plugin, *flags).split()


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_values_are_replaced_wherever_they_stand(work, target, level):
    plugin = editor(
        work,
        "IntegerLiteral",
        """
        if node.value == 7:
            b.replace(node, b.expression("$0 + 1.5", node))
        """,
    )
    source = """
        struct pair { char a; long b[2]; };
        static int constant = 7;
        int main(void) {
          struct pair p = {7, 7}, q = {.b[1] = 7, .a = 1}, r[] = {[1] = {.b = {7}}, [1].a = 7};
          const int folded = 7;
          int sized[7], unfolded = 7;
          say(p.a + p.b[0]), say(q.b[1]), say(r[1].b[0] + r[1].a), say((int[]){7}[0]);
          say(unfolded), say(({ 7; }));
          say(_Generic(7, int: 7)), say(__builtin_expect(unfolded * 7, 7)), say(0 ?: 7);
          switch (7) { case 7: say(-1); break; case 8: say(-2); }
          say(constant), say(folded), say(sizeof sized / 4);
        }
    """
    assert run(work, plugin, source, target, level, "-g") == (
        ["16", "8", "16", "8", "8", "8", "8", "64", "8", "-2", "7", "7", "7"]
    )


def test_operands_of_every_sort(work):
    plugin = editor(
        work,
        "NullStmt",
        r"""
        function = node.ancestor("FunctionDecl")
        b.replace(node, b.statements(
            'printf("%s|%lld|%llu|%g|%d|%zu|%zu|%d|%d", $0, 0LL + $1, 0ULL + $2, $3, $4, '
            'sizeof($5), sizeof($6), $7, $8($9));',
            'a"\\%d\n世', -2**63, 2**64 - 1, -0.25, True,
            frame.lookup_type("short"), frame.lookup("wide"), function.parameters[0],
            frame.lookup("twice"), frame.lookup("THREE")))
        """,
    )
    source = """
        #include <stdio.h>
        typedef long wide; enum { THREE = 3 };
        static int twice(int x) { return 2 * x; }
        int main(int count, char **words) { ; }
    """
    assert work.compile_and_run(source, plugin) == (
        f'a"\\%d\n世|{-(2**63)}|{2**64 - 1}|-0.25|1|2|8|1|6'
    )


def test_objects_strings_and_callees_are_replaced(work):
    plugin = editor(
        work,
        ["DeclRefExpr", "StringLiteral", "MemberExpr"],
        """
        texts = {"old": "fresh", "read": "fresh * 2", "before": "after", "bits": "6"}
        if node.value == "plain":
            b.replace(node, b.expression("$0 + 2", node))
        elif node.name in texts:
            b.replace(node, b.expression(texts[node.name]))
        """,
    )
    source = """
        int old, fresh, read; struct { int bits : 4; } s;
        int before(void) { return 1; } int after(void) { return 2; }
        int main(void) {
          char copy[] = "plain";
          old = 5; old++;
          say(fresh), say(read), say(before()), say(s.bits);
          printf("%s %s", copy, "plain");
        }
    """
    assert run(work, plugin, source) == ["6", "12", "2", "6", "plain", "ain"]


def test_an_edited_return_is_not_elided(work):
    plugin = editor(
        work,
        "ReturnStmt",
        """
        if node.operand.type.is_record:
            b.replace(node.operand, b.expression("(struct big){{$0.n[0] + 1}}", node.operand))
        """,
    )
    source = """
        struct big { int n[9]; };
        struct big make(void) { struct big made = {{1}}; return made; }
        int main(void) { say(make().n[0]); }
    """
    assert run(work, plugin, source) == ["2"]


def test_inserted_statements_join_their_block(work):
    plugin = work.plugin(
        "ctx.editor(phases.SEMA_EXTENSION_STATEMENT, fn=self.edit)",
        """
        def edit(self, frame):
            node = frame.node
            if node.location.line < 4 or not node.is_replaceable:
                return
            with node.edit() as b:
                if node.kind == "DeclStmt" or node.is_assignment:
                    b.insert_before(node, b.expression("say(-1)"))
                    b.insert_after(node, b.statements("say(-2); say(-3);"))
                elif node.text == "say(0)":
                    b.erase(node)
                elif node.text == "say(3)":
                    b.replace(node, b.statements("for (int i = 0; i < 2; i++) $0;", node))
                elif node.kind == "WhileStmt":
                    b.insert_before(node.body, b.statements("break;"))
        """,
    )
    source = """static void done(int *p) { say(*p); }
        int main(void) {
          __attribute__((cleanup(done))) int last = 9;
          int *p;
          switch (1) { case 1: again: p = (int[]){4}; say(*p); }
          if (*&last) say(0); else say(1);
          if (last) say(3);
          while (1) say(5);
        }
    """
    inserted = ["-1", "-2", "-3"]
    expected = [*inserted * 3, "4", "3", "3", "9"]
    assert (
        run(work, plugin, source, "-fsanitize=address", "-O1", "-Wall", "-Wno-unused-label")
        == expected
    )


def test_a_body_is_wrapped_and_new_variables_can_be_used(work):
    plugin = work.plugin(
        "ctx.editor(phases.SEMA_FUNCTION_BODY, only=['work', 'empty'], fn=self.edit)",
        """
        def edit(self, frame):
            function = frame.node
            blocks = len(function.cfg.blocks)
            with function.edit() as b:
                start = b.statements("static int calls; int n = ++calls; if (n > 2) return;")
                counter = start.walk("VarDecl")[1]
                body = function.body
                b.insert_before(body, start)
                b.insert_after(body, b.expression("say($0)", counter))
            assert len(function.cfg.blocks) > blocks
            assert counter.ancestor("FunctionDecl") == function
            assert start.children[1].text == "int n = ++calls;"
        """,
    )
    source = """
        void work(void) { say(0); } void empty(void) {}
        int main(void) { work(); work(); work(); empty(); }
    """
    assert run(work, plugin, source, "-g") == ["0", "1", "0", "2", "1"]


def test_two_plugins_edit_one_node_and_visitors_see_the_result(work):
    wrap = "if node.value == 1: b.replace(node, b.expression({!r}, node))"
    first = editor(work, "IntegerLiteral", wrap.format("$0 + 64"), "first")
    second = editor(work, "IntegerLiteral", wrap.format("$0 * 3"), "second")
    watch = work.plugin(
        """
        ctx.observer(phases.SEMA_EXTENSION_EXPRESSION, when="after", only="IntegerLiteral",
                     fn=lambda frame: print(frame.output_handle.code))
        ctx.match("callExpr(hasParent(compoundStmt()))", fn=lambda frame, m: print(m.node.code))
        """
    )
    work.write("in.c", "int putchar(int); int main(void) { putchar(1); }")
    assert work.neverc(first, second, watch, "in.c").stdout == "(1) * 3\nputchar(((1) * 3) + 64)\n"
    assert work.execute() == "C"


def test_an_operand_in_two_places_runs_twice(work):
    plugin = editor(
        work,
        "CallExpr",
        """
        if node.callee.name == "pair":
            first = node.arguments[0]
            b.insert_before(node.statement, first)
            assert not first.is_replaceable
        """,
    )
    assert run(work, plugin, "void pair(int a) {} int main(void) { pair(say(1)); }") == ["1", "1"]


def test_a_conversion_is_wrapped_or_rejected(work):
    plugin = work.plugin(
        "ctx.editor(phases.SEMA_EXTENSION_CONVERSION, only='FloatingToIntegral', fn=self.convert)",
        """
        def convert(self, frame):
            cast = frame.node
            if cast.is_implicit:
                frame.emit_error(f"'{cast.operand.type}' loses its fraction", at=cast)
            else:
                with cast.edit() as b:
                    b.replace(cast.operand, b.expression("$0 + 0.5", cast.operand))
        """,
    )
    assert run(work, plugin, "int main(void) { double d = 2.7; say((int)d); }") == ["3"]
    work.write("in.c", "int f(double d) { return d; }\nint g(float f) { return f; }")
    errors = work.neverc_error(plugin, "-c", "in.c")
    assert "in.c:1:26: error: 'double' loses its fraction" in errors
    assert "in.c:2:25: error: 'float' loses its fraction" in errors
    assert "in.o" not in work.files()


def test_declarations_get_companions_and_attributes(work):
    plugin = work.plugin(
        """
        ctx.editor(phases.SEMA_TOP_LEVEL_DECLARATION, only="EnumDecl", fn=self.count)
        kinds = "FunctionDecl", "VarDecl"
        ctx.editor(phases.SEMA_EXTENSION_DECLARATION, only=kinds, fn=self.mark)
        """,
        """
        def count(self, frame):
            enum = frame.node
            if enum.name == "color":
                text = "struct range { $0 last; }; static int unused, colors(void) ; "
                text += "static int colors(void) { return (struct range){$1}.last + 1; }"
                added = frame.declare(text, enum, enum.enumerators[-1])
                assert [node.name for node in added] == ["range", "unused", "colors", "colors"]

        def mark(self, frame):
            node = frame.node
            with node.edit() as b:
                if node.name == "early":
                    b.add_attribute(node, "constructor", 200)
                    b.add_attribute(node, "section", ".early")
                elif node.name == "lined_up":
                    b.add_attribute(node, "aligned", 256)
                    assert node.attribute("aligned").parent == node
        """,
    )
    source = """
        enum color { RED, GREEN, BLUE };
        void early(void) { say(1); }
        int main(void) { char lined_up; say(colors()); say((long)&lined_up % 256); }
    """
    assert run(work, plugin, source, "-Wall", "-Werror") == ["1", "3", "0"]
    assert ".early" in work.run("readelf", "-S", "a.out").stdout


GUARDED = """
struct s { int bits : 5; } global; int elsewhere(void) { return 8; }
int f(int n, int *p) {
  static int kept = 10;
  int vla[n + 11], items[] = {12};
  { int inner = 13; n += inner; }
  while (n > 100) { if (n) break; }
  switch (n) { case 14: n = ({ int t = 15; t; }); }
  global.bits = sizeof(n + 16);
  __builtin_prefetch(p, 1);
  p = 0;
  if (n < 0) { out: n = 17; }
  if (n == 18) goto out;
  return n;
}
int main(void) { say(f(1, 0)); }
"""

REFUSALS = {
    "b.replace(one('10'), two)": "must know it before the program runs",
    "b.replace(one('11'), two)": "a part of a type",
    "b.replace(one('{12}'), two)": "only the values in an initialiser list",
    "b.replace(one('14'), two)": "must know it before the program runs",
    "b.replace(one('16'), two)": "never evaluated",
    "b.replace(one('1'), two)": "a builtin needs it",
    "b.replace(one('p = 0').right.operand, two)": "null pointer constant",
    "b.replace(one('global.bits'), two)": "no other expression can stand",
    "b.replace(one('n = 17').left, two)": "an lvalue of type 'int'",
    "b.replace(one('17'), b.expression('&global'))": "incompatible pointer to integer",
    "b.replace(one('17'), b.statements(';'))": "since a value is needed",
    "b.replace(one('17'), one('n = 17'))": "holds the BinaryOperator that it is to go into",
    "b.replace(one('17'), f)": "an expression or statement",
    "b.replace(f, two)": "only statements and expressions",
    "b.replace(other.body, two)": "not in the declaration that is being edited",
    "b.replace(two, two)": "not in the declaration that is being edited",
    "b.insert_after(one('t'), two)": "a whole statement",
    "b.erase(one('int inner = 13;'))": "the variable 'inner' is used where it is not in scope",
    "b.insert_before(f.body, b.expression('$0', one('int inner = 13')))": "'inner' is used where",
    "b.insert_before(f.body, one('int inner = 13;'))": "the variable 'inner' stands in two places",
    "b.erase(one('out: n = 17;'))": "the label 'out' is used, but is not in the function",
    "b.erase(f.walk('CaseStmt')[0])": "a case is missing from its switch",
    "b.replace(s := f.walk('SwitchStmt')[0], s.body)": "a case is outside its switch",
    "b.replace(w := f.walk('WhileStmt')[0], w.body)": "break is outside its loop",
    "b.insert_before(f.body, b.statements('continue;'))": "continue is outside its loop",
    "b.expression('n')": "use of undeclared identifier 'n'",
    "b.expression('1 +')": "expected expression",
    "b.expression('1 2')": "unexpected text",
    "b.expression('(' * 3000)": "nesting level exceeded",
    "b.expression('$1', 1)": "there is no operand $1",
    "b.expression('$0', 2**64)": "at most 64 bits",
    "b.expression('$0', None)": "a node, type, number or string",
    "b.expression('$0', frame)": "a node, type, number or string",
    "b.expression('$0', other.walk('Expr')[0])": "that the edited declaration can use",
    "b.expression('sizeof($0)', f.walk('VarDecl')[3].type)": "means the same everywhere",
    "b.statements('int x = 1 $0', one('return n;'))": "stands where no statement can",
    "b.statements('} {')": "not valid C",
    "b.statements('goto nowhere;')": "undeclared label 'nowhere'",
    "b.statements('case 1: ;')": "not in switch",
    "b.add_attribute(f, 'naked')": "one of aligned",
    "b.add_attribute(f, 'aligned', 3)": "not a power of 2",
    "b.add_attribute(f, 'section', 1.5)": "integers and strings",
    "b.add_attribute(other, 'cold')": "of the edited declaration",
    "other.edit()": "a part of the declaration that the phase is about",
    "frame.declare('int z = $0;', one('17'))": "a value or type of file scope",
    "b.add_attribute(f, 'noinline'), 1 / 0": "division by zero",
}


@pytest.fixture(scope="module")
def refusals(module_work):
    plugin = module_work.plugin(
        "ctx.editor(phases.SEMA_FUNCTION_BODY, only='f', fn=self.attempt)",
        f"""
        def attempt(self, frame):
            f, other = frame.node, frame.lookup("elsewhere")
            nodes, code = list(f.walk()), f.code
            def one(text):
                return next(node for node in nodes if node.text == text)
            for attempt in {list(REFUSALS)}:
                try:
                    with f.edit() as b:
                        two = b.expression("2")
                        b.replace(one("18"), b.expression("14"))
                        eval(attempt, dict(locals()))
                    print("accepted")
                except Exception as error:
                    print(ascii(str(error)))
                assert (list(f.walk()), f.code) == (nodes, code)
                assert all(child.parent == node for node in nodes for child in node.children)
        """,
    )
    module_work.write("in.c", PRELUDE + GUARDED)
    result = module_work.neverc(plugin, "-Wall", "-Werror", "-Wno-unused", "in.c")
    assert result.stderr == ""
    assert module_work.execute() == "15 "
    return dict(zip(REFUSALS, result.stdout.splitlines(), strict=True))


@pytest.mark.parametrize("attempt", REFUSALS)
def test_a_bad_edit_is_refused_and_undone(refusals, attempt):
    assert REFUSALS[attempt] in refusals[attempt].replace("\\'", "'")


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (
            "b.insert_after(node, b.statements('int vla[say(1)];'))",
            "in.c:3:5: error: the edited function is invalid: cannot jump",
        ),
        (
            "frame.declare('int broken = ;')",
            "in.c:3:15: error: in a plugin's declaration: expected expression",
        ),
    ],
)
def test_a_mistake_that_cannot_be_undone_fails_the_compile(work, action, message):
    work.write("in.c", PRELUDE + "int f(void) { goto end; end: return 0; }")
    assert message in work.neverc_error(editor(work, "GotoStmt", action), "-c", "in.c")
    assert "in.o" not in work.files()


def test_functions_with_openmp_are_not_replaceable(work):
    work.write("in.c", "void f(int *p) {\n#pragma omp parallel\n*p = 1;\n}\nint g() { return 2; }")
    plugin = editor(work, "IntegerLiteral", "b.replace(node, b.expression('3')); print(node)")
    result = work.neverc(plugin, "-fopenmp", "-c", "in.c")
    assert result.stdout == "2\n"
    assert "in.c:3:6: warning: " in result.stderr and "OpenMP" in result.stderr


def test_thousands_of_edits_in_one_function(work):
    plugin = editor(
        work,
        ["UnaryOperator", "BinaryOperator"],
        """
        if node.operator == "++":
            b.insert_after(node, b.expression("$0 += 2", node.operand.declaration))
        elif node.operator == "+":
            b.replace(node, b.expression("$0 - $1", node.left, node.right))
        """,
    )
    source = f"int main(void) {{ int n = 0; {'n++;' * 3000} say(n); say(n{' + 1' * 500}); }}"
    assert run(work, plugin, source) == ["9000", "8500"]


def test_a_late_mistake_in_a_large_function_fails_the_compile(work):
    plugin = editor(
        work,
        "NullStmt",
        """
        last = node.parent.kind == "IfStmt"
        b.replace(node, b.statements("break;" if last else "say(1);"))
        """,
    )
    work.write("in.c", PRELUDE + f"void f(int n) {{ {';' * 500} if (n); }}")
    errors = work.neverc_error(plugin, "-c", "in.c")
    assert "the edited function is invalid: break is outside its loop [test.plugin]" in errors
    assert "in.o" not in work.files()


def test_the_parser_goes_on_where_it_was(work):
    """Edits borrow the parser while it holds the next token, whatever that is."""
    source = """
        enum [[derive(to_string)]] color { RED };
        int a(int n) { return 8 / n; }
        #pragma pack(1)
        struct packed { char c; int n; };
        int b(int n) { unless (n) return 0; return 9 % n; }
        [[maybe_unused]] int main(void) {
          printf("%s %d %d %zu", color_to_string(RED), a(2), b(2), sizeof(struct packed) / a(8));
        }"""
    tokens = work.plugin(
        """
        ctx.keyword("unless", role="statement", fn=lambda frame, text: f"if (!({text}))")
        ctx.observer(phases.PREP_TOKEN, fn=lambda frame: print(frame.token))
        """
    )
    others = (tokens, f"-fplugin={EXAMPLES / 'derive.py'}", "-std=gnu23", "in.c")
    work.write("in.c", "int printf(const char *, ...);" + source)
    seen = work.neverc(*others).stdout
    assert work.neverc(f"-fplugin={EXAMPLES / 'checked_division.py'}", *others).stdout == seen
    assert work.execute() == "RED 4 1 5"


def test_an_expression_cannot_leave_the_scope_of_its_types_length(work):
    plugin = editor(
        work,
        "NullStmt",
        """
        (row,) = node.ancestor("FunctionDecl").walk("ArraySubscriptExpr")
        (cast,) = row.walk("CStyleCastExpr")
        b.replace(cast, cast.walk("DeclRefExpr")[0])
        b.replace(node, b.statements("say((long)$0);", row))
        """,
    )
    work.write("a.c", PRELUDE + "void f(int n, void *p) { ; typedef int row[n]; ((row *)p)[1]; }")
    assert "needs the length of an array" in work.neverc_error(plugin, "-w", "-c", "a.c")


def test_lengths_that_come_from_inside_an_expression_are_in_scope(work):
    plugin = editor(work, "NullStmt", 'b.replace(node, b.statements("say(1);"))')
    source = """
        static int depth(int n, char grid[n][n]) { ; return n > 1 ? depth(1, grid) : sizeof *grid; }
        int main(void) {
          int n = 2; char all[4], (*(*get)(void))[n] = 0; ;
          auto rows = ({ typedef char row[n]; (row *)all; });
          say(rows[1] - all), say(((char (*)[n + 1])all)[1] - all), say(depth(n, rows));
          if (get) say(get()[1][0]);
        }
    """
    assert run(work, plugin, source, "-std=c23") == ["1", "2", "3", "1", "1", "1"]
