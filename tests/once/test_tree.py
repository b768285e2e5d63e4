"""Visitors meet each node once, and editors reach all code that runs or are told why not."""

import re

from tests.support.probes import notes, probe

# Each division has a number of its own: from 100 if it is editable, from 200 if it runs but is not.
SOURCE = """
    int g(int n) { return n; }
    struct pair { int x, a[4]; };
    typeof(g(1 / 301)) first, second;
    __attribute__((aligned(8 + 1 / 302))) int left, right;
    extern int again __attribute__((aligned(8 + 1 / 303)));
    int again;
    typedef typeof(1 / 304) one, two;
    void prototype(struct local { int a[1 + 1 / 305]; } *);
    int tail(int n) { __attribute__((musttail)) return g(n / 100); }
    int f(int n, int sized[n / 200]) {
      int v[1 + n / 201], r[4] = {[0 ... 3] = n / 202};
      typeof(int[1 + n / 203]) a, b;
      n += sizeof(int[1 + n / 204]) + sizeof(n / 306);
      __asm__("" : "=m"(r[n / 101]) : "r"(n / 102), "i"(1 / 307));
      n += (n / 103 + 0) ?: n / 104;
      n += n / 205 ?: 0;
      for (int i = n / 105; i < n / 106; i += 1 + n / 107) {}
      n += __builtin_offsetof(struct pair, a[n / 108]);
      typedef int vector __attribute__((vector_size(16)));
      vector w = __builtin_shufflevector((vector){n / 109}, (vector){}, 0, 1, 2, 1 / 308);
      static int constant = 1 / 309;
      return tail(n) + w[0];
    }
    void parallel(int n) {
      #pragma omp simd
      for (int i = 0; i < 1; i++) g(n / 206);
    }
    int main(void) { return f(1, 0); }
"""
NUMBERS = sorted(map(int, re.findall(r"/ (\d{3})", SOURCE)))


def test_visitors_and_matchers_meet_each_node_once(work):
    work.write("a.c", SOURCE)
    for register in (
        "ctx.ast_visitor('IntegerLiteral', fn=lambda frame, node: note(node.value))",
        "ctx.match('integerLiteral()', fn=lambda frame, found: note(found.node.value))",
    ):
        seen = notes(work.neverc(probe(work, register), "-w", "-fopenmp-simd", "-c", "a.c"))
        assert sorted(number for number in seen if number >= 100) == NUMBERS


def test_an_editor_reaches_what_runs_or_is_told(work):
    plugin = work.plugin("""
        @ctx.ast_editor("BinaryOperator")
        def log(frame, node):
            if node.operator == "/":
                with node.edit() as b:
                    text = '({ __builtin_printf("%d ", $1); $0; })'
                    b.replace(node, b.expression(text, node, node.right.value))
    """)
    work.write("a.c", SOURCE)
    printed = work.neverc(plugin, "-Wno-visibility", "-fopenmp-simd", "a.c").stderr
    lines = SOURCE.removeprefix("\n").splitlines()
    places = re.findall(r"a\.c:(\d+):(\d+): warning: edits at .* cannot be applied", printed)
    told = [int(lines[int(line) - 1][4 + int(column) :][:4]) for line, column in places]
    assert sorted(told) == [number for number in NUMBERS if 200 <= number < 300]
    work.neverc("-w", "a.c", "-o", "plain")
    logged = work.execute(status=work.run(work / "plain", status=None).returncode)
    assert set(map(int, logged.split())) == set(range(100, 110)) - {107}


def test_an_editor_meets_each_node_once_and_is_quiet_while_it_changes_nothing(work):
    plugin = probe(work, "ctx.ast_editor('IntegerLiteral', fn=lambda _, node: note(node.value))")
    work.write("a.c", SOURCE)
    result = work.neverc(plugin, "-Wno-visibility", "-fopenmp-simd", "-c", "a.c")
    assert sorted(each for each in notes(result) if each >= 100) == [n for n in NUMBERS if n < 300]
    assert result.stderr == ""


def test_a_declaration_in_a_for_clause_is_a_statement_like_any_other(work):
    plugin = work.plugin("""
        @ctx.ast_editor("DeclStmt")
        def around(frame, statement):
            variable = statement.children[0]
            with statement.edit() as b:
                b.insert_before(statement, b.statements('__builtin_printf("<");'))
                b.insert_after(statement, b.statements('__builtin_printf("%d>", $0++);', variable))
    """)
    source = """
        int main(void) {
          int i = 7;
          if (i) for (int i = 0, end = 3; i < end; i++) __builtin_printf("%d", i);
          goto loop;
          loop:
          #pragma unroll
          for (int j = 3; j < 6; j++) for (int k = j; k < 6; k++) { if (k) continue; }
          __builtin_printf(" %d", i);
        }
    """
    for level in "-O0", "-O2":
        assert work.compile_and_run(source, plugin, level, "-g") == "<7><0>12<3><4><5> 8"
