"""Plugin keywords, and what all generated text has in common."""

import pytest

KEYWORDS = """
    ctx.keyword("getter", role="declaration", fn=lambda f, n: f"int {n}(void) {{ return 7; }}")
    ctx.keyword("unless", role="statement", fn=lambda frame, text: f"if (!({text}))")
    ctx.keyword("twice", role="expression", fn=lambda frame, text: f"({text}) + ({text}) // sum")
    ctx.keyword("pointer", role="type_name", fn=lambda frame, text: f"{text} *")
    ctx.keyword("integer", role="type_name", fn=lambda f, n: f"_BitInt({n})" if n else "short")
    ctx.keyword("nothing", role="keyword", fn=lambda frame: "")
    ctx.keyword("packed", role="keyword", fn=lambda frame: '_Pragma("pack(1)")')
    ctx.provider(phases.SYNTAX_EXTENSION_EXPRESSION, only=["here", "there"], fn=self.locate)
"""
METHODS = """
    def locate(self, frame):
        use = frame.expansion
        use.provide(f'"{use.name}:{use.location.line}:{use.arguments[0]}"')
"""
SOURCE = r"""
    #include <stdio.h>
    #include <system.h>
    #define N 3
    #define GUARD(x) unless (x)
    getter(seven)
    struct holder { enum small : integer() { A } kind; integer(7) twice; int unless : twice(2); };
    packed struct tight { char c; int i; };
    int main(void) {
      pointer(int) a, b;
      struct holder h = {.twice = 1};
      int unless = 4;
      label: unless (twice(0)) printf("%d %d\n", 2 * twice(N), twice(twice(twice(1))));
      GUARD(unless != 4) printf("%zu %zu %zu\n", sizeof b, sizeof h.kind, sizeof(struct tight));
      unless /* gap */
        (0) nothing nothing printf("%d %d %d\n", seven(), (int)(integer())h.twice, in_system());
      printf("%s %s %d\n", here(N ,  a  b), there(), __LINE__);
    }
    nothing
"""
OUTPUT = "12 8\n8 2 5\n7 1 30\nhere:16:3 , a b there:16: 16\n"


@pytest.fixture
def keywords(work):
    work.write("sys/system.h", "int getter(int x) { return 30; }\n#define in_system() getter(0)")
    return [work.plugin(KEYWORDS, METHODS), "-isystem", "sys"]


@pytest.mark.parametrize("route", [[], ["-save-temps"]])
def test_each_role(work, keywords, route):
    assert work.compile_and_run(SOURCE, *keywords, *route) == OUTPUT


@pytest.mark.parametrize("flags", [[], ["-P"], ["-C"]])
def test_preprocessed_text_gives_the_same_program(work, keywords, flags):
    work.write("main.c", SOURCE)
    work.neverc(*keywords, "-E", *flags, "main.c", "-o", "plain.i")
    work.clang("plain.i")
    assert work.execute() == OUTPUT


def test_pragmas_still_apply_where_they_stand(work, keywords):
    work.write(
        "main.c",
        'getter(a)\n#pragma clang section text="other"\ngetter(b)\n#pragma clang section text=""\n'
        "getter(c)\n",
    )
    code = work.neverc(*keywords, "-S", "-emit-llvm", "-o", "-", "main.c").stdout
    assert [
        'section "other"' in line for line in code.splitlines() if line.startswith("define")
    ] == [
        False,
        True,
        False,
    ]


def test_errors_point_at_what_the_user_wrote(work):
    plugin = work.plugin(
        r"""
        ctx.keyword("check", role="expression", fn=lambda f, text: f"\n\nin_keyword + ({text})")
        ctx.macro("CHECK", parameters=1, fn=lambda f, text: f"\n\nin_macro + ({text})")
        ctx.pragma("check", fn=lambda f, text: "\n\nint y = in_pragma;")
        """
    )
    source = """
        int a(void) { return check(1 +
                         keyword_argument); }
        int b(void) { return CHECK(1 +
                           macro_argument); }
        #pragma check
    """
    work.write("main.c", source)
    errors = work.neverc_error(plugin, "-c", "main.c")
    for place, name in [
        ("1:22", "in_keyword"),
        ("2:18", "keyword_argument"),
        ("3:22", "in_macro"),
        ("4:20", "macro_argument"),
        ("5:1", "in_pragma"),
    ]:
        assert f"main.c:{place}: error: use of undeclared identifier '{name}'" in errors
    assert "in_keyword + (1 + keyword_argument)" in errors


DEPTH = "plugin expansions nest more than 256 deep at 'again'"
SIZE = "nested plugin expansions yield more than 4 MiB at 'again'"


@pytest.mark.parametrize(
    ("registration", "message"),
    [
        ("ctx.keyword('again', role='statement', fn=lambda f, t: 'again(1) again(1)')", DEPTH),
        ("ctx.macro('again', parameters=1, fn=lambda f, t: 'SAME(again(1))')", DEPTH),
        ("ctx.macro('again', parameters=1, fn=lambda f, t: f'again({t} {t})')", SIZE),
        (
            "ctx.keyword('again', role='statement', fn=lambda f, t:"
            " f'/*{\"x\" * 999}*/' + f'again({int(t) + 1})' * 2 * (int(t) < 99))",
            SIZE,
        ),
        (
            "ctx.macro('again', parameters=1, fn=lambda f, t: '_Pragma(\"again\")');"
            "ctx.pragma('again', fn=lambda f, t: '_Pragma(\"again\")')",
            DEPTH,
        ),
        ("ctx.keyword('again', role='statement', fn=lambda f, t: 1 / 0)", "ZeroDivisionError"),
        ("ctx.keyword('again', role='statement', fn=lambda f, t: None)", "None"),
        (
            "ctx.macro('again', parameters=1, fn=lambda f, t: '#define A')",
            "cannot hold a directive",
        ),
        (
            "ctx.provider(phases.SYNTAX_EXTENSION_STATEMENT, only='again', fn=lambda f: None)",
            "its provider gave no text for 'again'",
        ),
    ],
)
def test_a_failed_expansion_stops_at_the_use(work, registration, message):
    work.write("main.c", "#define SAME(x) x\nint x = again(1);\nint y = again(1);")
    errors = work.neverc_error(work.plugin(registration), "-c", "main.c")
    assert message in errors
    assert "main.c:2:9: fatal error: " in errors
    assert "main.c:3" not in errors
    assert work.files() == {"main.c", "plugin.py"}


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("int x = twice(1;", "main.c:1:9: fatal error: the '(' after 'twice' is never closed"),
        ("int x = twice(\n#pragma pack(1)\n1);", "cannot hold a pragma or #embed"),
        ("int x = twice", "main.c:1:9: error: use of undeclared identifier 'twice'"),
    ],
)
def test_malformed_uses(work, keywords, source, message):
    work.write("main.c", source)
    assert message in work.neverc_error(*keywords, "-c", "main.c")


def test_a_word_has_one_role(work):
    work.write("main.c", "int x;")
    plugin = work.plugin(
        "for role in 'statement', 'expression': ctx.keyword('w', role=role, fn=lambda f, t: t)"
    )
    assert "the keyword 'w' is provided at both" in work.neverc_error(plugin, "-c", "main.c")


def test_long_runs_of_uses_are_not_recursion(work, keywords):
    source = f"int main(void) {{ {'nothing ' * 20000} return twice(0); }}"
    assert work.compile_and_run(source, *keywords) == ""


@pytest.mark.parametrize("route", [[], ["-save-temps"]])
def test_units_on_threads_keep_their_own_state(work, route):
    plugin = work.plugin(
        """
        ctx.virtual_file("unit.h", lambda frame: f"#define UNIT {frame.task_name[:-2]}")
        ctx.macro("NUMBER", parameters=1, fn=lambda frame, name: name[1:])
        ctx.keyword("twice", role="expression", fn=lambda frame, text: f"{text} + {text}")
        ctx.attribute("value", fn=lambda f, n: f"int {f.expansion.target.name} = twice({n});")
        """,
        concurrency="thread_safe",
    )
    names = [f"u{number}" for number in range(8)]
    for name in names:
        work.write(f"{name}.c", "#include <unit.h>\n[[value(NUMBER(UNIT))]] extern int UNIT;")
    work.write("sum.c", f"extern int {','.join(names)}; int main() {{ return {'+'.join(names)}; }}")
    work.neverc(plugin, *route, "sum.c", *(f"{name}.c" for name in names))
    work.execute(status=56)


def test_a_native_plugin_extends_the_language(work):
    plugin = work.c_plugin(
        r"""
        #include "neverc/ast/parser.h"
        #include "neverc/plugin.h"
        #include "neverc/prep/prep.h"
        #include "neverc/source/io.h"

        static const NevercCoreAPI *core;

        static NevercStatus last(void *data, NevercFrame frame, NevercArgumentTextList arguments,
                                 NevercText *text) {
          *text = arguments.Items[arguments.Count - 1];
          return NEVERC_STATUS_OK;
        }

        static NevercStatus on_register(void *data, NevercContext context) {
          const NevercPrepAPI *prep;
          const NevercParserAPI *parser;
          const NevercIOAPI *io;
          NEVERC_TRY(NEVERC_QUERY(core, PREP, &prep));
          NEVERC_TRY(NEVERC_QUERY(core, PARSER, &parser));
          NEVERC_TRY(NEVERC_QUERY(core, IO, &io));
          NevercMacroDescriptor macro = {sizeof macro, "LAST", last, 2};
          NevercKeywordDescriptor keyword = {sizeof keyword, "group", NEVERC_ROLE_EXPRESSION, last};
          NevercAttributeDescriptor attribute = {sizeof attribute, "marked"};
          NEVERC_TRY(prep->RegisterMacro(context, &macro));
          NEVERC_TRY(parser->RegisterKeyword(context, &keyword));
          NEVERC_TRY(parser->RegisterAttribute(context, &attribute));
          return io->AddVirtualFile(context, "n.h", (NevercText){"#define N 4", 11});
        }

        const NevercPluginDescriptor *neverc_plugin_entry(const NevercCoreAPI *host) {
          static const NevercPluginDescriptor plugin = {
              NEVERC_PLUGIN_HEADER, "test.native", "Native", "1.0.0", .Register = on_register};
          core = host;
          return &plugin;
        }
        """
    )
    work.write(
        "main.c", "#include <n.h>\n[[marked]] int main() { return 2 * group(1 + LAST(9, N)); }"
    )
    work.neverc(plugin, "-Werror", "main.c")
    work.execute(status=10)


def test_coverage_mapping_is_clangs_and_leaves_extensions_alone(work):
    plugin = work.plugin(
        """
        ctx.keyword("forever", role="keyword", fn=lambda frame: "for (;;)")
        ctx.macro("ONE", fn=lambda frame: "1")
        ctx.attribute("tag")
        """
    )
    plain = """
        #define SAME(x) x
        int f(int n) {
          n = SAME(n); // A line with code is not skipped.
          // This one is.
        #ifdef forever
          n++;
        #endif
          return n; /* Nor is this. */
        }
    """
    flags = ("-fprofile-instr-generate", "-fcoverage-mapping")
    work.write("main.c", plain)
    work.clang(*flags, "-c", "main.c", "-o", "clang.o")
    work.neverc(plugin, *flags, "-c", "main.c")
    assert work.read_bytes("main.o") == work.read_bytes("clang.o")
    work.write("main.c", plain + "[[tag(a + b)]] int g(void) { SAME(forever) return ONE; }")
    work.neverc(plugin, *flags, "-Werror", "-c", "main.c")
