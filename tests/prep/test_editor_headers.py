"""--editor-headers=, as clangd sees it."""

import json
import re
import sys

import pytest

from tests.docs import pages
from tests.support import EXAMPLES, NEVERC, ROOT

GUIDE = ROOT / "docs/guides/language-extensions.md"
WARNINGS = ("-Wall", "-Wextra", "-Werror")
KEYWORDS, DERIVE, HASH = (
    f"-fplugin={EXAMPLES / name}.py" for name in ("keywords", "derive", "hash_macro")
)


def build(work, *flags, sources=("main.c",)):
    """Compiles each source by itself, and sets clangd up as the guide says."""
    for source in sources:
        work.neverc(*flags, *WARNINGS, "--editor-headers=editor", "-c", source)
    # clangd would hide an error in the headers themselves.
    for entry in json.loads(work.read("editor/compile_commands.json")) if sources else ():
        if entry["file"] in (str(work / source) for source in sources):
            work.clang(*entry["arguments"][1:], "-fsyntax-only", "-Qunused-arguments")
    work.write(".clangd", file_in(GUIDE, ".clangd"))


def file_in(page, name):
    return next(each.text for each in pages.snippets(page) if each.value == name)


def complaints(work, source="main.c"):
    """The names of clangd's diagnostics."""
    options = (f"--check={source}", "--check-locations=false")
    log = work.run("clangd-22", *options, status=None).stderr
    assert "All checks completed" in log
    return re.findall(r"^E\[.*?\] \[(.*?)\]", log, re.MULTILINE)


def edit(work, old, new, source="main.c"):
    assert old in work.read(source)
    work.write(source, work.read(source).replace(old, new))


def ask(work, method, after, source="main.c"):
    """The answer to a request at the end of `after`, and the messages of all diagnostics."""
    text = work.read(source)
    lines = text[: text.index(after) + len(after)].split("\n")
    document = {"uri": (work / source).as_uri()}
    position = {"line": len(lines) - 1, "character": len(lines[-1])}
    # With threads, an answer can come before the headers' symbols are in the index.
    command = ("clangd-22", "--sync", "--background-index=false", "--log=error")
    with work.start(*command, encoding=None, errors=None) as server:

        def send(**message):
            body = json.dumps({"jsonrpc": "2.0", **message}).encode()
            server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
            server.stdin.flush()

        def receive(key, value):
            while True:
                size = int(server.stdout.readline().split()[1])
                message = json.loads(server.stdout.read(size + 2))
                if message.get(key) == value:
                    return message

        try:
            send(id=0, method="initialize", params={"capabilities": {}})
            opened = {**document, "languageId": "c", "version": 1, "text": text}
            send(method="textDocument/didOpen", params={"textDocument": opened})
            shown = receive("method", "textDocument/publishDiagnostics")["params"]["diagnostics"]
            request = {"textDocument": document, "position": position}
            send(id=1, method=f"textDocument/{method}", params=request)
            return receive("id", 1)["result"], [each["message"] for each in shown]
        finally:
            server.kill()


def completions(work, after):
    items = ask(work, "completion", after)[0]["items"]
    return {each["label"].strip(" •"): each.get("detail") for each in items}


WORDS = r"""
    #include <stdio.h>
    constants(RED, GREEN)
    constants(ONE, TWO, THREE)
    int main(void) {
      int count = 0;
      repeat (0) repeat (3) count++;
      unless (count == 6) puts("miscounted");
      else printf("%s=%d %s\n", GREEN_NAME, THREE, TWO_NAME);
      forever if (among(count++, 9, among(1, 2, 3, 4))) break;
      vector(int, 4) a = {1, 2, 3, 4}, b = a * a;
      vector(double, 2) c = {1, 2};
      printf("%d %d %f\n", count, b[3], c[1]);
    }
"""


@pytest.mark.parametrize("flags", [[], ["-std=c11"], ["-std=c23", "-pedantic"]], ids=" ".join)
def test_keywords_of_every_role(work, flags):
    work.write("main.c", WORDS)
    build(work, KEYWORDS, *flags)
    assert complaints(work) == []


def test_new_uses_need_no_build_and_their_mistakes_are_shown(work):
    work.write("main.c", WORDS)
    build(work, KEYWORDS)
    added = "constants(UP, DOWN) vector(char, 8) v = {UP}; unless (v[0]) repeat (2) puts(UP_NAME);"
    edit(work, "int count = 0;", f"int count = 0;\n\n{added}")
    assert complaints(work) == []
    edit(work, "unless (v[0])", "unless (missing)")
    edit(work, "%d %f", "%d %s")
    assert complaints(work) == ["undeclared_var_use", "-Wformat"]


def test_keywords_that_the_file_has_not_used_yet(work):
    work.write("main.c", "int main(void) { return 0; }")
    build(work, KEYWORDS, HASH)
    edit(work, "return 0;", 'unless (1); repeat (2) return among(1, 2) + HASH("a");')
    assert complaints(work) == []


def test_computed_macros_keep_their_values_when_lines_move(work):
    source = r"""
        #include "commands.h"
        #define GREETING "hel" "lo"
        #if HASH("a") != 0xe40c292c || HASH("") != 0x811c9dc5
        #error not the published values
        #endif
        enum { FIRST = __COUNTER__ };
        int f(unsigned n) {
          switch (n) { case HASH("top"): case HASH(GREETING): return 1; }
          _Static_assert(HASH("a") == 0xe40c292c, "");
          return 0;
        }
    """
    work.write("commands.h", '_Static_assert(HASH("") == 0x811c9dc5, "");')
    work.write("early.h", 'enum { EARLY = HASH("early") % 2 };')
    work.write("main.c", '#include "early.h"\n' + source)
    build(work, HASH)
    edit(work, "#define GREETING", "\n\n#define GREETING")
    assert complaints(work) == complaints(work, "commands.h") == []
    edit(work, "return 0;", 'return HASH("a", "b");')
    assert "too_many_args_in_macro_invoc" in complaints(work)


def test_recursion_and_ordinary_uses_of_a_keywords_word(work):
    plugin = work.plugin(
        """
        total = lambda f, n: f"({n} + SUM({int(n) - 1}))" if int(n) else "0"
        ctx.macro("SUM", parameters=1, fn=total)
        ctx.macro("ANSWER", fn=lambda f: "42")
        ctx.macro("COUNT", parameters=0, variadic=True, fn=lambda f, *all: str(len(all)))
        ctx.keyword("remove", role="expression", fn=lambda f, text: f"{text} = 0")
        ctx.keyword("nothing", role="keyword", fn=lambda f: "0")
        """
    )
    source = """
        #include <stdio.h>
        #define TWICE(x) ((x), (x))
        _Static_assert(SUM(3) == 6 && ANSWER == 42 && COUNT(a, b) == 2 && COUNT() == 0, "");
        struct file { int (*remove)(int); };
        int f(struct file *file, int n) { TWICE(remove(n)); return file->remove(nothing); }
    """
    work.write("main.c", source)
    build(work, plugin)
    assert complaints(work) == []


def test_functions_whose_types_come_later(work):
    work.write("color.h", "enum [[derive(to_string, from_string)]] color { RED, GREEN };")
    source = """
        #include <stdio.h>
        #include "color.h"
        typedef enum __attribute__((derive(to_string))) { OFF, ON } power;
        enum [[neverc::derive(to_string)]] small : short { TINY };
        const char *(*const namer)(power) = power_to_string;
        int main(void) {
          enum color found = RED;
          color_from_string("GREEN", &found);
          printf("%s %s %s", color_to_string(found), power_to_string(ON), small_to_string(TINY));
        }
    """
    work.write("main.c", source)
    build(work, DERIVE)
    assert complaints(work) == complaints(work, "color.h") == []
    assert ask(work, "hover", "color_to")[1] == []
    offered = completions(work, "  color_")
    assert offered["color_to_string(enum color value_)"] == "const char *"
    edit(work, "power_to_string(ON)", "power_to_string(ON, 1)")
    edit(work, "&found", "1.5")
    edit(work, "int main", "[[derve]] int main")
    assert len(complaints(work)) == 3


GENERATORS = r"""
    ctx.attribute("emit", fn=lambda f, text: f.string_value(text))
    ctx.pragma("emit", fn=lambda f, text: f.string_value(text))
    ctx.attribute("team::mark")
"""


def test_generated_types_and_variables(work):
    source = r"""
        #include <stdarg.h>
        #include <stdbool.h>
        #include <stddef.h>
        static int hidden;
        static int helper(void) { return 1; }
        static int declared(void);
        struct [[emit("typedef struct list { struct point items[4], best, *last; size_t count : 8;"
                      "  union { int a; float b; }; struct inner { enum { LOW = -1 } e; } in;"
                      "} list;"
                      "list all; struct point corners[2]; const int LIMIT = 3;"
                      "bool ok(char *restrict a, _Atomic(bool) *b, double _Complex (*c)(bool));"
                      "int peek(va_list rest, ...) { return hidden + helper() + !rest; }"
                      "static int declared(void) { return 0; }")]] point { int x, y; };
        typedef struct { int w; } box;
        #pragma emit "typedef struct { box *boxes; } shelf; box spare; typedef box crate;"
        [[team::mark]] int f(list *l, struct point p, shelf s, va_list rest) {
          #pragma emit "int local = 1;"
          _Static_assert(sizeof corners == 2 * sizeof p && LOW == -1, "");
          crate *c = s.boxes = &spare;
          l->items[l->count++] = p;
          l->last = &corners[1];
          struct inner in = all.in;
          local += peek(rest, 1) + declared();
          return l->best.x + l->a + in.e + c->w + s.boxes->w + LIMIT + local;
        }
    """
    work.write("main.c", source)
    build(work, work.plugin(GENERATORS))
    assert complaints(work) == []
    assert completions(work, "l->best.") == {"x": "int", "y": "int"}
    assert completions(work, "= all.")["last"] == "struct point *"
    edit(work, "l->a", "l->c")
    edit(work, "static int hidden;", "static int hidden, idle;")
    assert complaints(work)[0] == "no_member"
    edit(work, "l->c +", "")
    assert complaints(work) == ["-Wunused-variable"]


def test_an_attributes_word_may_have_other_uses(work):
    source = """
        #if __has_c_attribute(team::mark) || defined mark
        #endif
        [[team::mark]] int mark;
        __attribute__((__emit__("int made;"))) int emit;
        int f(void) { return mark + made + emit; }
    """
    work.write("main.c", source)
    build(work, work.plugin(GENERATORS))
    assert complaints(work) == []


def test_each_file_has_its_own_meanings(work):
    plugin = work.plugin(
        GENERATORS
        + """
    ctx.virtual_file("unit.h", lambda f: f"typedef {f.find_macro('TYPE').body} unit;")
    ctx.option("--level", kind="separate", value_type="int")
    """
    )
    template = """
        #define TYPE {0}
        #include "unit.h"
        #pragma emit "{0} value;"
        _Static_assert(_Generic(value, {0}: 1) && _Generic((unit)0, {0}: 1), "");
    """
    sources = ("a/same.c", "b 中/same.c", "own.c")
    work.write(sources[0], template.format("int"))
    work.write(sources[1], template.format("double"))
    work.write(sources[2], "char value(void);")
    build(work, plugin, "--level", "3", f"-ffile-prefix-map={work.path}=.", sources=sources)
    assert [complaints(work, each) for each in sources] == [[], [], []]


def test_virtual_headers_predefines_and_injected_text(work):
    plugin = work.plugin(
        r"""
        ctx.virtual_file("lib/a.h", '#include "b.h"\nenum { A = B };')
        ctx.virtual_file("lib/b.h", "enum { B };")
        ctx.virtual_file("stdio.h", "#include <stdio.h>\nint shout(FILE *);")
        ctx.editor(phases.PREP_PREDEFINES, fn=lambda f: f.define_macro("LEVEL", "2"))
        first = "#include <stddef.h>\nint first;"
        ctx.editor(phases.PREP_BUILD_TOKEN_STREAM, fn=lambda f: f.inject(first))
        """
    )
    source = """
        #include <stdio.h>
        #include "lib/a.h"
        size_t f(void) { return shout(stdout) + puts("") + A + B + LEVEL + first; }
    """
    work.write("main.c", source)
    build(work, plugin)
    assert complaints(work) == []
    assert ask(work, "hover", "shou")[1] == []


@pytest.mark.parametrize("flags", [[], ["-DNEVERC_EDITOR"]])
def test_the_compiler_ignores_the_header(work, flags):
    work.write("main.c", 'unsigned value = HASH("old");')
    build(work, HASH)
    [header] = work.path.glob("editor/*/neverc_editor.h")
    work.write("main.c", 'int main(void) { return HASH("a") != 0xe40c292c; }')
    work.neverc(HASH, *flags, "-include", header, *WARNINGS, "main.c")
    work.execute()


def test_parallel_compiles_all_reach_the_database(work):
    work.write("color.h", "#pragma once\nenum [[derive(to_string)]] color { RED };")
    sources = [f"file{number}.c" for number in range(6)]
    for source in sources:
        work.write(source, '#include "color.h"\nconst char *f(void) { return color_to_string(0); }')
    options = (DERIVE, "--editor-headers=editor", "-c")
    for each in [work.start(NEVERC, *options, *sources[first::3]) for first in range(3)]:
        assert (each.communicate()[1], each.returncode) == ("", 0)
    entries = json.loads(work.read("editor/compile_commands.json"))
    assert [each["file"] for each in entries] == [
        str(work / each) for each in ("color.h", *sources)
    ]
    build(work, DERIVE, sources=())
    assert complaints(work, "file3.c") == complaints(work, "color.h") == []


def test_a_header_outlives_the_file_that_first_included_it(work):
    work.write("list.h", "constants(A)")
    for source in ("old.c", "new.c"):
        work.write(source, '#include "list.h"')
    build(work, KEYWORDS, sources=("old.c", "new.c"))
    (work / "old.c").unlink()
    work.write("list.h", 'constants(A, B) _Static_assert(B == 1, "");')
    build(work, KEYWORDS, sources=("new.c",))
    assert complaints(work, "list.h") == []


def test_a_query_leaves_the_warnings_on(work):
    work.write("main.c", "void f(void) { int idle; }")
    build(work, HASH, sources=())
    work.neverc(HASH, *WARNINGS, "--editor-headers=editor", "--query", "free($x)", "main.c")
    assert complaints(work) == ["-Wunused-variable"]


def test_the_project_runner_leaves_the_headers_alone(work):
    work.write("main.c", WORDS)
    command = [str(NEVERC), KEYWORDS, "--editor-headers=editor", "-c", "main.c"]
    entry = {"directory": str(work.path), "file": "main.c", "arguments": command}
    work.write("compile_commands.json", json.dumps([entry]))
    runner = (sys.executable, "-m", "neverc_plugin.run", EXAMPLES / "banned_api.py")
    work.run(*runner, env={"PYTHONPATH": ROOT / "pluginsdk/python"})
    assert not (work / "editor").exists()


def test_another_programs_database_is_not_replaced(work):
    database = json.dumps([{"directory": "/", "file": "a.c", "command": "cc a.c"}], indent=2)
    work.write("compile_commands.json", database)
    work.write("main.c", "int x;")
    errors = work.neverc_error(HASH, "--editor-headers=.", "-c", "main.c")
    assert "would replace './compile_commands.json'; give it a folder of its own" in errors
    assert work.read("compile_commands.json") == database


@pytest.mark.parametrize(
    ("page", "plugin"), [(GUIDE, "words.py"), (ROOT / "docs/tutorial.md", "count.py")]
)
def test_the_manuals_programs(work, page, plugin):
    for name in (plugin, "main.c"):
        work.write(name, file_in(page, name))
    work.write("main.c", work.read("main.c").replace("\nstatic bool", "\n[[counted]] static bool"))
    build(work, f"-fplugin={plugin}", "-std=c23")
    assert complaints(work) == []


def test_attributes_on_types(work):
    for name in ("units.py", "trip.c"):
        work.write(name, file_in(GUIDE, name))
    source = """
        #define __user __attribute__((user))
        #define __force __attribute__((force))
        long copy(void *to, const void __user *from);
        typedef int __attribute__((unit(m / s))) speed;
        long f(char [[user]] *name, speed *to) { return copy(to, name) + *(__force char *)name; }
    """
    work.write("main.c", source)
    plugins = ("-fplugin=units.py", f"-fplugin={EXAMPLES / 'user_pointers.py'}")
    build(work, *plugins, "-Wno-com.example.units", sources=("main.c", "trip.c"))
    assert complaints(work) == complaints(work, "trip.c") == []
    edit(work, "[[user]]", "[[usr]]")
    assert complaints(work) == ["-Wunknown-attributes"]


def test_defer_and_zeroing(work):
    source = """
        #include <stdio.h>
        int f(const char *path) {
          int count;
          FILE *file = fopen(path, "r");
          defer fclose(file);
          defer { puts("done"); }
          return fscanf(file, "%d", &count) + count;
        }
    """
    work.write("main.c", source)
    build(work, *(f"-fplugin={EXAMPLES / name}.py" for name in ("defer", "zero_locals")))
    assert complaints(work) == []
    edit(work, "fclose(file)", "fclose(fil)")
    assert complaints(work) == ["undeclared_var_use_suggest"]
