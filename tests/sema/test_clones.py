"""Clones of statements, judged by what the compiled program does."""

from pathlib import Path

import pytest

from tests.sema.test_edits import PRELUDE, editor, run
from tools.debian import source_package

# A block with an attribute runs again, as a clone.
TWICE = """
if node.kind == "CompoundStmt" and node.parent.kind == "AttributedStmt":
    b.insert_after(node, b.clone(node))
"""

# Each function's body gives way to a clone of a clone, with the first clone as dead code beside it.
CLONE_BODIES = """
@ctx.editor(phases.SEMA_FUNCTION_BODY)
def clone(frame):
    body = frame.node.body
    if body.is_replaceable and not body.find("varDecl(hasDescendant(addrLabelExpr()))"):
        with body.edit() as b:
            first = b.clone(body)
            second = b.clone(first)
            text = "static volatile int never; if (never) $0 else $1"
            b.replace(body, b.statements(text, first, second))
"""


@pytest.mark.parametrize("flags", [["-O0"], ["-O2", "-g"]], ids=" ".join)
@pytest.mark.parametrize(
    "block",
    [
        "int x = n++; int *p = &x; { int x = *p + 1; say(x); }",
        "int i = 0; again: say(i); if (++i < 2) goto again;",
        "__label__ on; void *to = &&on; goto *to; say(0); on: say(n++);",
        "int a[++n][n + 1], (*p)[n] = 0; say(sizeof a), say((long)(p + 1)), say((long)(p += 2));",
        "typedef char row[++n]; row r; typeof(r) s; auto q = &s; say(sizeof(row) + sizeof *q);",
        "char c; typeof(c) *a[++n]; say(sizeof a), say(sizeof *(char (*)[n + 1])&c);",
        "say(sizeof(int[++n])), say(sizeof *(char (*)[n]){0}), say(sizeof outer);",
        "switch (n++) { case 1: say(1); case 5 ... 6: say(5); break; default: say(9); }",
        "say(({ int t = n++; if (t > 1) t *= 10; t; })), say(n++ ?: 7), say(0 ?: n);",
        'int v = n++, w; asm("" : "=r"(w) : "0"(v)); asm goto("" :::: on); say(w); on:;',
        "[[gnu::cleanup(release)]] int c = n++; say(0);",
        "long x; struct s { char a[sizeof x]; } v; enum { N = sizeof x }; typeof(x) y = N;"
        "static_assert(sizeof x == 8); int say(int); say(sizeof v + y + n++);",
        "struct { int a[3]; union { int u; }; } s = {.a[0 ... 1] = 4, .u = n++}, t[2] = {s, n};"
        "say(s.a[1] + s.a[2] + s.u + t[1].a[0]), say((int[]){n, 2}[0]);",
        "l: for (int i = 0; i < 3; i++) while (1) { say(i); if (i) break l; continue l; }",
        "int k = n++; __attribute__((assume(k > 0))); say(_Generic(k, int: k, default: 0));",
        "int k = n++; _Defer say(k); struct { int k; } s = {k}; __builtin_dump_struct(&s, skip);",
    ],
)
def test_a_clone_does_what_the_same_text_would(work, block, flags):
    source = """
        static void release(int *p) { say(*p); }
        static void skip(const char *format, ...) { say(*format); }
        int main(void) { int n = 1; char outer[n]; %s }
    """
    options = ["-std=gnu2y", "-fdefer-ts", "-w", *flags]
    second = block.replace("again", "again2").replace("on)", "on2)").replace(" on:;", " on2:;")
    second = second.replace("l:", "m:").replace(" l;", " m;")
    work.write("twice.c", PRELUDE + source % f"{{ {block} }} {{ {second} }}")
    work.clang(*options, "twice.c", "-o", "twice")
    plugin = editor(work, "CompoundStmt", TWICE)
    cloned = run(work, plugin, source % f"[[clang::likely]] {{ {block} }}", *options)
    assert cloned == work.execute("twice").split() != []


@pytest.mark.parametrize("original", ["$0", "", "if (0) $0"])
def test_a_static_variable_stays_one_object(work, original):
    plugin = editor(
        work,
        "AttributedStmt",
        f"""
        copies = b.clone(node), b.clone(node)
        b.replace(node, b.statements("{original}; $1 $2", node, *copies))
        """,
    )
    source = """
        int main(void) {
          [[clang::likely]] { char c; static int calls = 5 * sizeof c, *p = &calls; say((*p)++); }
        }
    """
    assert run(work, plugin, source, "-g") == ["5", "6", "7"][: 2 + (original == "$0")]


MOVE = """
if node.kind == "NullStmt":
    (marked,) = node.ancestor("FunctionDecl").walk("AttributedStmt")
    b.replace(node, b.clone(marked.body))
"""


def test_names_and_jumps_keep_their_meaning(work):
    source = """
        int main(void) {
          for (int x = 1;; x++) {
            if (x == 9) [[clang::likely]] { say(x); if (x == 1) continue; goto out; }
            { int x = 7; ; }
          }
        out: return 0;
        }
    """
    assert run(work, editor(work, "NullStmt", MOVE), source) == ["1", "2"]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("while (n) M { break; } ;", "break is outside its loop"),
        ("while (n) { M { break; } while (n) ; }", "break would go to another loop"),
        ("while (n) { M { break; } switch (n) ; }", "break would go to another loop"),
        ("while (n) M { continue; } while (n) ;", "continue would go to another loop"),
        ("{ int x; M { x = 1; } } int x; ;", "the variable 'x' is used where it is not in scope"),
        ("; int x; M { x = 1; }", "the variable 'x' is used where it is not in scope"),
        ("{ typedef int t[n]; M { t v; } } ;", "the type 't' is used where it is not in scope"),
        ("switch (n) { M { case 1: n++; } ; }", "a case is outside its switch, or twice in it"),
        (
            "M { static void *p = &&l; l: n++; } ;",
            "'p' must stay one object, but holds the address",
        ),
        ("M { static int (*p)[n]; } ;", "'p' must stay one object, but has a type of variable"),
        ("; int a[n]; M { goto l; } l: n++;", "cannot jump from this goto statement to its label"),
    ],
)
def test_what_cannot_be_right_is_refused(work, body, message):
    work.write("in.c", f"#define M [[clang::likely]]\nvoid f(int n) {{ {body} }}")
    assert (
        message in work.neverc(editor(work, "NullStmt", MOVE), "-w", "-c", "in.c", status=1).stderr
    )


def test_every_construct_gives_the_same_code(work):
    source = (Path(__file__).parent / "inputs/constructs.c").read_text()
    work.write("in.c", source.replace("static void *const", "void *const"))
    plugin = editor(work, "FunctionDecl", "node.body and b.replace(node.body, b.clone(node.body))")
    flags = ("-std=gnu23", "-w", "-O1", "-S", "-o-", "in.c")
    assert work.neverc(plugin, *flags).stdout == work.neverc(*flags).stdout


def test_a_deep_expression(work):
    plugin = editor(work, "FunctionDecl", "node.body and b.replace(node.body, b.clone(node.body))")
    work.write("in.c", f"int f(int n) {{ return n{' + n' * 20000}; }}")
    work.neverc(plugin, "-fsyntax-only", "in.c")


@pytest.mark.parametrize(
    "seed", [2, *(pytest.param(seed, marks=pytest.mark.campaign) for seed in range(3, 11))]
)
def test_random_programs(work, seed):
    work.run("csmith", "--seed", seed, "--max-funcs", 3, "--output", "in.c")
    flags = ("-w", "-g", "-I/usr/include/csmith", f"-O{seed % 2}", "in.c")
    work.clang(*flags, "-o", "plain")
    work.neverc(work.plugin(CLONE_BODIES), *flags)
    assert work.execute() == work.execute("plain")


@pytest.mark.campaign
def test_lua(work):
    sources = [
        path for path in (source_package("lua5.4") / "src").glob("*.c") if path.stem != "luac"
    ]
    work.neverc(work.plugin(CLONE_BODIES), "-w", *sources, "-lm")
    assert work.execute("a.out", "-e", "print(('%x'):format(255):rep(2), 2^10)") == "ffff\t1024.0\n"
