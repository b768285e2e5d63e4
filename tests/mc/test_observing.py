"""What the emission phases show, and that showing it changes nothing."""

import pytest

from tests.support.probes import assert_refusals, notes, probe

SOURCE = """
    .text
    start: {branch} start
    {branch} far
    {call} puts
    .skip 200
    far: ret
    .data
    .quad far
"""

DESCRIBE = """
    def describe(self, frame):
        name = frame.phase.name.rpartition(".")[2]
        if name == "section_change":
            detail = frame.current_section
        elif name.endswith("instruction"):
            detail = frame.current_symbol, str(frame.mc_instruction)
        elif name.endswith("encode"):
            detail = frame.mc_instruction.opcode, frame.encoding.hex()
        elif name == "relaxation_round":
            (label,) = [each for each in frame.mc_instruction.operands if not isinstance(each, int)]
            detail = label.symbol, frame.takes_long_form
        elif name == "fixup":
            f = frame.fixup
            detail = (f.kind, f.section, f.offset, f.expression.symbol, f.value, f.is_pc_relative,
                      f.is_resolved)
        elif name.endswith("layout"):
            done = refusal(lambda: frame.emitted_symbols) == "accepted"
            detail = ([tuple(each) for each in frame.emitted_sections],
                      done and [tuple(each) for each in frame.emitted_symbols])
        else:
            detail = frame.emits_text
        note(name, frame.when, detail)
"""


def observe_all(prefixes, callback):
    return f"""
        for phase in phases.ALL_PHASES:
            if phase.name.startswith({prefixes!r}):
                ctx.observer(phase, when=("before", "after"), fn={callback})
    """


def test_each_phase_and_what_its_frame_holds(work, target, pick):
    work.write("in.s", SOURCE.format(branch=pick("jne", "b.ne"), call=pick("call", "bl")))
    plugin = probe(work, observe_all("neverc.mc.", "self.describe"), DESCRIBE)
    seen = notes(work.neverc(target, plugin, "-c", "in.s"))

    def at(phase, when="after"):
        return [detail for *key, detail in seen if key == [phase, when]]

    assert all(len(at(phase)) == len(at(phase, "before")) for phase, _, _ in seen)
    outline = [(phase, when) for phase, when, _ in seen if "unit" in phase or "layout" in phase]
    assert outline == [
        *(("unit_begin", "before"), ("unit_begin", "after"), ("unit_end", "before")),
        *(("layout", "before"), ("pre_layout", "before"), ("pre_layout", "after")),
        *(("post_layout", "before"), ("post_layout", "after"), ("layout", "after")),
        ("unit_end", "after"),
    ]
    assert at("unit_begin") == at("unit_end") == [False]
    assert (at("section_change", "before")[0], at("section_change")[0]) == (None, ".text")
    assert (at("section_change", "before")[-1], at("section_change")[-1]) == (".text", ".data")

    texts = pick(["jne start", "jne far", "callq puts"], ["b.ne start", "b.ne far", "bl puts"])
    instructions = [*(("start", text) for text in texts), ("far", pick("retq", "ret"))]
    assert at("pre_instruction") == at("post_instruction") == instructions
    assert at("encode") == at("post_encode")
    assert at("encode")[-2:] == pick(
        [("RET64", "c3"), ("JCC_4", "0f8500000000")], [("BL", "00000094"), ("RET", "c0035fd6")]
    )
    assert set(at("relaxation_round")) == {("start", False), ("far", pick(True, False))}

    far, alignment = pick(213, 212), 4
    sections = [(".text", far + pick(1, 4), alignment, True), (".data", 8, 1, False)]
    assert at("pre_layout") == [([(name, 0, *rest) for name, _, *rest in sections], False)]
    symbols = [("start", ".text", 0), ("far", ".text", far)]
    assert at("post_layout") == at("layout") == [(sections, symbols)]
    branch = "fixup_aarch64_pcrel_branch19"
    assert at("fixup") == [
        *pick(
            [
                ("FK_Data_1", ".text", 1, "start", -2, True, True),
                ("reloc_branch_4byte_pcrel", ".text", 4, "far", 205, True, True),
                ("reloc_branch_4byte_pcrel", ".text", 9, "puts", 0, True, False),
            ],
            [
                (branch, ".text", 0, "start", 0, True, True),
                (branch, ".text", 4, "far", 208, True, True),
                ("fixup_aarch64_pcrel_call26", ".text", 8, "puts", 0, True, False),
            ],
        ),
        ("FK_Data_8", ".data", 0, "far", 0, False, False),
    ]


def test_diagnostics_point_at_the_instruction(work, target):
    plugin = work.plugin("""
        @ctx.observer(phases.MC_EMISSION_PRE_INSTRUCTION, only=("RET64", "RET"))
        def observe(frame):
            frame.emit_warning(f"text: {frame.emits_text}", at=frame.mc_instruction)
    """)
    work.write("in.s", "nop\n  ret\n")
    work.write("in.c", "int before;\nvoid function(void) {}\n")
    assert "in.s:2:3: warning: text: False" in work.neverc(target, plugin, "-c", "in.s").stderr
    assert "in.c:2:6: warning: text: True" in work.neverc(target, plugin, "-S", "in.c").stderr


def test_slots_refuse_the_wrong_phase(work):
    work.write("in.s", "nop\n")
    plugin = probe(
        work,
        """
        ctx.editor(phases.MC_EMISSION_POST_INSTRUCTION, fn=self.misuse)
        ctx.observer(phases.MC_EMISSION_UNIT_BEGIN, fn=self.too_early)
        ctx.observer(phases.MC_EMISSION_PRE_INSTRUCTION,
                     fn=lambda frame: note(refusal(frame.insert_code, "nop"), "only reads"))
        """,
        """
        def misuse(self, frame):
            note(refusal(frame.drop_instruction), "only at neverc.mc.emission.pre_instruction")
            note(refusal(frame.set_encoding, b"x"), "only at neverc.mc.encode and")
            note(refusal(frame.force_long_form), "only at neverc.mc.emission.relaxation_round")
            note(refusal(frame.insert_code, 5), "instructions or assembly text")
        def too_early(self, frame):
            for name in ("mc_instruction can_insert encoding fixup takes_long_form "
                         "decoded_instructions emitted_sections").split():
                note(refusal(getattr, frame, name), "neverc.mc.emission.unit_begin")
        """,
    )
    assert_refusals(work.neverc(plugin, "-c", "in.s"))


BUSY = r"""
    #include <stdio.h>
    extern _Thread_local int counter;
    #define STEP(n) case n: if (x > n * 3) counter += printf("%d", x); else x ^= *p++; break;
    #define FOUR(n) STEP(n) STEP(n + 1) STEP(n + 2) STEP(n + 3)
    int walk(int x, const int *p) {
      while (*p) {
        switch (*p++) { FOUR(0) FOUR(4) FOUR(8) FOUR(12) }
        __asm__ volatile("nop\n.4byte 0\nnop");
      }
      return x * 1.5;
    }
"""

READ_EVERYTHING = """
    def read(self, frame):
        for name in ("mc_instruction encoding fixup emitted_sections emitted_symbols can_insert "
                     "current_symbol assembly_text object_bytes").split():
            refusal(lambda: str(getattr(frame, name)))
        refusal(lambda: frame.mc_instruction.encode())
"""


@pytest.mark.parametrize(
    "flags",
    [
        ["-O0", "-c"],
        ["-O2", "-g", "-fPIC", "-c"],
        ["-O2", "-mbranches-within-32B-boundaries", "-c"],
        ["-O2", "-g", "-S"],
    ],
    ids=" ".join,
)
def test_observers_leave_the_output_as_clangs(work, target, pick, flags):
    flags = pick(flags, [flag for flag in flags if "32B" not in flag])
    work.write("in.c", BUSY)
    prefixes = ("neverc.mc.", "neverc.assembly.", "neverc.object.")
    plugin = probe(work, observe_all(prefixes, "self.read"), READ_EVERYTHING)
    assert work.neverc(target, plugin, *flags, "in.c", "-o", "ours").stderr == ""
    work.clang(target, *flags, "in.c", "-o", "theirs")
    assert work.read_bytes("ours") == work.read_bytes("theirs")
