"""Patterns in plugins: limits, messages, fixes and callbacks."""

import pytest

HEADER = """#include <stdlib.h>
#define DROP(p) do { if (p) free(p); } while (0)
#define RUN(x) if (i) x; else use(0)
#define SUM 1 + 2
struct node { int key; };
void lock(int), unlock(int), use(int), say(const char *, ...), *next(void);
void f(char *p, const char *text, struct node *node, size_t size, int i) {
"""


def verify(work, register, body):
    work.verify(f"{HEADER}{body}\n}}\n", work.plugin(register), "-Wno-unused-value")


def fixed(work, register, body):
    return work.fixed(f"{HEADER}{body}\n}}\n", work.plugin(register))[len(HEADER) : -3]


def test_a_whole_rule(work):
    plugin = work.plugin("""
        ctx.rule("needless-test", help="free accepts a null pointer")
        ctx.pattern("if ($p) free($p);", fix="free($p);", rule="needless-test",
                    message="needless test")
    """)
    source = f"{HEADER}  if (p)\n    free(p);\n  DROP(p);\n}}\n"
    assert work.fixed(source, plugin) == f"{HEADER}  free(p);\n  DROP(p);\n}}\n"
    work.write("main.c", source)
    assert work.neverc("-c", "main.c", plugin).stderr.startswith(
        "main.c:8:3: warning: needless test [test.plugin:needless-test]\n"
    )


def test_a_rule_alone_reports_its_help_unless_it_decorates(work):
    register = """
        ctx.rule("locks", help="use a guard", severity="remark")
        ctx.pattern("lock($m)", rule="locks")
        ctx.pattern("unlock($m)", rule="locks")(lambda frame, match: match.report("frees $m"))
        ctx.option("--uses")
        ctx.pattern("use($x)", rule="locks", enabled_by="--uses")
    """
    verify(work, register, "lock(1); unlock(2); use(3); // remark: a guard // remark: frees 2")
    errors = work.neverc("-c", "main.c", work.plugin(register), "--uses").stderr
    assert errors.count("use a guard [test.plugin:locks]") == 2


def test_system_headers_on_request(work):
    work.write("system/it.h", "static int twice(int x) { return x * 2; }")
    register = """
        ctx.pattern("$x * 2", message="inside", system_headers=True)
        ctx.pattern("2 * $x", message="outside")
    """
    found = work.diagnostics(
        "#include <it.h>", work.plugin(register), "-isystem", "system", "-Wsystem-headers"
    )
    assert [each.message.split()[0] for each in found if each.severity == "warning"] == ["inside"]


def test_limits_by_type(work):
    register = """
        ctx.pattern('say("", $x)', types={"x": "const char *"}, message="constant $x")
        ctx.pattern('say("", $x)', types={"x": "size_t"}, message="size $x")
        ctx.pattern('say("", $x)', types={"x": "struct $tag *"}, message="it's a $tag")
        ctx.pattern('say("", $x)', types={"x": "$T[]"}, message="array of $T")
        ctx.pattern('say("", $x)', types={"x": "missing_t"}, message="never")
        ctx.pattern("$a == $b", types={"a": "$T *", "b": "$T *"}, message="both $T")
    """
    body = """
        short some[3];
        say("", text); // warning: constant text
        say("", p);
        say("", sizeof i); // warning: size sizeof i
        say("", i);
        say("", node); // warning: it's a node
        say("", some); // warning: array of short
        use(p == text); // warning: both char
        use(p == next());
    """
    verify(work, register, body)


def test_a_predicate_that_fails_lets_the_other_order_be_tried(work):
    register = """
        ctx.pattern("$a * $b", where={"a": lambda a: a.value == 8}, message="shift $b")
        ctx.pattern("$a + $b", where=lambda m: m["a"].name == "size", message="grows by $b")
    """
    body = """
        use(i * 8); // warning: shift i
        use(i * 7);
        use(1 + size); // warning: grows by 1
    """
    verify(work, register, body)


def test_without(work):
    register = """
        ctx.pattern("lock($m); ... return;", without=["unlock($m)", "goto $_;"], message="holds $m")
    """
    body = """
        { lock(1); use(1); return; } // warning: holds 1
        { lock(1); unlock(2); return; } // warning: holds 1
        { lock(1); if (i) { unlock(1); } return; }
        { lock(1); goto out; return; }
        out: ;
    """
    verify(work, register, body)


def test_macro_bodies_on_request(work):
    register = 'ctx.pattern("if ($p) free($p);", fix="free($p);", message="no", macro_bodies=True)'
    verify(work, register, "DROP(p); // warning: no // note: no fix: the code is in a macro's body")


def test_visitors_and_matchers_can_keep_to_written_code(work):
    register = """
        ctx.ast_visitor("CallExpr", as_written=True,
                        fn=lambda frame, call: frame.emit_warning("visited", at=call))
        ctx.match("callExpr()", as_written=True,
                  fn=lambda frame, match: frame.emit_warning("matched", at=match))
        ctx.ast_visitor("IfStmt",
                        fn=lambda frame, it: frame.emit_warning(f"{it.is_written}", at=it))
    """
    body = """
        DROP(p); // warning: False
        if (i) free(p); // warning: visited // warning: matched // warning: True
    """
    verify(work, register, body)


def test_a_callback_gets_the_match(work):
    register = """
        @ctx.pattern("$T $v = $n->$field; say($text, $rest...);")
        def show(frame, match):
            rest = [each.text for each in match["rest"]]
            frame.emit_warning(
                f"{match['T']} {match['v'].kind} {match.bound('field')} {rest} {match.node.kind} "
                f"{len(match.nodes)} {match.format('<$n>')} {match.range.text == str(match)}",
                at=match)
    """
    shown = "long VarDecl key ['1', 'k'] DeclStmt 2 <node> True"
    verify(work, register, f'long k = node->key; say("", 1, k); // warning: {shown}')


@pytest.mark.parametrize(
    ("pattern", "fix", "before", "after"),
    [
        ("lock($x)", "use($x * 2)", "lock(i + 1);", "use((i + 1) * 2);"),
        ("abs($x)", "$x + 1", "use(abs(i) * 2);", "use((i + 1) * 2);"),
        ("abs($x)", "labs($x)", "use(abs(abs(i)));", "use(labs(labs(i)));"),
        ("lock($x)", "use($x)", "lock(SUM);", "use(SUM);"),
        ("DROP($p);", "free($p);", "DROP(p);", "free(p);"),
        ("lock($x);", "use(1); use($x);", "if (i) lock(2);", "if (i) { use(1); use(2); }"),
        (
            "say($f, $a...)",
            'say("$f", $a)',
            'say(""); say("", 1, i);',
            'say("$f"); say("$f", 1, i);',
        ),
        ("lock($m); ... unlock($m);", "{ ... }", "lock(1); i++; --i; unlock(1);", "{ i++; --i; }"),
        ("lock($x);", "use($x);", "RUN(lock(1));", "RUN(use(1));"),
        ("lock(...);", "", "if (i) lock(1); else i++;", "if (i) { } else i++;"),
        (
            "$T $v = 0;",
            "$T $v = NULL;",
            "char *a = 0, *b; char *c = 0; int (*d)() = 0;",
            "char *a = 0, *b; char *c = NULL; int (*d)() = 0;",
        ),
        ("if (1) $s;", "$s;", "if (1) use(2);", "use(2);"),
        ("($T)$x", "($T)0", "use((short)i);", "use((short)0);"),
        ("if ($p) free($p);", "free($p);", "if (p) /* why */ free(p);", "/* why */\nfree(p);"),
        ("$x++; $x++;", "$x += 2;", "i++; i++; i++;", "i += 2; i++;"),
    ],
)
def test_fixes(work, pattern, fix, before, after):
    assert fixed(work, f"ctx.pattern({pattern!r}, fix={fix!r})", before) == after


@pytest.mark.parametrize(("dropped", "after"), [("$x", "use(i++); "), ("$_", " "), ("...", " ")])
def test_side_effects_are_dropped_only_on_purpose(work, dropped, after):
    assert fixed(work, f'ctx.pattern("use({dropped});", fix="")', "use(i++); use(i);") == after


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("if (next()) free(next());", "'$p' may have side effects"),
        ("if (p) {\n#ifdef LOG\nuse(1);\n#endif\nfree(p); }", "preprocessor directive"),
    ],
)
def test_a_fix_that_could_change_the_meaning_is_left_out(work, body, reason):
    register = 'ctx.pattern("if ($p) free($p);", fix="free($p);")'
    assert fixed(work, register, body) == body
    assert reason in work.neverc("-c", "main.c", work.plugin(register)).stderr


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ('"f($x", message="m"', "nothing closes this '('\n    f($x\n     ^"),
        ('"f($x)", fix="g($y)"', "the fix has a '$y' that the pattern lacks\n    g($y)\n      ^"),
        ('"f($x)", fix="g($x);"', "the fix is a statement"),
        ('"f($x)", message="$y"', "the message has a '$y'"),
        ('"f($x)", message="m", types={"y": "int"}', "'y', which 'f($x)' lacks"),
        ('"f($x)", message="m", types={"x": "int +"}', "bad pattern"),
        ('"f($x)", message="m", without="g()"', "a pattern with '...'"),
        ('"f($x)", rule="none"', "unknown rule 'none'"),
        ('"f($x)", message="m", fn=print', "no message or fix beside it"),
        ('"f($x)"', "was not used as a decorator"),
        ('"use($x)", message="m", where=lambda m: m["y"]', "unknown metavariable 'y'"),
    ],
)
def test_mistakes(work, call, message):
    work.write("main.c", f"{HEADER} use(1); }}")
    assert message in work.neverc_error("-c", "main.c", work.plugin(f"ctx.pattern({call})"))


def test_the_compile_is_as_without_the_plugin(work):
    work.write("main.c", f"#define IDLE(x) x\nstatic int idle(int x) {{}}\n{HEADER} use(1); }}")
    plugin = work.plugin('ctx.pattern(["idle($x)", "IDLE($x)", "(struct no *)$x"], message="m")')
    command = ("-c", "-g", "-O1", "-Wall", "-Wunused-macros", "-MD", "main.c")

    def products(*flags):
        errors = work.neverc(*command, *flags).stderr
        inputs = [word for word in work.read("main.d").split() if word.endswith((".c", ".h"))]
        return errors, work.read_bytes("main.o"), inputs

    assert products(plugin) == products()
