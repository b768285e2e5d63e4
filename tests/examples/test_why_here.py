from neverc_plugin.testing import plugin_fixture
from tests.support import EXAMPLES

cc = plugin_fixture(EXAMPLES / "why_here.py")

STORY = """\
table is defined by lib.a(inner.o)
  extracted because lib.a(outer.o) needs inner
  extracted because main.o needs outer
"""
ROOTS = """\
  kept by inner
  kept by outer
  kept by main
  kept by _start
  which is a root: entry point
unused is not in the image
"""


def test_a_chain_of_members_and_references(cc):
    cc.write("main.c", "int outer(void); int main(void) { return outer(); }")
    cc.write("outer.c", "int inner(void); int outer(void) { return inner(); }")
    cc.write(
        "inner.c", "static int table[9]; int inner(void) { return table[1]++; } void unused() {}"
    )
    cc.neverc("-c", "-ffunction-sections", "-fdata-sections", "main.c", "outer.c", "inner.c")
    cc.run("llvm-ar-22", "rc", "lib.a", "inner.o", "outer.o")
    link = ["main.o", "lib.a", "--why=table"]
    assert cc.neverc(*link, "--why=unused", "-Wl,--gc-sections").stdout == STORY + ROOTS
    assert cc.neverc(*link).stdout.startswith(f"{STORY}  kept because the link discards nothing")


def test_without_a_question_any_linker_will_do(work):
    work.write("main.c", "int main(void) { return 0; }")
    assert (
        work.neverc(f"-fplugin={EXAMPLES / 'why_here.py'}", "-fuse-ld=bfd", "main.c").stdout == ""
    )
    work.run("./a.out")
