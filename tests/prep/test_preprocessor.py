"""Computed macros, pragmas, tokens, predefines and feature queries."""

import pytest

POWERS = r"""
    ctx.macro("LENGTH", parameters=1, fn=lambda frame, text: str(len(text)))
    ctx.macro("NEXT", fn=lambda frame: str(next(self.numbers)))
    ctx.macro("NOTHING", parameters=0, fn=lambda frame: "")
    ctx.macro("SUM", parameters=1, variadic=True, fn=lambda frame, *parts: "+".join(parts[::-1]))
    ctx.macro("BOTH", parameters=1, fn=lambda f, text: f'"{f.expansion.arguments[0]}={text}"')
    ctx.macro("FACTORIAL", parameters=1, fn=self.factorial)
    ctx.macro("OVERRIDDEN", fn=lambda frame: "1")
    ctx.macro("HEADER", fn=lambda frame: "<stdio.h>")
    ctx.provider(phases.PREP_MACRO, fn=self.double_some)
    ctx.pragma("global", fn=lambda frame, text: f"int {text};")
    ctx.pragma("team note", fn=lambda frame, text: None)
    ctx.provider(phases.PREP_PRAGMA, only="GCC error", fn=lambda frame: frame.expansion.provide(""))
    ctx.provider(phases.PREP_FEATURE_QUERY, fn=self.answer)
    ctx.editor(phases.PREP_PREDEFINES, fn=self.predefine)
    ctx.editor(phases.PREP_BUILD_TOKEN_STREAM, fn=self.inject)
    ctx.editor(phases.PREP_TOKEN, only=["identifier", "numeric_constant", "eof"], fn=self.edit)
    ctx.editor(phases.SOURCE_AFTER_OPEN, only=["main.c", "main.i"], fn=self.append)
    self.numbers = iter(range(100))
"""
METHODS = r"""
    def factorial(self, frame, n):
        return f"{n} * FACTORIAL({int(n) - 1})" if int(n) else "1"

    def double_some(self, frame):
        if frame.macro.name == "DOUBLED" and frame.expansion.arguments != ("0",):
            frame.expansion.provide(f"2 * {frame.expansion.arguments[0]}")
        elif frame.macro.name == "SEVEN":
            frame.expansion.provide(f"{frame.macro.body} + 1")

    def answer(self, frame):
        answers = {"teleport": 202601, "__builtin_trap": 0, "<moon.h>": 1, "gnu::unused": 3}
        if frame.feature_query.argument in answers:
            frame.feature_query.provide(answers[frame.feature_query.argument])

    def predefine(self, frame):
        frame.define_macro("FLAG")
        frame.define_macro("LEVEL", "9")
        frame.define_macro("SQUARE(x)", "((x) * (x))")
        frame.undefine_macro("UNWANTED")

    def inject(self, frame):
        frame.inject("#include <stddef.h>")
        frame.inject("size_t injected = LEVEL; // no newline")

    def edit(self, frame):
        token = frame.token
        if token.kind == "eof":
            token.replace("int last = 77;")
        elif token.text == "1000":
            token.replace("1000 + LEVEL")
        elif token.text == "filler":
            token.replace("")

    def append(self, frame):
        frame.source_file.replace(frame.source_file.text + "\nint appended = 1;\n")
"""
SOURCE = r"""
    #include HEADER
    #define WORD abcdef
    #define DOUBLED(x) x
    #define SEVEN 7
    #define ID(x) x
    #define UNUSED_NAME gnu::unused
    #if LENGTH(abc) != 3 || !defined NEXT || defined UNWANTED || !FLAG
    #error macros
    #endif
    #if __has_feature(teleport) != 202601 || __has_builtin(__builtin_trap)
    #error answers
    #elif !__has_include(<moon.h>)
    #error answers
    #endif
    #if !__has_builtin(__builtin_abs) || __has_c_attribute(ID(UNUSED_NAME)) != 3
    #error defaults
    #endif
    #undef OVERRIDDEN
    #define OVERRIDDEN 2
    #pragma global one = SEVEN
    _Pragma("global two = 2")
    #pragma team note for later
    #pragma GCC error "taken"
    int x = 1;
    #define x (x + 1)
    extern int last, appended;
    int main(void) {
      NOTHING() filler filler printf("%d %d %d %d\n", LENGTH(WORD), LENGTH(), NEXT, NEXT);
      printf("%d %d %s %d\n", SUM(1), SUM(x, (2, 3), LENGTH(- -a)), BOTH(WORD), FACTORIAL(5));
      printf("%d %d %d %d\n", DOUBLED(4), DOUBLED(0), DOUBLED(DOUBLED(1)), OVERRIDDEN);
      printf("%d %d %d %zu %d %d %d\n", one, two, SQUARE(3), injected, 1000, last, appended);
      printf("%d %d\n", __LINE__, ID(
    #if NEXT == 2
        5
    #endif
      ));
    }
"""
OUTPUT = "6 0 0 1\n1 9 WORD=abcdef 120\n8 0 4 2\n8 2 9 9 1009 77 1\n32 5\n"
FLAGS = ["-DUNWANTED", "-DLEVEL=1", "-Wall", "-Werror", "-Wno-unused-value"]


@pytest.mark.parametrize("route", [[], ["-save-temps"]])
def test_every_power_shapes_the_program(work, route):
    assert work.compile_and_run(SOURCE, work.plugin(POWERS, METHODS), *FLAGS, *route) == OUTPUT


def test_preprocessed_text_gives_the_same_program_without_the_plugin(work):
    work.write("main.c", SOURCE)
    work.neverc(work.plugin(POWERS, METHODS), *FLAGS, "-E", "main.c", "-o", "plain.i")
    assert "#pragma team note for later" in work.read("plain.i")
    work.clang("-w", "plain.i")
    assert work.execute() == OUTPUT


def test_precompiled_headers_and_assembly(work):
    plugin = work.plugin(
        """
        ctx.macro("FIVE", fn=lambda frame: "5")
        ctx.virtual_file("six.h", "enum { SIX = 6 };")
        ctx.keyword("long", role="keyword", fn=lambda frame: "int")
        ctx.editor(phases.PREP_BUILD_TOKEN_STREAM, fn=lambda frame: frame.inject("int seven = 7;"))
        """
    )
    work.write("all.h", "#include <six.h>\nenum { EARLY = FIVE };")
    work.write("data.S", '.data\n.globl data\ndata: .long FIVE\n.section .note.GNU-stack,""\n')
    work.write("main.c", "extern long data;\nint main(void) { return EARLY+FIVE+SIX+seven+data; }")
    work.neverc(plugin, "all.h", "-o", "all.pch")
    work.neverc(plugin, "-c", "data.S")
    work.neverc(plugin, "-include-pch", "all.pch", "main.c", "data.o")
    work.execute(status=28)


def test_macros_and_text_can_be_inspected_at_any_phase(work):
    work.write(
        "main.c",
        "#define PAIR(a, ...) {a,/**/__VA_ARGS__ }\n#define GONE\n#undef GONE\n#define Z (1<<2)\n",
    )
    plugin = work.plugin(
        "ctx.observer(phases.SYNTAX_PARSE, when='after', fn=self.inspect)",
        r"""
        def inspect(self, frame):
            for macro in frame.macros:
                if not macro.is_predefined:
                    print(macro.name, macro.is_function_like, macro.is_variadic, macro.parameters,
                          macro.body, macro.location.line, macro == frame.find_macro(macro.name))
            print(frame.find_macro("GONE"), frame.find_macro("__LINE__").location,
                  frame.find_macro("MINE").is_predefined)
            print([(t.kind, str(t), t.location.column) for t in frame.find_macro("Z").tokens][1:3])
            print([(token.kind, token.text) for token in frame.tokenize("while /* */ Z->'c'")])
            print(frame.split_arguments('f(a, b), {1,2},, ","'), frame.split_arguments(" "))
            print([frame.string_value(t) for t in ('"a\\n" u8"b"', '""', 'L"a"', '"\\x"', '"', "")])
            frame.emit_warning("macro", at=frame.find_macro("Z"))
            frame.emit_warning("token", at=frame.find_macro("Z").tokens[2])
        """,
    )
    result = work.neverc(plugin, "-DMINE", "-fsyntax-only", "main.c")
    assert result.stdout.splitlines() == [
        "PAIR True True ('a', '__VA_ARGS__') {a, __VA_ARGS__ } 1 True",
        "Z False False () (1<<2) 4 True",
        "None None True",
        "[('numeric_constant', '1', 12), ('lessless', '<<', 13)]",
        "[('while', 'while'), ('identifier', 'Z'), ('arrow', '->'), ('char_constant', \"'c'\")]",
        "('f(a, b)', '{1,2}', '', '\",\"') ()",
        "[b'a\\nb', b'', None, None, None, None]",
    ]
    assert "main.c:4:9: warning: macro" in result.stderr
    assert "main.c:4:13: warning: token" in result.stderr


def test_a_macro_lasts_until_its_task_ends(work):
    work.write("main.c", "#define KEPT 1 + 2\n#undef KEPT")
    plugin = work.plugin(
        "ctx.observer(phases.PREP_MACRO_DEFINE, only='KEPT', fn=self.keep)",
        """
        def keep(self, frame):
            self.kept = frame.macro

        def on_task_end(self, ctx):
            print(self.kept.body, self.kept.location.line)

        def on_session_end(self, ctx):
            try:
                print(self.kept.body)
            except RuntimeError:
                print("stale")
        """,
    )
    assert work.neverc(plugin, "-c", "main.c").stdout == "1 + 2 1\nstale\n"


@pytest.mark.parametrize(
    ("registration", "message"),
    [
        ("ctx.macro('A B', fn=lambda f: '')", "expected an identifier, got 'A B'"),
        ("ctx.macro('A', parameters=5000, fn=lambda f, *a: '')", "expected 0 to 1024, got 5000"),
        ("for _ in 'ab': ctx.macro('A', fn=lambda f: '')", "provide 'A' at neverc.prep.macro"),
        ("ctx.pragma('a b c', fn=lambda f, text: '')", "one word, or two"),
        ("ctx.virtual_file('', 'text')", "a name that #include can ask for"),
        ("ctx.observer(phases.PREP_TOKEN, only='identifer', fn=print)", "mean 'identifier'"),
        ("ctx.observer(phases.PREP_CONDITIONAL, only='ifdf', fn=print)", "mean 'ifdef'"),
        (
            "ctx.editor(phases.PREP_PREDEFINES, fn=lambda f: f.define_macro('A', '1\\n#error'))",
            "expected one line",
        ),
        (
            "for _ in 'ab': ctx.editor(phases.PREP_TOKEN, fn=lambda f: f.token.replace(''))",
            "the token has been replaced already",
        ),
        (
            "ctx.editor(phases.PREP_TOKEN, fn=lambda f: f.tokenize('a')[0].replace(''))",
            "only the token at prep.token can be replaced",
        ),
        (
            "ctx.observer(phases.PREP_TOKEN, fn=lambda f: f.token.replace(''))",
            "an observer only reads",
        ),
        (
            "ctx.observer(phases.DRIVER_RAW_ARGUMENTS, fn=lambda f: f.find_macro('A'))",
            "this needs a translation unit",
        ),
    ],
)
def test_mistakes_are_explained(work, registration, message):
    work.write("main.c", "int x;")
    assert message in work.neverc_error(work.plugin(registration), "-c", "main.c")
    assert work.files() == {"main.c", "plugin.py"}
