"""Filters on assembly text, and plugin directives."""

import re

import pytest

from tests.support.probes import assert_refusals, notes, probe

MAIN = r"""
    #include <stdio.h>
    __asm__(".data\ninlined: .asciz \"old\"\n.text");
    extern char inlined[], assembled[];
    int main(void) { printf("old %s %s", inlined, assembled); }
"""
ASSEMBLED = '.data\n.globl assembled\nassembled: .asciz "old"\n'


def swap(phase):
    return f"ctx.assembly_filter(phases.{phase}, fn=lambda f, text: text.replace('old', 'bold'))"


@pytest.mark.parametrize("flags", [[], ["-save-temps", "-g"]], ids=["plain", "save-temps"])
def test_input_is_filtered_once(work, target, flags):
    work.write("assembled.s", ASSEMBLED)
    plugin = work.plugin(swap("ASSEMBLY_PARSE"))
    assert work.compile_and_run(MAIN, "assembled.s", target, plugin, *flags) == "old bold bold"


def test_an_editor_changes_the_input(work):
    work.write("assembled.s", ASSEMBLED)
    edit = "lambda f: f.set_assembly_text(f.assembly_text.replace('old', 'cold'))"
    plugin = work.plugin(f"ctx.editor(phases.ASSEMBLY_PARSE, fn={edit})")
    assert work.compile_and_run(MAIN, "assembled.s", plugin) == "old cold cold"


def test_output_is_filtered_checked_and_committed(work, target):
    work.write("main.c", MAIN)
    plugin = probe(
        work,
        """
        @ctx.editor(phases.ASSEMBLY_PRINT)
        def edit(frame):
            frame.set_assembly_text(frame.assembly_text.replace('"old', '"bold'))
        for phase in phases.ALL_PHASES:
            if phase.name.startswith("neverc.assembly."):
                ctx.observer(phase, when=("before", "after"), fn=self.observe)
        """,
        """
        def observe(self, frame):
            note(frame.phase.name[16:], frame.assembly_path, frame.assembly_text.count("bold"),
                 os.path.exists("main.s"))
        """,
        header="import os",
    )
    assert notes(work.neverc(target, plugin, "-S", "-O2", "-g", "main.c")) == [
        *[("parse", "<inline asm>", 0, False)] * 2,
        ("print", "main.s", 0, False),
        ("print", "main.s", 2, False),
        *[("final_verify", "main.s", 2, False)] * 2,
        ("commit", "main.s", 2, False),
        ("commit", "main.s", 2, True),
    ]
    work.write("assembled.s", ASSEMBLED)
    work.neverc(target, "main.s", "assembled.s")
    assert work.execute() == "bold bold old"


def test_text_on_standard_output_is_filtered(work):
    work.write("main.c", MAIN)
    assert (
        '"bold"' in work.neverc(work.plugin(swap("ASSEMBLY_PRINT")), "-S", "main.c", "-o-").stdout
    )


@pytest.mark.parametrize(
    "flags", [[], ["-g"], ["-g", "-gdwarf-4"], ["-g", "-gsplit-dwarf"]], ids=str
)
def test_broken_output_is_refused(work, target, flags):
    work.write("main.c", MAIN)
    plugin = work.plugin(
        "ctx.assembly_filter(phases.ASSEMBLY_PRINT, fn=lambda f, t: t + 'frob\\n')"
    )
    error = work.neverc_error(target, plugin, "-S", *flags, "main.c")
    assert "a plugin left the assembly of 'main.c' invalid" in error
    assert "frob" in error
    assert work.files() == {"main.c", "plugin.py"}


def test_an_error_in_filtered_inline_assembly_keeps_its_place(work):
    work.write("in.c", 'void f(void) {\n  __asm__("nop");\n}\n')
    plugin = work.plugin(
        "ctx.assembly_filter(phases.ASSEMBLY_PARSE, fn=lambda frame, text: 'frob')"
    )
    assert "in.c:2:" in work.neverc_error(plugin, "-c", "in.c")


DIRECTIVES = r"""
    ctx.assembly_directive(".twice", fn=lambda frame, text: f".ascii {text}\n.ascii {text}")
    ctx.assembly_directive(".nested", fn=lambda frame, text: f'.twice "{text}"')
    ctx.assembly_directive(".where", fn=lambda frame, text: f'.ascii "{frame.assembly_path}"')
    ctx.assembly_directive(".nothing", fn=lambda frame, text: None)
    ctx.assembly_directive(".forever", fn=lambda frame, text: ".forever")
    ctx.assembly_directive(".wrong", fn=lambda frame, text: "frob")
    ctx.assembly_directive(".raises", fn=lambda frame, text: 1 // 0)
"""


def test_directives_mix_with_the_assemblers_own(work, target):
    work.write(
        "text.s",
        r"""
        .data
        .globl text
        .macro wrapped what
        .nested \what
        .endm
        text: .twice "a,\tb"
        .rept 2
        wrapped c
        .endr
        .if 0
        .raises
        .endif
        .nothing at all
        .where
        .byte 0
        .nothing""",
    )
    main = "#include <stdio.h>\nextern char text[];\nint main(void) { puts(text); }"
    printed = work.compile_and_run(main, "text.s", "-g", target, work.plugin(DIRECTIVES))
    assert printed == "a,\tba,\tbcccctext.s\n"


@pytest.mark.parametrize("flags", [["-S"], ["-flto"], ["-flto=thin"]], ids=str)
def test_directives_in_inline_assembly_that_is_not_assembled_at_once(work, flags):
    main = r"""
        #include <stdio.h>
        __asm__(".data\n.globl text\ntext: .nested ab\n.byte 0\n.text");
        extern char text[];
        int main(void) { puts(text); }
    """
    work.write("main.c", main)
    work.neverc(work.plugin(DIRECTIVES), *flags, "main.c")
    if flags == ["-S"]:
        work.neverc("main.s")
    assert work.execute() == "abab\n"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (".forever", "nested more than 20"),
        ("nop\n.wrong", "in.s:2:1: note"),
        (".raises\n.raises", "plugin failed"),
        (".macros_off\n.nothing", "needs macros"),
    ],
)
def test_failing_directives(work, text, words):
    work.write("in.s", text)
    assert work.neverc_error(work.plugin(DIRECTIVES), "-c", "in.s").count(words) == 1
    assert work.files() == {"in.s", "plugin.py"}


def test_the_assemblers_own_directives_cannot_be_taken(work, target):
    work.write("in.s", ".word 1")
    names = [".word", ".byte", ".if", ".section", ".WORD", ".abort", ".end", ".cfi_endproc"]
    plugin = work.plugin(f"for name in {[*names, '.mine']}: ctx.assembly_directive(name, fn=max)")
    errors = work.neverc_error(plugin, target, "-c", "in.s")
    assert re.findall(r"adds the directive '(.*?)'", errors) == names


def test_bad_registrations(work):
    work.write("in.s", "")
    plugin = probe(
        work,
        """
        ctx.assembly_directive(".taken", fn=lambda frame, text: "")
        note(refusal(ctx.assembly_directive, ".taken", fn=print), "already")
        note(refusal(ctx.assembly_directive, "no_dot", fn=print), "a dot")
        note(refusal(ctx.assembly_filter, phases.MC_ENCODE, fn=print), "assembly.parse or")
        """,
    )
    assert_refusals(work.neverc(plugin, "-c", "in.s"))
