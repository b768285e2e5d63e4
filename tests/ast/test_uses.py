"""Where values go, which code runs, and where jumps lead."""

from tests.support.probes import notes, probe


def noted(work, kinds, what, source):
    work.write("in.c", source)
    plugin = probe(work, f"ctx.ast_visitor({kinds!r}, fn=lambda frame, node: note({what}))")
    return notes(work.neverc(plugin, "-std=gnu2y", "-w", "-fsyntax-only", "in.c"))


def test_transfers(work):
    source = """
        struct s { char a; int : 3; union { short b; long c; }; float d[9]; };
        void g(double, ...);
        long f(int n) {
          struct s v[2] = {1, [1] = {.c = 2, .d = {[0 ... 8] = 3}}};
          n = 4, n += 5, g(6, 7), (char)8, (unsigned){9};
          return 10;
        }
    """
    what = "[(each.value.text, str(each.type)) for each in node.transfers]"
    found = noted(work, ["VarDecl", "Stmt"], what, source)
    assert [pair for pairs in found for pair in pairs] == [
        ("1", "char"),
        ("2", "long"),
        ("3", "float"),
        ("4", "int"),
        ("6", "double"),
        ("8", "char"),
        ("9", "unsigned int"),
        ("10", "long"),
    ]


def test_what_is_evaluated(work):
    source = """
        void f(int yes, int no) {
          int a[yes];
          typeof(no) b = sizeof no + sizeof(int[yes]) + __builtin_constant_p(no) + yes;
          _Generic(no, int: yes, default: no), __builtin_choose_expr(0, no, yes);
        }
    """
    found = noted(work, "DeclRefExpr", "node.name, node.is_evaluated", source)
    assert {each for each in found if each[0] in ("yes", "no")} == {("yes", True), ("no", False)}


def test_jump_targets(work):
    source = """void f(int n) {
        outer: while (n) {
          switch (n) {
            case 1: break;
            default: continue;
          }
          for (;;) break outer;
        }
        a: asm goto("" :::: outer);
        b: goto a;
        goto *(n ? &&b : n ? &&a : &&b);
        return;
    }"""
    what = "node.location.line, [each.location.line for each in node.jump_targets]"
    found = [each for each in noted(work, "Stmt", what, source) if each[1]]
    expected = {3: [4, 5], 4: [3], 5: [2], 7: [2], 9: [2], 10: [9], 11: [10, 9], 12: [1]}
    assert dict(found) == expected
