"""What facts hold, in Python and in C."""

import itertools

import pytest

from tests.project.ways import UNUSED, WAYS, in_one_command, under_the_runner, write_files

HEADER = """
    struct point { int x; struct { int x; } inner; };
    typedef struct { int x; } size;
    enum { RED };
    static inline int twice(int x) { return 2 * x; }
    int open_file(void) __asm__("open_file64");
"""
SOURCE = """
    #include "{}all.h"
    static int count;
    int {}(struct point p, size s) {{
      {{ static int n; n++; }} {{ static int n; n++; }}
      return p.x + p.inner.x + s.x + RED + twice(count) + open_file();
    }}
"""
FILES = {"all.h": HEADER, "a.c": SOURCE.format("", "a"), "d/a.c": SOURCE.format("../", "b")}
LIST = """
    @ctx.ast_visitor(["DeclRefExpr", "MemberExpr", "RecordDecl"])
    def record(frame, node):
        frame.record("seen", node)

    ctx.whole_project(fn=lambda ctx: print(*(x.symbol for x in ctx.facts("seen")), sep="\\n"))
"""


@pytest.mark.parametrize("check", WAYS)
def test_symbols_have_stable_ids(work, check):
    listed = check(work, work.plugin(LIST), write_files(work, FILES)).stdout.splitlines()
    own = ("count", "{}.n@4:16", "{}.n@4:39", "{}.p@3:20", "{}.s@3:28")
    shared = ("RED", "twice", "twice.x@4:29", "struct size", "struct size.x", "struct point.x")
    inner = ("struct point.inner", "struct @1:23", "struct @1:23.x")
    assert listed == sorted(
        [f"a.c:{each.format('a')}" for each in own]
        + [f"d/a.c:{each.format('b')}" for each in own]
        + [f"all.h:{each}" for each in (*shared, *inner)]
        + ["open_file64", "struct point"]
    )


@pytest.mark.parametrize("check", WAYS)
def test_values_come_back_as_they_were(work, check):
    register = r"""
        values = [None, False, True, 0, -1, 2**63, -2**100, 0.1, float("inf"), "", '%"\n\0é\udcff']

        @ctx.ast_visitor("FunctionDecl")
        def record(frame, function):
            for number, value in enumerate(values):
                frame.record("value", f"{number:02}", value)
            frame.record("node", "name", function, at=function)

        @ctx.whole_project()
        def check(ctx):
            assert repr([each.value for each in ctx.facts("value")]) == repr(values)
            assert not ctx.facts("other") and ctx.facts("value")[0].location is None
            for each in ctx.facts("node"):
                print(each, each.name, each.value, each.file, each.line, each.location.line_text)
            print(ctx.kind, [each.rpartition("/")[2] for each in ctx.project_files])
    """
    files = {"a.c": "static void f(void);\n", "b.c": "int b;\n", "spare.h": ""}
    assert check(work, work.plugin(register), write_files(work, files)).stdout == (
        "node name at a.c:1:13 name a.c:f a.c 1 static void f(void);\n"
        "project ['a.c', 'b.c', 'spare.h']\n"
    )


def test_locations_in_different_files_have_an_order(work):
    register = """
        ctx.ast_visitor("VarDecl", fn=lambda frame, node: frame.record("a", node, at=node))

        @ctx.whole_project()
        def check(ctx):
            places = [each.location for each in ctx.facts("a")][::-1]
            print([sum(each.is_before(other) for other in places) for each in places])
    """
    sources = write_files(work, {"b.c": "int b;\n", "a.c": "int a, z;\n"})
    assert in_one_command(work, work.plugin(register), sources).stdout == "[0, 1, 2]\n"


def test_the_order_of_the_files_does_not_matter(work):
    files = {f"{n}.c": f'#define N {n}\n#include "all.h"\nvoid f{n}(void) {{}}\n' for n in range(3)}
    files["all.h"] = "static int g(void) { return 0;\n#if N\n}\n#else\n;}\n#endif\n"
    plugin, sources = work.plugin(UNUSED), write_files(work, files)
    orders = itertools.permutations(sources)
    results = [in_one_command(work, plugin, each, "--diff-fixes") for each in orders]
    ((diff, messages),) = {(each.stdout, each.stderr) for each in results}
    assert messages.count("warning: all.h:g") == 1
    assert "a/all.h" not in diff and diff.count("\n-void f") == 3


@pytest.mark.parametrize(
    ("register", "said"),
    [
        ('ctx.ast_visitor("VarDecl", fn=lambda f, n: f.record("a", n))', "nothing would read"),
        ('ctx.whole_project(fn=lambda c: c.record("a", "b"))', "while a file is compiled"),
        ("ctx.whole_project(fn=lambda c: c.unit)", "plugin failed in whole_project"),
        ('ctx.whole_project(fn=lambda c: c.lookup("a"))', "plugin failed in whole_project"),
        ('ctx.facts("a")', "needs a callback of `whole_project`"),
        (
            LIST.replace('"seen", node', '"seen", 3').replace("RecordDecl", "VarDecl"),
            "expected a declaration or a name",
        ),
        (LIST.replace('"RecordDecl"', '"IntegerLiteral"'), "or a node that names one"),
    ],
)
def test_a_mistake_is_named(work, register, said):
    work.write("a.c", "int a = 1;")
    assert said in work.neverc_error(work.plugin(register), "--whole-project", "-c", "a.c")


NATIVE = r"""
#include "neverc/ast/ast.h"
#include "neverc/core/diagnostics.h"
#include "neverc/plugin.h"

static const NevercCoreAPI *core;
static const NevercDiagnosticsAPI *diagnostics;

static NevercStatus record(void *data, NevercFrame frame, NevercASTNode node) {
  NevercVariant symbol = {NEVERC_VARIANT_HANDLE, .Handle = NEVERC_ANY(node)};
  return diagnostics->RecordFact(frame, "variable", symbol, (NevercVariant){0}, NEVERC_ANY(node),
                                 (NevercFixItList){0});
}

static NevercStatus check(void *data, NevercContext context) {
  NevercFactList facts;
  NEVERC_TRY(diagnostics->FindFacts(context, "variable", NULL, &facts));
  for (size_t i = 0; i < facts.Count; i++) {
    const char *id;
    NEVERC_TRY(diagnostics->GetFactSymbol(facts.Items[i], &id));
    NEVERC_TRY(core->EmitWarning(context, id, 0, NEVERC_ANY(facts.Items[i])));
  }
  return NEVERC_STATUS_OK;
}

static NevercStatus register_all(void *data, NevercContext context) {
  const NevercASTAPI *ast;
  NEVERC_TRY(NEVERC_QUERY(core, AST, &ast));
  NEVERC_TRY(NEVERC_QUERY(core, DIAGNOSTICS, &diagnostics));
  NevercASTVisitorDescriptor visitor = {sizeof visitor, {(const char *[]){"VarDecl"}, 1}, record};
  NevercProjectDescriptor hook = {sizeof hook, check};
  NEVERC_TRY(ast->RegisterVisitor(context, &visitor));
  return diagnostics->RegisterProjectHook(context, &hook);
}

const NevercPluginDescriptor *neverc_plugin_entry(const NevercCoreAPI *api) {
  static const NevercPluginDescriptor plugin = {
      NEVERC_PLUGIN_HEADER, .Id = "test.native", .Name = "native", .Version = "1.0.0",
      .Concurrency = NEVERC_CONCURRENCY_THREAD_SAFE, .Register = register_all};
  core = api;
  return &plugin;
}
"""


@pytest.mark.parametrize("check", WAYS)
def test_a_native_plugin_records_on_threads(work, check):
    files = {f"{n}.c": '#include "all.h"\nstatic int own;\n' for n in range(6)}
    sources = write_files(work, files | {"all.h": "extern int shared;\n"})
    flags = ("--whole-project", "-fno-caret-diagnostics")
    lines = check(work, work.c_plugin(NATIVE), sources[::-1], *flags).stderr.splitlines()
    expected = [f"{n}.c:2:12: warning: {n}.c:own [test.native]" for n in range(6)]
    assert lines[:7] == [*expected, "all.h:1:12: warning: shared [test.native]"]


def test_a_begin_hook_records_for_its_own_source(work):
    register = 'ctx.whole_project(fn=lambda ctx: print(*ctx.facts("begun")))'
    plugin = work.plugin(register, 'def on_task_begin(self, ctx): ctx.record("begun", "a")')
    files = {f"{n}.c": '#include "all.h"\n' for n in range(4)}
    sources = write_files(work, files | {"all.h": "int x;\n"})
    assert under_the_runner(work, plugin, sources, "--sarif=out.sarif").stdout == "begun a\n"
