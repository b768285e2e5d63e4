"""Edits at the emission phases, judged by running the programs."""

import pytest

from tests.support import AARCH64
from tests.support.probes import assert_refusals, probe

# Each function returns 41: one compiled, one in inline assembly and one from an assembly file.
MAIN = r"""
    #include <stdio.h>
    static int constant(void) { return 41; }
    int (*volatile compiled)(void) = constant;
    int inlined(void), assembled(void);
    #ifdef __x86_64__
    __asm__(".text\ninlined: movl $41, %eax\nret");
    #else
    __asm__(".text\ninlined: mov w0, #41\nret");
    #endif
    int main(void) { printf("%d %d %d", compiled(), inlined(), assembled()); }
"""
ASSEMBLED = """
    .globl assembled
    #ifdef __x86_64__
    assembled: movl $41, %eax
    #else
    assembled: mov w0, #41
    #endif
    ret
"""

ON_41 = """
    def on(self, ctx, register, phase, edit):
        def callback(frame, *proceed):
            if frame.mc_instruction.operands[1] == 41:
                edit(frame, *proceed)
            elif proceed:
                proceed[0]()
        register(phase, only=("MOV32ri", "MOVZWi"), fn=callback)

    def plus(self, frame, amount):
        instruction = frame.mc_instruction
        register, value, *rest = instruction.operands
        return frame.make_instruction(instruction.opcode, register, value + amount, *rest)

    def text(self, frame, x86, arm):
        return arm if "aarch64" in frame.target_triple else x86
"""

INSERT_AFTER = """
    self.on(ctx, ctx.editor, phases.MC_EMISSION_POST_INSTRUCTION,
            lambda frame: frame.insert_code(self.text(frame, "incl %eax", "add w0, w0, #1")))
"""
SET_ENCODING = "lambda frame: frame.set_encoding(self.plus(frame, 1).encode())"

EDITS = {
    "replace": """
        self.on(ctx, ctx.editor, phases.MC_EMISSION_PRE_INSTRUCTION,
                lambda frame: frame.replace_instruction(self.plus(frame, 1)))
    """,
    "insert before and drop": """
        def edit(frame):
            frame.insert_code("nop", self.plus(frame, 1))
            frame.drop_instruction()
        self.on(ctx, ctx.editor, phases.MC_EMISSION_PRE_INSTRUCTION, edit)
    """,
    "insert after": INSERT_AFTER,
    "labels": """
        loop = "1: incl %eax; cmpl $42, %eax; jb 1b", "1: add w0, w0, #1\\ncmp w0, #42\\nb.lo 1b"
        def edit(frame):
            frame.replace_instruction(self.plus(frame, -9), self.text(frame, *loop))
        self.on(ctx, ctx.editor, phases.MC_EMISSION_PRE_INSTRUCTION, edit)
    """,
    "post_encode": f"self.on(ctx, ctx.editor, phases.MC_EMISSION_POST_ENCODE, {SET_ENCODING})",
    "provide": f"self.on(ctx, ctx.provider, phases.MC_ENCODE, {SET_ENCODING})",
    "intercept": """
        def around(frame, proceed):
            proceed()
            frame.set_encoding(frame.encoding + self.plus(frame, 1).encode())
        self.on(ctx, ctx.interceptor, phases.MC_ENCODE, around)
    """,
    "encoder": """
        @ctx.encoder(("MOV32ri", "MOVZWi"))
        def encode(frame, instruction):
            return self.plus(frame, 1).encode() if instruction.operands[1] == 41 else None
    """,
}


@pytest.fixture
def sources(work):
    work.write("assembled.S", ASSEMBLED)
    work.write("main.c", MAIN)


@pytest.mark.usefixtures("sources")
@pytest.mark.parametrize("edit", EDITS)
def test_compiled_inline_and_assembled_code(work, target, edit):
    work.neverc(target, work.plugin(EDITS[edit], ON_41), "main.c", "assembled.S")
    assert work.execute() == "42 42 42"


@pytest.mark.usefixtures("sources")
@pytest.mark.parametrize("edit", ["insert after", "labels"])
def test_instruction_edits_are_applied_to_assembly_text(work, target, edit):
    assert work.neverc(target, work.plugin(EDITS[edit], ON_41), "-S", "main.c").stderr == ""
    work.neverc(target, "main.s", "assembled.S")
    assert work.execute() == "42 42 41"


@pytest.mark.usefixtures("sources")
@pytest.mark.parametrize("flag", ["-save-temps", "-flto"])
def test_edits_are_applied_once_through_several_jobs(work, flag):
    assert work.neverc(work.plugin(INSERT_AFTER, ON_41), flag, "main.c", "assembled.S").stderr == ""
    assert work.execute() == "42 42 42"


@pytest.mark.usefixtures("sources")
def test_compiled_code_is_edited_for_an_outside_assembler(work):
    work.neverc(work.plugin(INSERT_AFTER, ON_41), "-fno-integrated-as", "main.c", "assembled.S")
    assert work.execute() == "42 41 41"


@pytest.mark.usefixtures("sources")
@pytest.mark.parametrize(
    ("edit", "arguments", "words"),
    [
        ("encoder", ["-S", "main.c"], "mc.encode cannot be applied under -S"),
        ("post_encode", ["-fno-integrated-as", "main.c"], "cannot be applied by an outside"),
        ("replace", ["-fno-integrated-as", "assembled.S"], "cannot be applied by an outside"),
        ("replace", ["-fno-integrated-as", "main.c"], "cannot be applied to inline assembly"),
    ],
)
def test_an_edit_that_cannot_be_applied_is_reported(work, edit, arguments, words):
    stderr = work.neverc(work.plugin(EDITS[edit], ON_41), "-c", *arguments).stderr
    assert stderr.count("warning: edits at") == 1
    assert words in stderr
    assert "[test.plugin]" in stderr


def test_nothing_is_reported_where_no_inline_assembly_is_left_out(work, target):
    work.write("in.c", 'int f(int x) { int y = x * 3; __asm__(""); return y; } void *p = f;')
    plugin = work.plugin(EDITS["replace"], ON_41)
    assert work.neverc(target, plugin, "-fno-integrated-as", "-S", "-O1", "-g", "in.c").stderr == ""


def test_inserted_code_reaches_symbols_and_the_compilers_labels(work, target, pick):
    # Every conditional branch now goes through a counter, and on by way of its printed label.
    word = "[x16, :lo12:taken]"
    count = pick(
        "pushfq; incl taken(%rip); popfq",
        f"adrp x16, taken; ldr w17, {word}; add w17, w17, #1; str w17, {word}",
    )
    jump = pick("jmp", "b")
    plugin = work.plugin(f"""
        @ctx.editor(phases.MC_EMISSION_PRE_INSTRUCTION, only=("JCC_1", "Bcc"))
        def count(frame):
            branch, label = str(frame.mc_instruction).split()
            frame.replace_instruction(f"{{branch}} 1f; {jump} 2f; 1: {count}; {jump} {{label}}; 2:")
    """)
    main = """
        #include <stdio.h>
        int taken;
        int main(void) { int i = 0; do i++; while (i < 6); printf("%d %d", i, taken); }
    """
    assert work.compile_and_run(main, target, plugin) == "6 5"


def test_the_compilers_instructions_can_be_made_again_from_their_parts(work, target):
    plugin = work.plugin("""
        @ctx.editor(phases.MC_EMISSION_PRE_INSTRUCTION)
        def remake(frame):
            old = frame.mc_instruction
            frame.replace_instruction(frame.make_instruction(old.opcode, *old.operands))
    """)
    work.write(
        "in.c",
        """
        int puts(const char *), total[64];
        double mix(const float *p, int n, long k) {
          for (int i = 0; i < n; i++)
            total[i] += p[n - i] * (k >> 3 & 0xf0f0);
          return n > -5 ? puts("text") : k / 7.0;
        }
        """,
    )
    work.neverc(target, plugin, "-O2", "-c", "in.c", "-o", "ours.o")
    work.clang(target, "-O2", "-c", "in.c", "-o", "theirs.o")
    assert work.read_bytes("ours.o") == work.read_bytes("theirs.o")


def test_forcing_the_long_form(work, target, pick):
    plugin = work.plugin(
        "ctx.editor(phases.MC_EMISSION_RELAXATION_ROUND, fn=lambda frame: frame.force_long_form())"
    )
    work.write(
        "in.s", pick("top: jne top\njmp top", "top: b.ne top\ncbz x0, top\ntbnz w1, #3, top")
    )
    work.neverc(target, plugin, "-c", "in.s")
    work.write(
        "long.s",
        pick(
            "top: {disp32} jne top\n{disp32} jmp top",
            "top: b.eq 1f\nb top\n1: cbnz x0, 1f\nb top\n1: tbz w1, #3, 1f\nb top\n1:",
        ),
    )
    work.neverc(target, "-c", "long.s")
    assert work.read_bytes("in.o") == work.read_bytes("long.o")
    main = (
        '#include <stdio.h>\nint main(int n) { while (n < 9) n += n & 1 ? 3 : 1; printf("%d", n); }'
    )
    assert work.compile_and_run(main, target, plugin, "-w") == "9"


def test_nothing_is_inserted_where_it_would_break_the_code(work, target):
    plugin = probe(
        work,
        """
        ctx.editor(phases.MC_EMISSION_PRE_INSTRUCTION, fn=self.pad)
        ctx.editor(phases.MC_EMISSION_POST_INSTRUCTION, fn=self.pad)
        """,
        """
        def pad(self, frame):
            if frame.can_insert:
                frame.insert_code("nop")
            else:
                note(refusal(frame.insert_code, "nop"), "code cannot go")
        """,
    )
    work.write(
        "main.c",
        """
        #include <stdio.h>
        _Thread_local int general = 3;
        static _Thread_local volatile int first = 4, second = 5;
        int main(void) {
          char copy[3] = "";
        #ifdef __x86_64__
          void *to = copy, *from = "ok";
          long size = 2;
          __asm__("rep; movsb" : "+D"(to), "+S"(from), "+c"(size) : : "memory");
        #else
          copy[0] = 'o', copy[1] = 'k';
        #endif
          printf("%d %s", general + first + second, copy);
        }
        """,
    )
    assert_refusals(work.neverc(target, plugin, "-O1", "-fPIC", "main.c"))
    assert work.execute() == "12 ok"


def test_jump_tables_make_room_or_the_assembly_fails(work):
    cases = "".join(f"case {n}: x = x * {n + 3} + same({n}); break;" for n in range(20))
    main = f"""
        #include <stdio.h>
        __attribute__((weak)) int same(int n) {{ return n; }}
        __attribute__((weak)) int choose(int x) {{ switch (x) {{ {cases} }} return x; }}
        int main(void) {{ printf("%d", choose(19)); }}
    """
    plugin = work.plugin(
        "ctx.editor(phases.MC_EMISSION_PRE_INSTRUCTION, fn=lambda f: f.insert_code(*['nop'] * 8))"
    )
    arguments = [f"--target={AARCH64}", plugin, "-O2"]
    assert work.compile_and_run(main, *arguments) == str(19 * 22 + 19)
    work.write("in.s", "1: .rept 99\nret\n.endr\n.p2align 4\n2: ret\n.data\n.byte (2b - 1b) >> 2")
    assert "entry at .data+0x0 no longer fits" in work.neverc_error(*arguments, "-c", "in.s")


def test_bad_edits_are_refused(work, target, pick):
    work.write("in.s", pick("call puts\nret", "bl puts\nret"))
    plugin = probe(
        work,
        """
        ctx.editor(phases.MC_EMISSION_PRE_INSTRUCTION, only=("RET64", "RET"), fn=self.edit)
        ctx.editor(phases.MC_EMISSION_POST_ENCODE, fn=self.encode)
        note(refusal(ctx.encoder, "RETT", fn=print), "unknown opcode")
        note(refusal(ctx.encoder, (), fn=print), "at least one")
        """,
        """
        def edit(self, frame):
            note(refusal(frame.insert_code, "nop", "frob"), "frob")
            note(refusal(frame.insert_code, ".section other"), "directive")
            if "x86" in frame.target_triple:
                note(refusal(frame.insert_code, *frame.disassemble(b"\\xeb\\x05")), "decoded")
            else:
                note(refusal(frame.insert_code, "casal w0, w1, [x2]"), "requires: lse")
            frame.replace_instruction(frame.mc_instruction)
            note(refusal(frame.drop_instruction), "already")
        def encode(self, frame):
            if "call" in frame.mc_instruction.flags:
                note(refusal(frame.set_encoding, frame.encoding * 2), "fields to fill in")
            else:
                note(refusal(frame.set_encoding, b""), "drop it")
                if "aarch64" in frame.target_triple:
                    note(refusal(frame.set_encoding, b"abc"), "whole words")
        """,
    )
    assert_refusals(work.neverc(target, plugin, "-c", "in.s"))
    work.clang(target, "-c", "in.s", "-o", "clang.o")
    assert work.read_bytes("in.o") == work.read_bytes("clang.o")


@pytest.mark.parametrize("phase", ["EMISSION_PRE_INSTRUCTION", "EMISSION_FIXUP", "LAYOUT"])
def test_a_failed_callback_is_reported_once_and_leaves_no_object(work, phase):
    work.write("main.c", MAIN)
    plugin = work.plugin(f"ctx.observer(phases.MC_{phase}, fn=lambda frame: 1 // 0)")
    assert work.neverc_error(plugin, "-c", "main.c").count("plugin failed") == 1
    assert work.files() == {"main.c", "plugin.py"}
