"""Variables that an edit gives initialisers."""

import pytest

from tests.sema.test_edits import editor, run


def initializing(work, texts):
    return editor(
        work,
        "VarDecl",
        f"""
        if text := {texts!r}.get(node.name):
            old = node.initializer
            b.set_initializer(node, text, node, "text", *([old] if "$2" in text else []))
        """,
    )


@pytest.mark.parametrize("flags", [["-O0"], ["-O2", "-g"], ["-fcommon"]], ids=" ".join)
@pytest.mark.parametrize("storage", ["local", "static", "global", "thread"])
def test_each_type_in_each_storage(work, storage, flags):
    plugin = initializing(
        work,
        {
            "number": "2.5",
            "fixed": "3",
            "array": "{[1] = 4, 5}",
            "pair": "{.b = 6, .a = 7}",
            "either": "{.wide = 8}",
            "name": "$1",
            "size": "sizeof $0",
            "changed": "$2 + 1",
        },
    )
    prefix = {"static": "static ", "thread": "static _Thread_local "}.get(storage, "")
    declarations = "".join(
        f"{prefix}{each};"
        for each in (
            "int number, array[4], changed = 9",
            "const long fixed",
            "struct { int a, b; } pair",
            "union { char narrow; long wide; } either",
            "char name[6], size",
        )
    )
    outside, inside = (declarations, "") if storage == "global" else ("", declarations)
    source = f"""
        {outside} int main(void) {{ {inside}
          say(number), say(fixed), say(array[1]), say(array[2] + array[3]), say(pair.b);
          say(pair.a), say(either.wide), puts(name), say(size), say(changed);
        }}
    """
    assert run(work, plugin, source, "-w", *flags) == [*"2345678", "text", "1", "10"]


def test_it_runs_whenever_the_declaration_is_reached(work):
    plugin = initializing(work, {"i": "say(1)", "j": "say(2)", "vla": "{}", "skipped": "say(9)"})
    source = """
        int main(void) {
          for (int i, n = 3, j; i < 3; i++) { int vla[n]; say(vla[2] + j); vla[2] = 5; }
          goto on;
          int skipped;
        on:;
        }
    """
    assert run(work, plugin, source) == ["1", "2", "2", "2"]


def test_a_tentative_definition_becomes_the_definition(work):
    work.write("other.c", 'extern int all[] asm("open"); int third(void) { return all[2]; }')
    source = "int open[]; int third(void); int main(void) { say(sizeof open), say(third()); }"
    assert run(work, initializing(work, {"open": "{1, 2, 3}"}), source, "other.c") == ["12", "3"]


def test_the_new_value_can_be_edited_and_taken_back(work):
    plugin = work.plugin(
        """
        @ctx.ast_editor("VarDecl")
        def edit(frame, node):
            if node.name == "x":
                with node.edit() as b:
                    b.set_initializer(node, "1 + 2")
                    b.replace(node.initializer.right, b.expression("5"))
            if node.name in ("x", "y"):
                b = node.edit()
                b.set_initializer(node, "9")
                b.rollback()
        """
    )
    assert run(work, plugin, "int y; int main(void) { int x; say(x), say(y); }") == ["6", "0"]


@pytest.mark.parametrize(
    ("source", "text", "message"),
    [
        ("void f(int x) {}", "1", "only a variable can, and no parameter"),
        ("extern int x;", "1", "this declaration does not define it"),
        ("void f(void) { extern int x; }", "1", "this declaration does not define it"),
        ("const int x = 1;", "2", "has put the value of this constant in place of its uses"),
        ("int x __attribute__((loader_uninitialized));", "1", "its storage cannot hold one"),
        ("int g(void); int x;", "g()", "not a compile-time constant"),
        ("int g(void); void f(void) { static int x; }", "g()", "not a compile-time constant"),
        ("void f(int n) { int x[n]; }", "{1}", "variable-sized object may not be initialized"),
        ("void f(void) { struct { int a; } x; }", "1", "incompatible type"),
        ("void f(void) { int x; }", "1, 2", "unexpected text after the end"),
        ("void f(void) { int x; }", " ", "expected expression"),
        ("int x; int x = 2;", "1", "redefinition of 'x'"),
    ],
)
def test_refusals(work, source, text, message):
    work.write("in.c", source)
    assert message in work.neverc(initializing(work, {"x": text}), "-c", "in.c", status=1).stderr


def test_an_operand_must_be_in_scope(work):
    plugin = editor(
        work,
        "FunctionDecl",
        'b.set_initializer(node.walk("VarDecl")[0], "$0", node.walk("VarDecl")[1])',
    )
    work.write("in.c", "void f(void) { int x, later = 1; }")
    error = work.neverc(plugin, "-c", "in.c", status=1).stderr
    assert "the variable 'later' is used where it is not in scope" in error


def test_attributes_are_removed_and_put_back(work):
    plugin = work.plugin(
        """
        @ctx.ast_editor("VarDecl")
        def edit(frame, node):
            b = node.edit()
            b.remove_attribute(node, "cleanup")
            b.commit() if node.name == "bare" else b.rollback()
        """
    )
    source = """
        static void release(int *p) { say(*p); }
        int main(void) { [[gnu::cleanup(release)]] int bare = 1, kept = 2; }
    """
    assert run(work, plugin, source) == ["2"]
