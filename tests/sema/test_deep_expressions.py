"""Long climbs through the tree are remembered, and edits must end that."""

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
