"""What LLVM leaves to whoever builds the IR, for the code to link and to pass its arguments."""

import pytest

PASS = "ctx.module_pass(phases.IR_PASS_PRE_OPT, fn=self.run)"


@pytest.mark.parametrize("linkage", ["external", "weak"])
def test_a_symbol_that_is_made_public_can_be_preempted(work, linkage):
    work.write("library.c", "static int value = 1; int *address(void) { return &value; }")
    plugin = work.plugin(
        PASS,
        f"""
        def run(self, frame, module):
            with module.edit() as b:
                b.set_linkage(module.variable("value"), "{linkage}")
        """,
    )
    work.neverc(plugin, "-fPIC", "-shared", "library.c", "-o", "library.so")
    main = """
        #include <stdio.h>
        int value = 2, *address(void);
        int main(void) { printf("%d", *address()); }
    """
    assert work.compile_and_run(main, "./library.so") == "2"


def test_a_call_passes_an_overaligned_structure_where_the_callee_looks(work):
    main = """
        #include <stdio.h>
        struct plain { long a[3]; } first = {{1, 2, 3}};
        struct wide { _Alignas(64) long a[8]; } second = {{4, 5, 6}};
        void show(struct plain p, struct wide w) { printf("%ld %ld", p.a[0], w.a[0]); }
        int main(void) {}
    """
    plugin = work.plugin(
        PASS,
        """
        def run(self, frame, module):
            with module.edit() as b:
                b.position_before(module.function("main").blocks[0].terminator)
                b.call(module.function("show"), module.variable("first"), module.variable("second"))
        """,
    )
    assert work.compile_and_run(main, plugin) == "1 4"
