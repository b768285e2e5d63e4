"""What a plugin has edited says so, and is neither edited twice nor passed over in silence."""

import pytest

from tests.support.paths import EXAMPLES
from tests.support.probes import notes, probe

DIVISION = f"-fplugin={EXAMPLES}/checked_division.py"
RATIO = "static inline int ratio(int a, int b) { return a / b; }"
MAIN = "int main(int c, char **v) { return ratio(4, c) / (c - 1); }"

ADDER = """
    ctx.option("--add", kind="joined", value_type="int")

    @ctx.function_pass(phases.IR_PASS_PRE_OPT)
    def add(frame, function):
        with function.edit() as b:
            for each in function.find("ret"):
                b.position_before(each)
                b.set_operand(each, 0, b.add(each.operands[0], frame.option_value("--add", 1)))
"""


@pytest.fixture
def adder(work):
    work.write("a.c", "int main(void) { return 40; }")
    return work.plugin(ADDER)


@pytest.mark.parametrize("form", ["-c -emit-llvm", "-S -emit-llvm", "-c -flto", "-c -flto=thin"])
def test_ir_is_edited_once_but_by_each_plugin(work, adder, form):
    work.neverc(adder, "-O2", *form.split(), "a.c", "-o", "made")
    work.clang("-O2", "-c", "-emit-llvm", "-x", "ir", "made", "-o", "a.bc")
    assert work.neverc(adder, "a.bc").stderr == ""
    work.execute(status=41)
    work.neverc(adder, work.plugin(ADDER.replace("--add", "--more"), name="other"), "a.bc")
    work.execute(status=42)


def test_a_pass_that_changes_nothing_leaves_clang_s_bitcode(work, adder):
    idle = work.plugin("ctx.function_pass(phases.IR_PASS_PRE_OPT, fn=lambda *_: None)", name="idle")
    work.neverc(idle, "-c", "-emit-llvm", "a.c")
    work.clang("-c", "-emit-llvm", "a.c", "-o", "plain.bc")
    assert work.read_bytes("a.bc") == work.read_bytes("plain.bc")


def test_other_options_do_not_go_unnoticed(work, adder):
    work.neverc(adder, "--add=2", "-c", "-emit-llvm", "a.c")
    assert "edited 'a.bc', with other options" in work.neverc(adder, "--add=5", "a.bc").stderr
    work.execute(status=42)


def test_ir_that_was_joined_with_unedited_ir_is_reported(work, adder):
    work.write("b.c", "int other(void) { return 1; }")
    for flags, is_partial in ([adder], False), ([], True):
        work.neverc(adder, "-c", "-emit-llvm", "a.c")
        work.neverc(*flags, "-c", "-emit-llvm", "b.c")
        work.run("llvm-link-22", "a.bc", "b.bc", "-o", "all.bc")
        assert ("does not edit 'other'" in work.neverc(adder, "all.bc").stderr) == is_partial
        work.execute(status=41)


def test_handwritten_ir_has_no_tree_to_miss_and_may_hold_any_metadata(work):
    text = "define i32 @main() { ret i32 0 }\n!neverc.applied = !{!0, !1}\n!0 = !{}\n!1 = !{null}"
    work.write("a.ll", text)
    assert work.neverc(DIVISION, "-Wno-override-module", "-Werror", "a.ll").stderr == ""


@pytest.mark.parametrize("flags", ["", "-save-temps", "-gmodules"])
def test_a_header_that_was_precompiled_with_the_plugin_has_its_edits(work, flags):
    work.write("h.h", RATIO)
    work.write("main.c", MAIN.replace("(4, c)", "(4, c - 1)"))
    work.neverc(DIVISION, *flags.split(), "h.h", "-o", "h.pch")
    use = (*flags.removeprefix("-save-temps").split(), "-Werror", "-include-pch", "h.pch", "main.c")
    work.neverc(DIVISION, *use)
    assert "h.h:1:" in work.run(work / "a.out", status=None).stderr
    work.neverc(*flags.split(), "h.h", "-o", "h.pch")
    assert "h.pch' was precompiled without plugin" in work.neverc_error(DIVISION, *use)
    assert "a.out" not in work.files()


def test_a_module_needs_the_plugin_unless_it_is_the_system_s(work):
    work.write("h.h", RATIO)
    work.write("h.modulemap", 'module h { header "h.h" }')
    work.write("main.c", f'#include <stddef.h>\n#include "h.h"\n{MAIN}')
    modules = ("-fmodules", "-fmodules-cache-path=cache")
    make = (*modules, "-c", "-Xclang", "-emit-module", "-fmodule-name=h", "-xc", "h.modulemap")
    use = (DIVISION, *modules, "-fmodule-map-file=h.modulemap", "-Werror")
    work.neverc(DIVISION, *make, "-o", "h.pcm")
    work.neverc(*use, "-fmodule-file=h.pcm", "main.c")
    work.neverc(*make, "-o", "h.pcm")
    assert "precompiled without" in work.neverc_error(*use, "-fmodule-file=h.pcm", "main.c")
    # Clang builds this module by itself, while it precompiles a header with the plugin.
    work.write("all.h", '#include "h.h"')
    assert "precompiled without" in work.neverc_error(*use, "all.h")


def test_a_saved_tree_needs_the_plugin(work):
    work.write("main.c", RATIO + MAIN)
    work.neverc(DIVISION, "-emit-ast", "main.c")
    work.neverc(DIVISION, "-Werror", "main.ast")
    assert "division by zero" in work.run(work / "a.out", status=None).stderr
    work.neverc("-emit-ast", "main.c")
    assert "precompiled without" in work.neverc_error(DIVISION, "main.ast")


def test_other_compilers_pass_over_the_records(work):
    plugin = work.plugin("""
        ctx.macro("ANSWER", fn=lambda frame: "42")
        ctx.editor(phases.MC_EMISSION_PRE_INSTRUCTION, fn=lambda frame: None)
    """)
    work.write("a.c", "int main(void) { return ANSWER; }")
    for stop, name in ("-E", "a.i"), ("-S", "a.s"), ("-S", "a.S"):
        work.neverc(plugin, stop, "-fno-addrsig", "a.c", "-o", name)
        assert "neverc-applied" in work.read(name)
        assert work.run("cc", name).stderr == ""
        work.execute(status=42)


@pytest.mark.parametrize("given", ["b.c", "-"])
def test_preprocessed_c_is_edited_once_under_any_name(work, given):
    plugin = work.plugin("""
        @ctx.provider(phases.SOURCE_OPEN)
        def add(frame):
            frame.source_file.replace(frame.source_file.text.replace("(20", "(20 + 1"))

        ctx.editor(phases.PREP_BUILD_TOKEN_STREAM, fn=lambda f: f.inject("int twice = 2;"))
    """)
    work.write("a.c", "int main(void) { return twice * (20); }")
    work.neverc(plugin, "-E", "a.c", "-o", "b.c")
    assert work.neverc(plugin, "-xc", given, input=work.read("b.c")).stderr == ""
    work.execute(status=42)


def test_c_whose_macros_are_not_expanded_still_gets_the_plugin(work):
    plugin = work.plugin('ctx.macro("ANSWER", fn=lambda frame: "42")')
    work.write("a.c", "int main(void) { return ANSWER; }")
    work.neverc(plugin, "-E", "-frewrite-includes", "a.c", "-o", "b.c")
    work.neverc(plugin, "b.c")
    work.execute(status=42)
    work.neverc(plugin, "-E", "-fdirectives-only", "a.c", "-o", "b.i")
    assert "which is preprocessed already" in work.neverc_error(plugin, "b.i")


@pytest.mark.parametrize("given", ["a.s", "-"])
def test_assembly_is_edited_once_from_a_pipe_too(work, given):
    plugin = work.plugin("""
        ctx.editor(phases.MC_EMISSION_PRE_INSTRUCTION, only="PAUSE", fn=lambda _: print("ran"))
    """)
    work.write("a.c", 'void f(void) { __asm__("pause"); }')
    for first, second in ([plugin], ""), ([], "ran\n"):
        work.neverc(*first, "--target=x86_64-linux-gnu", "-S", "a.c")
        command = (plugin, "--target=x86_64-linux-gnu", "-c", "-xassembler", given, "-o", "a.o")
        assert work.neverc(*command, input=work.read("a.s")).stdout == second


def test_checkers_under_analyze_follow_only_the_user_s_warning_options(work):
    plugin = work.plugin("ctx.ast_visitor('CallExpr', fn=lambda f, c: f.emit_warning('x', at=c))")
    work.write("a.c", "int g(void); int f(void) { 1; return g(); }")
    printed = work.neverc(plugin, "--analyze", "a.c").stderr
    assert printed.startswith("a.c:1:38: warning: x [test.plugin]")
    assert "unused" not in printed
    assert work.neverc(plugin, "--analyze", "-w", "a.c").stderr == ""
    assert "error: x" in work.neverc_error(plugin, "--analyze", "-Werror", "a.c")


def test_a_whole_program_pass_can_ask_what_it_cannot_see(work):
    plugin = probe(
        work,
        """
        ctx.whole_program_pass(phases.LTO_PRE_OPT, fn=lambda frame, _: note(*frame.native_inputs))
        assert "whole-program pass" in refusal(lambda: ctx.native_inputs)
        """,
    )
    flags = {"native": [], "member": [], "unused": [], "packed": ["-flto"]}
    flags["fat"] = ["-flto", "-ffat-lto-objects"]
    for name, extra in flags.items():
        work.neverc(*extra, "-c", work.write(f"{name}.c", f"int {name}(void) {{ return 0; }}"))
    work.run("llvm-ar-22", "rc", "lib.a", "member.o", "unused.o", "packed.o")
    work.write(
        "main.c",
        """
        int native(void), member(void), packed(void), fat(void);
        int main(void) { return native() + member() + packed() + fat(); }
        """,
    )
    [names] = notes(work.neverc(plugin, *flags["fat"], "main.c", "native.o", "fat.o", "lib.a"))
    assert [name for name in names if "/" not in name] == ["native.o", "lib.a(member.o)"]
    assert any(name.endswith("/libc.so.6") for name in names)


def test_a_link_that_a_pass_is_not_meant_for_needs_no_bitcode(work):
    work.write("a.c", "int main(void) { return 0; }")
    plugin = work.plugin("ctx.whole_program_pass(phases.LTO_PRE_OPT, fn=print, only='app')")
    assert work.neverc(plugin, "a.c", "-o", "tool").stderr == ""
    assert "optimises no bitcode" in work.neverc_error(plugin, "a.c", "-o", "app")
    assert "app" not in work.files()
    both_ways = f"-fplugin={EXAMPLES}/ollvm/ollvm_plugin.py"
    assert work.neverc(both_ways, "--ollvm-sub", "a.c").stderr == ""
