"""NOLINT comments. clang-tidy is the oracle."""

import random

import pytest

from neverc_plugin.testing import parse_diagnostics
from tests.diagnostics.linting import DECLARATIONS, REGISTER, TAG, lines, lint

CHECK = "cert-err34-c"
MACROS = """
#define QUIET_ARGUMENT(x) x // NOLINT
#define ARGUMENT(x) x
#define QUIET_BODY(s) atoi(s) // NOLINT(NAME)
#define BODY(s) atoi(s)
// NOLINTNEXTLINE
#define OUTER(s) BODY(s)
"""
USES = ["atoi(s);"] * 4 + ["QUIET_BODY(s);", "BODY(s);", "OUTER(s);", "", 'atoi("NOLINT");']
USES += ["QUIET_ARGUMENT(atoi(s));", "ARGUMENT(atoi(s));", "ARGUMENT( /* NOLINT */\natoi(s));"]
LISTS = ["", "()", "(*)", "(NAME)", "( a, NAME )", "(a)", "(-NAME)", "(*,-NAME)", " (a)", "(a", "x"]
LISTS += ["(STEM*)", "(NAM?)"]


def random_program(choose):
    body, blocks = [], []
    for _ in range(150):
        word = choose.choice(["", "", "", "NOLINT", "NOLINTNEXTLINE", "NOLINTBEGIN", "NOLINTEND"])
        globs = choose.choice(LISTS)
        if word == "NOLINTBEGIN" and len(blocks) < 2 and globs != "x":
            blocks.append(globs)
        elif word == "NOLINTEND" and blocks:
            globs = blocks.pop()
        elif word in ("NOLINTBEGIN", "NOLINTEND"):
            word = ""
        body.append(f"{choose.choice(USES)} // {word}{globs}")
    body += [f"// NOLINTEND{globs}" for globs in reversed(blocks)]
    return "\n".join([DECLARATIONS, MACROS, "void f(char *s) {", *body, "}\n"])


@pytest.mark.parametrize("seed", range(4))
def test_the_same_lines_are_silenced_as_by_clang_tidy(work, seed):
    program = random_program(random.Random(seed))
    if seed % 2:
        program = "\ufeff" + program.replace("\n", "\r\n")

    def write(name):
        text = program.replace("NAME", name).replace("NAM", name[:-1]).replace("STEM", name[:5])
        work.write("in.c", text.encode())

    write(CHECK)
    printed = work.run("clang-tidy-22", f"--checks=-*,{CHECK}", "in.c", "--", "-w").stdout
    expected = [each.line for each in parse_diagnostics(printed) if each.severity != "note"]
    write(TAG)
    assert lines(lint(work, "in.c")) == expected != []


def test_a_plugins_id_and_a_code_can_be_named(work):
    source = """void f(void) {
      coded(); strict(); // NOLINT(test.plugin)
      coded(); // NOLINT(test.plugin:7)
      coded(); // NOLINT(test.plugin:70, test.plug, test)
    }"""
    work.write("in.c", DECLARATIONS + source)
    assert lines(lint(work, "in.c")) == [5]


def test_half_a_block_silences_nothing_and_is_reported_once(work):
    source = """// NOLINTEND(of-another-tool)
    // NOLINTBEGIN(test.plugin)
    void f(void) { coded(); coded(); }
    """
    work.write("in.c", DECLARATIONS + source)
    found = lint(work, "in.c")
    assert lines(found) == [3, 4, 4]
    assert found[0].message == "'NOLINTBEGIN' has no matching 'NOLINTEND' after it"


def test_comments_count_where_the_compiler_no_longer_has_them(work):
    source = 'int main(void) {\n  return atoi("0") + // NOLINT\n  atoi("0");\n}\n'
    work.write("in.c", DECLARATIONS + source)
    kept = work.neverc(work.plugin(REGISTER), "-save-temps", "-c", "in.c").stderr
    assert lines(parse_diagnostics(kept)) == [4]
    late = """
    @ctx.module_pass(phases.LTO_PRE_OPT)
    def check(frame, module):
        for block in module.functions[0].blocks:
            for each in block.instructions:
                if each.opcode == "call":
                    frame.emit_warning("call", at=each)
    """
    linked = work.neverc(work.plugin(late), "-flto", "-g", "in.c").stderr
    assert lines(parse_diagnostics(linked)) == [4]


def test_standard_input(work):
    source = DECLARATIONS + "void f(void) { coded(); // NOLINT\n coded(); }\n"
    assert lines(lint(work, "-xc", "-", input=source)) == [3]
