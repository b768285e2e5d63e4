"""The attributes that are a part of a type."""

SOURCE = """
#define __user __attribute__((btf_type_tag("user")))
typedef char __attribute__((btf_type_tag("rcu"))) guarded;
char __user *by_macro;
guarded __user *both;
const typeof(*both) *through_typeof;
int __attribute__((noderef, address_space(1))) *sparse;
int [[clang::annotate_type("unit", 3)]] __user *mixed;
char *plain;
struct s { int size; int items[] __attribute__((counted_by(size))); };
"""


def test_they_are_found_under_macros_typedefs_and_each_other(work):
    work.write("a.c", SOURCE)
    plugin = work.plugin(
        """
        @ctx.ast_visitor(["VarDecl", "FieldDecl"])
        def show(frame, node):
            found = (node.type.pointee if node.type.is_pointer else node.type).attributes
            print(node.name, *sorted(f"{a.name}({','.join(map(str, a.values))})" for a in found))
        """
    )
    assert work.neverc(plugin, "-std=gnu23", "-fsyntax-only", "a.c").stdout.splitlines() == [
        "by_macro btf_type_tag(user)",
        "both btf_type_tag(rcu) btf_type_tag(user)",
        "through_typeof btf_type_tag(rcu) btf_type_tag(user)",
        "sparse address_space(1) noderef()",
        "mixed annotate_type(unit,3) btf_type_tag(user)",
        "plain",
        "size",
        "items counted_by(size)",
    ]
