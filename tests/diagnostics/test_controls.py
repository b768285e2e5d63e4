"""-W options and diagnostic pragmas for plugins' tags. Clang's own groups are the oracle."""

import random

import pytest

from neverc_plugin.testing import parse_diagnostics
from tests.diagnostics.linting import DECLARATIONS, REGISTER, TAG, levels, lines, lint

EACH_RULE = DECLARATIONS + 'void f(void) { atoi(""); strict(); hint(); pedantic(); coded(); }\n'
DEFAULTS = {"atoi": "warning", "strict": "error", "hint": "remark", "coded": "warning"}


@pytest.mark.parametrize(
    ("flags", "changes"),
    [
        ("-Wno-test.plugin:atoi -Wno-test.plugin:7", {"atoi": None, "coded": None}),
        ("-Werror=test.plugin:7 -Werror=test.plugin:hint", {"coded": "error", "hint": "error"}),
        ("-Wtest.plugin:pedantic", {"pedantic": "warning"}),
        ("-Wno-error=test.plugin:strict", {"strict": "warning"}),
        ("-Werror -Wno-error=test.plugin:atoi", {"coded": "error"}),
        ("-Wno-test.plugin -Wtest.plugin:atoi", {"strict": None, "hint": None, "coded": None}),
        ("-Werror=test.plugin", {"atoi": "error", "pedantic": "error", "coded": "error"}),
        ("-w", {"atoi": None, "coded": None}),
        ("-Wno-everything", {}),
        ("-Xclang -Wno-test.plugin:strict", {"strict": None}),
    ],
)
def test_options(work, flags, changes):
    work.write("in.c", EACH_RULE)
    expected = {name: level for name, level in (DEFAULTS | changes).items() if level}
    assert levels(lint(work, "in.c", *flags.split())) == expected


def random_program(choose):
    def pragma():
        action = choose.choice(["push", "pop", *(f'{each} "-WGROUP"' for each in LEVELS)])
        text = f"{choose.choice(['clang', 'GCC'])} diagnostic {action}"
        return choose.choice([f"#pragma {text}", f"DO({text})"])

    uses = ['atoi("");', 'QUIET(atoi(""));', "LOUD;", '#include "body.h"']
    body = [pragma() if choose.random() < 0.5 else choose.choice(uses) for _ in range(30)]
    return "\n".join([PRELUDE, "void f(void) {", *body, "}\n"])


LEVELS = ("ignored", "warning", "error")
PRELUDE = """
[[deprecated]] int atoi(const char *);
#define DO(x) _Pragma(#x)
#define WITH(level, x) DO(clang diagnostic push) DO(clang diagnostic level "-WGROUP") x; \\
  DO(clang diagnostic pop)
#define QUIET(x) WITH(ignored, x)
#define LOUD WITH(error, atoi(""))
"""


@pytest.mark.parametrize("seed", range(12))
def test_options_and_pragmas_combine_as_clangs_do(work, seed):
    choose = random.Random(seed)
    program = random_program(choose)
    forms = ["-WGROUP", "-Wno-GROUP", "-Werror=GROUP", "-Wno-error=GROUP", "-Werror"]
    flags = [*choose.choices(forms, k=3), *["-w"] * (seed == 0)]
    work.write("body.h", 'atoi("");\n')

    def arguments(group):
        work.write("in.c", program.replace("GROUP", group))
        common = ["-Wno-unknown-pragmas", "-ferror-limit=0", "in.c"]
        return [*(flag.replace("GROUP", group) for flag in flags), *common]

    group = "deprecated-declarations"
    printed = work.clang("-fsyntax-only", *arguments(group), status=None).stderr
    expected = [each for each in parse_diagnostics(printed) if each.severity != "note"]
    found = lint(work, f"-Wno-{group}", *arguments(choose.choice([TAG, "test.plugin"])))
    assert [(each.file, each.line, each.severity) for each in found] == [
        (each.file, each.line, each.severity) for each in expected
    ]


def test_misspelt_tags_are_reported_and_real_ones_are_known(work):
    source = """
    #pragma clang diagnostic ignored "-Wtest.plugin:atio"
    #if !__has_warning("-Wtest.plugin:atoi") || __has_warning("-Wtest.plugin:atio")
    #error
    #endif
    """
    work.write("in.c", source)
    found = lint(work, "in.c", "-Wno-test.plugn", "-Werror=test.plugin:strikt", "-Wno-pedantic")
    assert [each.message for each in found] == [
        "unknown warning option '-Wno-test.plugn'; did you mean '-Wno-test.plugin'?",
        "unknown warning option '-Werror=test.plugin:strikt'; did you mean "
        "'-Werror=test.plugin:strict'?",
        "unknown warning group '-Wtest.plugin:atio', ignored",
    ]


def test_an_error_without_a_rule_stays(work):
    work.write("in.c", DECLARATIONS + "void f(void) { broken(); } // NOLINT\n")
    assert levels(lint(work, "in.c", "-Wno-test.plugin")) == {"broken": "error"}


def test_a_finding_that_is_off_brings_no_fix_and_fails_nothing(work):
    source = DECLARATIONS + 'int main(void) { return 0 && strict() + atoi("1"); }\n'
    work.write("in.c", source)
    flags = ("-Wno-test.plugin:strict", "-Wno-constant-logical-operand", "--apply-fixes")
    work.neverc(work.plugin(REGISTER), "in.c", *flags)
    assert work.execute() == ""
    assert work.read("in.c") == source.replace('atoi("1")', 'fixed("1")')


def test_options_reach_the_link_and_the_session(work):
    work.write("in.c", "int main(void) {}\n")
    plugin = work.plugin(
        "ctx.rule('late')", "def on_task_end(self, ctx): ctx.emit_warning(ctx.kind, rule='late')"
    )
    assert work.neverc(plugin, "in.c", "-Werror", "-Wno-test.plugin:late").stderr == ""
    work.neverc("-c", "in.c")
    assert "error: link" in work.neverc_error(plugin, "in.o", "-Werror=test.plugin:late")


HEADER = f"""{DECLARATIONS}
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-W{TAG}"
static inline int quiet(void) {{ return atoi(""); }}
#pragma clang diagnostic pop
static inline int loud(void) {{ return atoi(""); }}
#pragma clang diagnostic ignored "-Wtest.plugin:strict"
"""


def test_pragmas_last_through_precompiling_and_preprocessing(work):
    work.write("all.h", HEADER)
    work.write("in.c", 'int f(void) { return strict() + atoi("") + quiet() + loud(); }\n')
    plugin = work.plugin(REGISTER)
    expected = lines(lint(work, "-include", "all.h", "in.c"))
    assert expected == [7, 1]
    work.neverc(plugin, "-E", "-include", "all.h", "in.c", "-o", "in.i")
    assert lines(lint(work, "in.i")) == expected
    work.neverc(plugin, "all.h", "-o", "all.pch")
    assert lines(lint(work, "-include-pch", "all.pch", "in.c")) == expected
    work.neverc("-include-pch", "all.pch", "-c", "in.c")


def test_rules_are_listed(work):
    plugin = work.plugin(REGISTER)
    assert work.neverc(plugin, "--list-rules").stdout.splitlines() == [
        f"{TAG} warning atoi cannot report errors",
        "test.plugin:strict error",
        "test.plugin:hint remark",
        "test.plugin:pedantic off",
    ]
    assert "errors (warning) https://example.com/atoi" in work.neverc(plugin, "--help").stdout
