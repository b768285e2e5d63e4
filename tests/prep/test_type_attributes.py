"""Plugin attributes on types, and reading the attributes of types."""

import pytest

from tests.support.probes import notes, probe

REGISTER = """
ctx.attribute("tag", on_types=True)
ctx.attribute("my::unit", on_types=True)
ctx.attribute("plain")

@ctx.ast_visitor("CallExpr")
def show(frame, call):
    if call.callee.name == "show":
        value = call.arguments[0].stripped
        note(%s)
"""


def shown(work, what, declarations, *expressions, flags=()):
    calls = "".join(f"show({each});" for each in expressions)
    work.write("in.c", f"void show(...); {declarations}; void f(void) {{ {calls} }}")
    plugin = probe(work, REGISTER % what)
    return notes(work.neverc(plugin, "-std=gnu23", "-Werror", "-g", *flags, "-c", "in.c"))


@pytest.mark.parametrize(
    ("declaration", "expected"),
    [
        ("int __attribute__((tag)) *p", ["tag"]),
        ("__attribute__((__tag__, unused)) const int *p", ["tag"]),
        ("int [[tag]] *p", ["tag"]),
        ("int [[neverc::tag()]] *p", ["tag"]),
        ("int [[my::unit(m / s), tag]] *p", ["tag", "my::unit(m / s)"]),
        ('int __attribute__((unit("a\\n", é), plain)) *p', ['my::unit("a\\n", é)']),
        ("int *__attribute__((tag)) *p", ["tag"]),
        ("int *[[tag]] p", []),
        ("typedef int [[tag]] t; typedef t *u; u p", ["tag"]),
        ('int __attribute__((btf_type_tag("own"))) *p', ["own"]),
        ('int [[clang::annotate_type("own", 1)]] *p', ["own"]),
        (
            "#if __has_attribute(tag) && __has_c_attribute(my::unit)\nint [[tag]] *p\n#endif\n",
            ["tag"],
        ),
    ],
)
def test_spellings_and_places(work, declaration, expected):
    assert shown(work, "list(value.type.pointee.annotations)", f"\n{declaration}", "p") == [
        expected
    ]


DECLARATIONS = """
#define TAG __attribute__((tag))
struct s { int n, a[2], *plain; struct { int n; } inner; int TAG *marked; } *k;
struct s TAG *p;
int TAG *get(int TAG *parameter);
typeof(*p) copy
"""


def test_the_tag_follows_a_pointer(work):
    tagged = ["p", "p + 1", "1 + p", "&p->n", "p->a", "&p[1].inner.n", "&(*p).a[1]", "k->marked"]
    tagged += ["get(0)", "(char TAG *)k", "k ? &p->n : 0", "(k++, p->a + 1)", "(typeof(p))0"]
    tagged += ["(typeof(&p->n))0"]
    plain = ["k", "&p", "p->plain", "(char *)p", "&k->marked", "&copy", "&copy.n", "1"]
    found = shown(work, "list(value.pointee_annotations)", DECLARATIONS, *tagged, *plain)
    assert found == [["tag"]] * len(tagged) + [[]] * len(plain)


def test_the_tag_holds_for_the_parts_of_an_object(work):
    expressions = ["*p", "p->inner.n", "p->a[1]", "p->plain", "*p->plain", "p", "copy.n"]
    found = shown(work, "bool(value.object_annotations)", DECLARATIONS, *expressions)
    assert found == [True] * 4 + [False] * 3


def test_parameters_and_results(work):
    what = "[list(t.pointee.annotations) for t in (value.type.return_type, *value.type.parameters)]"
    assert shown(work, what, DECLARATIONS, "get") == [[["tag"], ["tag"]]]


def test_the_compilers_own_attributes(work):
    declarations = """
        typedef int __attribute__((noderef, address_space(3), btf_type_tag("x"))) *far;
        struct { far field; } s
    """
    what = "sorted([each.name, *each.values] for each in value.type.pointee.attributes)"
    assert shown(work, what, declarations, "s.field") == [
        [["address_space", 3], ["btf_type_tag", "x"], ["noderef"]]
    ]


def test_a_callback_has_no_target_and_can_give_text(work):
    plugin = work.plugin(
        """
        @ctx.attribute("unit", on_types=True)
        def unit(frame, text):
            return f"int {text} = {int(frame.expansion.target is None)};"
        """
    )
    source = '#include <stdio.h>\nint [[unit(m)]] x; int main(void) { printf("%d", m); }'
    assert work.compile_and_run(source, plugin) == "1"


def test_the_code_stays_the_same(work):
    work.write("in.c", "long f(char TAG *p) { return *(long TAG *)p; }")
    plugin = work.plugin('ctx.attribute("tag", on_types=True)')
    flags = ("-Werror", "-S", "-o-", "in.c")
    tagged = work.neverc(plugin, "-DTAG=__attribute__((tag))", "-save-temps", *flags)
    assert tagged.stdout == work.neverc("-DTAG=", *flags).stdout


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("[[tag]] int x;", "apply it to the type instead"),
        ("void f(void) { [[tag]] return; }", "cannot be applied to a statement"),
    ],
)
def test_it_is_not_for_declarations_or_statements(work, source, message):
    work.write("in.c", source)
    plugin = work.plugin('ctx.attribute("tag", on_types=True)')
    assert message in work.neverc(plugin, "-Werror", "-c", "in.c", status=1).stderr
