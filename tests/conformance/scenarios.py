"""Commands that together make every phase fire."""

from tests.support import AARCH64

SOURCE = r"""
    #include "header.h"
    #undef HEADER_MACRO
    #if __has_builtin(__builtin_trap) && 0
    skipped
    #endif
    #pragma pack()
    // A comment.
    static const char embedded[] = {
    #embed "header.h"
    };
    struct pair { int first, second; };
    int tentative;
    make_declaration(made)
    __attribute__((marked)) static int twice(int x) { return x * 2; }
    int elsewhere(int);

    int main(int argc, char **argv) {
      make_type_name(int) sum = make_expression(0) + make_keyword;
      supplied_t extra = supplied_value;
      struct pair pair = {argc, embedded[0]};
      for (int i = 0; i < pair.first * 100; i++)
        make_statement(argv[0][i % 2]) sum += twice(elsewhere(i)) + tentative;
      __asm__("nop");
      return sum < 0 && extra;
    }
"""

# Some phases fire only for a plugin's own extension or edit.
PROVOKE = """
    ctx.keyword("make_declaration", role="declaration", fn=lambda f, text: f"int {text};")
    ctx.keyword("make_statement", role="statement", fn=lambda f, text: f"if ({text})")
    ctx.keyword("make_expression", role="expression", fn=lambda f, text: text)
    ctx.keyword("make_type_name", role="type_name", fn=lambda f, text: text)
    ctx.keyword("make_keyword", role="keyword", fn=lambda f: "0")
    ctx.attribute("marked", fn=lambda f, *arguments: None)
    supply_int = lambda f: f.supply_type(f.lookup_type("int"))
    ctx.provider(phases.SEMA_EXTENSION_TYPE, only="supplied_t", fn=supply_int)
    ctx.provider(phases.SEMA_EXTENSION_LOOKUP, fn=lambda f: f.supply_constant(1))
    ctx.assembly_filter(phases.ASSEMBLY_PRINT, fn=lambda f, text: text + "\\n")

    no_ops = ["NOOP", "NOP", "HINT", "tHINT", "C_NOP", "tMOVr"]
    @ctx.observer(phases.MC_EMISSION_POST_ENCODE, only=no_ops)
    def decode(frame):
        frame.disassemble(frame.encoding)

    @ctx.machine_pass(phases.MIR_PASS_PREEMIT)
    def pad(frame, function):
        with function.edit() as b:
            b.position_at_start(function.blocks[0])
            b.insert("NOOP") if frame.target.architecture == "x86_64" else b.insert_assembly("nop")

    @ctx.object_pass()
    def stamp(frame, obj):
        with obj.edit() as b:
            b.add_section(".stamp", b"1")
"""


def prepare(work):
    """Writes the inputs, and returns the commands' arguments, to be run in this order."""
    work.write("header.h", "#define HEADER_MACRO 1\nint from_header[HEADER_MACRO];\n")
    work.write("main.c", SOURCE)
    work.write(
        "other.c", "int elsewhere(int x) { return x + 1; }\nint unused(void) { return 0; }\n"
    )
    provoke = work.plugin(PROVOKE, name="provoke")
    # Where the folder has no target of its own, AArch64 brings in GlobalISel.
    selecting = [] if work.flags else [f"--target={AARCH64}"]
    return [
        [provoke, "-std=gnu23", *arguments]
        for arguments in (
            ["-O2", "-Wall", "-MD", "main.c", "other.c"],
            ["-O0", *selecting, "-S", "main.c"],
            ["-O2", "-flto=thin", "main.c", "other.c"],
            ["-r", "other.c", "-o", "merged.o", "-Wmissing-prototypes", "--apply-fixes"],
        )
    ]
