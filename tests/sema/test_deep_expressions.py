"""Long climbs and the values of long chains are remembered, and edits must end that."""

REGISTER = """
@ctx.ast_editor("ReturnStmt")
def edit(frame, statement):
    sums = statement.walk("BinaryOperator")
    middle, deepest = sums[50], sums[-1]

    def show():
        print(deepest.statement.kind, deepest.ancestor("CompoundStmt") == statement.parent,
              sums[49].statement.kind, bool(deepest.ancestor("StmtExpr")))

    show()
    for keep in (False, True):
        b = statement.edit()
        b.replace(middle, b.expression("({ int t = $0; t; })", middle))
        show()
        b.commit() if keep else b.rollback()
        show()
"""


def test_the_statement_and_ancestors_follow_edits(work):
    source = "int main(int x, char **words) { return " + "x + " * 200 + "x - 201; }"
    work.write("a.c", source)
    before, after = "ReturnStmt True ReturnStmt False", "DeclStmt False ReturnStmt True"
    shown = work.neverc(work.plugin(REGISTER), "a.c").stdout.splitlines()
    assert shown == [before, after, before, after, after]
    assert work.execute("a.out") == ""


def test_each_level_of_a_long_chain_has_its_own_value(work):
    ones = " + 1" * 50
    work.write(
        "a.c",
        f"""
        long whole(int x) {{ return 0{ones} + 5000000000 - x{ones}; }}
        double real(void) {{ return 0.5{ones}; }}
        int overflow(void) {{ return 2147483607{ones}; }}
        int lazy(int x) {{ return 0{" && x" * 50}; }}
        const char *text(void) {{ return "{"." * 48}end"{ones}; }}
        """,
    )
    register = """
        @ctx.ast_visitor("ReturnStmt")
        def show(frame, statement):
            print([each.evaluate() for each in statement.walk("BinaryOperator")][::-1])
        """
    shown = work.neverc(work.plugin(register), "-fsyntax-only", "-w", "a.c").stdout.splitlines()
    assert shown == [
        str([*range(1, 51), 5000000050, *[None] * 51]),
        str([number + 0.5 for number in range(1, 51)]),
        str([*range(2147483608, 2147483648), *[None] * 10]),
        str([0] * 50),
        str([("." * 48 + "end")[number:] for number in range(1, 51)]),
    ]


def test_values_follow_edits_and_later_declarations(work):
    ones = " + 1" * 50
    work.write("a.c", f"extern const int n;\nint f(void) {{ return n{ones}; }}\nconst int n = 7;\n")
    register = """
        @ctx.ast_editor("ReturnStmt")
        def edit(frame, statement):
            sums = statement.walk("BinaryOperator")
            b = statement.edit()
            for number in "100", "200":
                b.replace(sums[-1].left, b.expression(number))
                print(sums[0].evaluate())
            b.rollback()
            print(sums[0].evaluate())

        ctx.ast_visitor("ReturnStmt", fn=lambda frame, node: print(node.children[0].evaluate()))
        """
    shown = work.neverc(work.plugin(register), "-c", "a.c").stdout.split()
    assert shown == ["150", "250", "None", "57"]
