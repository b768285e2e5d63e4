"""What every instrumenting plugin asks: may I add code here, and where is this in the source?"""

import pytest

SOURCE = """
    #include <stdlib.h>
    #include <string.h>
    int declared(void);
    __attribute__((naked)) void naked(void) { __asm__("ret"); }
    __attribute__((no_instrument_function)) int quiet(void);
    int quiet(void) { return declared(); }
    __attribute__((no_instrument_function)) int labelled(void) __asm__("renamed");
    int labelled(void) { return 0; }
    inline int own_inline(void) { return 1; }

    static int chosen(void) { return 2; }
    static int deep(int n) { return n ? deep(n - 1) : 0; }
    int shared(void) { return deep(2); }
    int other_name(void) __attribute__((alias("shared")));
    static void *resolver(void) { return other_name() ? 0 : chosen; }
    int indirect(void) __attribute__((ifunc("resolver")));

    __attribute__((target_clones("avx2", "default"))) int cloned(void) { return 3; }

    int main(int argc, char **argv) {
      memcpy(argv[0], argv[1], argc);
      return atoi(*argv) + own_inline() + shared() + indirect() + cloned();
    }
"""
ALLOWED = ["chosen", "cloned.avx2.0", "cloned.default.1", "main", "own_inline"]


@pytest.mark.parametrize("flags", [[], ["-save-temps"]])
def test_only_ordinary_code_may_be_instrumented(work, flags):
    plugin = work.plugin(
        "ctx.module_pass(phases.IR_PASS_PRE_OPT, fn=self.run)",
        """
        def run(self, frame, module):
            module.link_c("int helper(void) { return 0; }")
            with module.edit() as b:
                b.add_attribute(b.add_function("own", "void ()"), "no_instrument_function", "")
                b.ret()
            for early_safe in (False, True):
                print(*sorted(f.name for f in module.functions if f.may_instrument(early_safe)))
        """,
    )
    work.write("main.c", SOURCE)
    printed = work.neverc(plugin, "-O2", "-D_FORTIFY_SOURCE=2", *flags, "-c", "main.c").stdout
    assert [line.split() for line in printed.splitlines()] == [
        ALLOWED,
        sorted([*ALLOWED, "deep", "shared"]),
    ]


@pytest.mark.parametrize("lto", ["-flto", "-flto=thin"])
def test_the_link_knows_what_the_source_said(work, lto):
    plugin = work.plugin(
        """
        @ctx.function_pass(phases.LTO_PRE_OPT)
        def run(frame, function):
            print(function.name, function.may_instrument())
        """
    )
    work.write(
        "main.c",
        """
        __attribute__((no_instrument_function)) int quiet(void) { return 0; }
        int main(void) { return quiet(); }
        """,
    )
    assert work.neverc(plugin, lto, "main.c").stdout == "quiet False\nmain True\n"


@pytest.mark.parametrize("mapped", [False, True])
def test_source_paths_are_absolute(work, mapped):
    plugin = work.plugin(
        """
        @ctx.function_pass(phases.IR_PASS_PRE_OPT)
        def run(frame, function):
            values = (function, function.blocks[0], *function.find("ret"))
            print(*{each.source_path for each in values}, function.arguments[0].source_path)
        """
    )
    # Clang calls both files "u.c".
    outer = work.write("u.c", "int outer(int x) { return x; }")
    inner = work.write("目 录/u.c", f'#include "{outer}"\nint inner(int x) {{ return x; }}')
    flags = [f"-ffile-prefix-map={inner.parent}=."] * mapped
    printed = work.neverc(plugin, "-g", *flags, "-c", "u.c", cwd=inner.parent).stdout
    assert printed == f"{outer} None\n{inner} None\n"
