"""What patterns match, seen through --query. A line that must match ends with `// yes`."""

import pytest

from tests.support import BUILD

HEADER = """
#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>
#define DROP(p) do { if (p) free(p); } while (0)
#define SAME(x) x
#define TWICE(x) ((x), (x))
#define FIRST(a, ...) (a)
#define EACH(i, n) for (i = 0; i < n; i++)
#define BLOCK(x) { use(x); }
#define TEN 10
#define release free
struct node { int key; struct node *next; union { char *name; }; };
typedef long number;
enum { NONE };
void lock(int), unlock(int), use(int), say(const char *, ...);
int f(char *p, char *q, struct node *node, int i, int k, number *all) {
"""

CASES = {
    "if ($p) free($p);": """
        if (p) free(p); // yes
        if ((p)) { { free((p)); } } // yes
        if (p != NULL) free(p); // yes
        if (0 != node->name) free(node->name); // yes
        if (!!p) free(p); // yes
        if (!(p == NULL)) free(p); // yes
        if (!(p != NULL)) free(p);
        if (all[i + 1]) free((void *)0);
        if (p) free(q);
        if (!p) free(p);
        if (p) free(p); else use(1);
        if (p) { free(p); use(1); }
        DROP(p);
        SAME(if (p) free(p);) // yes
        if (SAME(p)) free(SAME(p)); // yes
        if (p) release(p);
    """,
    "free($x)": """
        free(p); // yes
        (free)(p); // yes
        DROP(p);
        TWICE(free(p)); // yes
        release(p);
    """,
    "release($x)": """
        release(p); // yes
        free(p);
    """,
    "DROP($p->name);": """
        DROP(node->name); // yes
        DROP(p);
        SAME(DROP(node->next->name)); // yes
    """,
    "FIRST($a, $rest...)": """
        FIRST(i); // yes
        use(FIRST(i, not even C, (1, 2))); // yes
        use(i);
    """,
    "assert($x < TEN)": """
        assert(TEN > i + 1); // yes
        assert(i < 10);
    """,
    "use(10)": """
        use(0xA); // yes
        use(10L); // yes
        use(TEN);
    """,
    "EACH($i, $n) { use($i); }": """
        EACH(i, 3) { use(i); } // yes
        EACH(i, 3) use(k);
        for (i = 0; i < 3; i++) use(i);
    """,
    "BLOCK($x); use($x);": """
        BLOCK(i); use(i); // yes
        BLOCK(k); use(i);
    """,
    "offsetof(struct node, $field)": """
        use(offsetof(struct node, next)); // yes
        use(offsetof(div_t, rem));
    """,
    "!$x": """
        use(!p); // yes
        use(NULL == p); // yes
        use(i == 0); // yes
        use(i == NONE);
        use(p != NULL);
    """,
    "$p == NULL": """
        use(!p); // yes
        use(p == 0); // yes
        use(!i);
    """,
    "$p != NULL": """
        while (p) ; // yes
        use(i && p); // yes
        use(!p);
        q = p;
        if (i) ;
    """,
    "$a - $a": """
        use(all[i + 1] - (all[1 + i])); // yes
        use(TEN - TEN); // yes
        use(TEN - 10);
        use(all[i - 1] - all[1 - i]);
        use(i - k);
    """,
    "$a * 2 + $b": """
        use(k + 2 * i); // yes
        use((i + k) * 2 + 1); // yes
        use(i * 2 - k);
    """,
    "$i++": """
        i++; // yes
        ++i;
    """,
    'say("a", ..., $last)': """
        say("a", 1); // yes
        say("a", 1, 2, 3); // yes
        say("a");
        say("b", 1);
    """,
    "$x->$f = $y->$f;": """
        node->next->key = node->key; // yes
        node->name = node->next->name; // yes
        node->key = node->next->next->key + 1;
        node->next = (void *)node->name;
    """,
    "(number)-$x": """
        use((number)-i); // yes
        use((long)-i);
    """,
    "($T *)malloc(sizeof($T))": """
        node = (struct node *)malloc(sizeof(struct node)); // yes
        all = (long *)malloc(sizeof(number)); // yes
        all = (long *)malloc(sizeof(int));
    """,
    "sizeof $x": """
        use(sizeof(i)); // yes
        use(_Alignof(int));
    """,
    "$T *$v = NULL; free($v);": """
        { struct node *a = NULL; free(a); } // yes
        { struct node *a = NULL; free(p); }
        { static char *a = NULL; free(a); }
    """,
    "bool $b = true;": """
        bool a = true; // yes
        for (bool b = true; b;) ; // yes
        bool c = 1;
    """,
    "char $buffer[$size];": """
        char a[TEN]; // yes
        char *b;
        int c[3];
    """,
    "int $v[$n]; ... { ... int $v[$m]; }": """
        { int a[1]; { int a[2]; } } // yes
        { int a[1]; { int b[2]; } }
    """,
    "$_ $_ = ($_)$_;": """
        long a = (short)i; // yes
        long b = i;
    """,
    "lock($m); ... unlock($m);": """
        { lock(1); unlock(1); } // yes
        { lock(1); use(1); if (i) return 0; unlock(2); unlock(1); } // yes
        { lock(1); unlock(2); }
        { unlock(1); lock(1); }
    """,
    "free($p); $p = NULL;": """
        switch (i) { case 1: default: free(p); p = NULL; } // yes
        { free(p); again: p = NULL; }
        if (i) free(p); p = NULL;
    """,
    "if ($c) $s else $s": """
        if (i) use(1); else { use(1); } // yes
        if (i) { use(1); k++; } else { use(1); k++; } // yes
        if (i) use(1); else use(2);
    """,
    "for (...) { ... goto $label; }": """
        for (;;) goto out; // yes
        for (i = 0; i < k; i++) { use(i); goto out; } // yes
        for (;;) { goto out; use(i); }
        out: ;
    """,
    "return ...;": """
        return i; // yes
    """,
    "unknown($x, (unknown_t *)UNKNOWN, sizeof(struct unknown))": """
        use(i);
    """,
}


def found_lines(work, *arguments):
    output = work.neverc(*arguments).stdout
    return [int(line.split(":")[1]) for line in output.splitlines()]


@pytest.mark.parametrize("standard", ["gnu17", "c23"])
@pytest.mark.parametrize("pattern", CASES)
def test_what_matches(work, pattern, standard):
    source = f"{HEADER.lstrip()}{CASES[pattern]}}}\n"
    work.write("main.c", source)
    wanted = [n for n, line in enumerate(source.split("\n"), 1) if line.endswith("// yes")]
    assert found_lines(work, f"-std={standard}", "--query", pattern, "main.c") == wanted


@pytest.mark.parametrize(
    ("pattern", "message", "column"),
    [
        ("free($x", "nothing closes this '('", 4),
        ("free($x]", "expected ')'", 7),
        ("$a + * ;", "expected expression", 7),
        ("f($a 1)", "expected ')'", 5),
        ("if ($x)", "expected a statement", 7),
        ("f($1)", "expected a name after '$'", 2),
        ('f("x)', "the literal does not end", 2),
        ("#include <x.h>", "no place in a pattern", 0),
        ("x = _Generic(1, int: 2)", "cannot use '_Generic'", 4),
        ("x = ({ 1; })", "cannot hold a StmtExpr", 4),
        ("...", "only '...'", 0),
        ("int", "only a type", 0),
        (" ", "it is empty", 0),
        ("(" * 99, "more than 64 levels", 64),
    ],
)
def test_a_bad_pattern_gets_a_caret(work, pattern, message, column):
    work.write("main.c", "")
    error = work.neverc_error("--query", pattern, "main.c").splitlines()
    assert message in error[0]
    assert error[1:] == [f"    {pattern}", " " * (4 + column) + "^"]


def test_a_query_prints_as_grep_does(work):
    work.write("shared.h", "void free(void *);\nstatic void drop(int *p) { free(p); }\n")
    work.write("one 文件.c", b'\xef\xbb\xbf#include "shared.h"\r\nvoid f() {\tfree(0); }\r\n')
    work.write("two.c", '#include "shared.h"\nint g() { return 7; }\n')
    before = work.files()
    result = work.neverc("--query", "free($x)", "--query=7", "-Wall", "one 文件.c", "two.c")
    assert result.stdout.splitlines() == [
        "./shared.h:2:28:static void drop(int *p) { free(p); }",
        "one 文件.c:2:12:void f() {\tfree(0); }",
        "two.c:2:18:int g() { return 7; }",
    ]
    assert (result.stderr, work.files()) == ("", before)


def test_a_query_stops_quietly_when_its_reader_does(work):
    work.write("main.c", f"void f(int i) {{ {'i++;' * 2000} }}")
    result = work.run("sh", "-c", '"$0" --query "\\$i++" main.c | head -1', BUILD / "bin/neverc")
    assert (result.stdout.count("\n"), result.stderr) == (1, "")


def test_a_query_needs_its_pattern_and_is_no_other_options_value(work):
    work.write("main.c", "int main() {}")
    assert "--query needs a pattern" in work.neverc_error("main.c", "--query")
    work.neverc("-c", "main.c", "-o", "--query")
    assert "--query" in work.files()


def test_long_expressions_and_blocks(work):
    chain = " + ".join(["i"] * 5000)
    work.write("main.c", f"int f(int i) {{ {'i++; ' * 20000} return ({chain}) - ({chain}); }}")
    assert found_lines(work, "--query", "$a - $a", "--query", "$i++; $i--;", "main.c") == [1]
