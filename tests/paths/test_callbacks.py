"""A plugin's own callbacks on the analyser's paths."""

import json

import pytest

HANDLES = """
    ctx.rule("leak")

    @ctx.on_path("after_call", only="take")
    def taken(frame, path):
        good, bad = path.split(path.value, ">=", 0)
        if good:
            good.state[path.value] = path.node
            good.note("it succeeds", about=path.value)
        if bad:
            bad.note("it fails", about=path.value)

    @ctx.on_path("before_call", only="give", with_state=True)
    def given(frame, path):
        path.state.pop(path.arguments[0], None)

    @ctx.on_path("dead")
    def dead(frame, path):
        path.report("never given back", rule="leak", at=path.state[path.value], about=path.value)
"""

LEAK = """\
int take(void); void give(int);
static int get(void) { return take(); }
void right(int a) { int h = take(); if (h >= 0) give(h); }
void wrong(int a) {
  int other = get(), h = get();
  give(other);
  if (a > 3) give(h);
}
"""


def printed(work, register, source):
    work.write("in.c", source)
    return work.neverc(work.plugin(register), "-fsyntax-only", "in.c").stdout.splitlines()


def test_a_report_has_the_steps_that_concern_it(work):
    found = work.diagnostics(LEAK, work.plugin(HANDLES))
    assert [(each.line, each.severity, each.message) for each in found] == [
        (2, "warning", "never given back"),
        (5, "note", "calling 'get'"),
        (2, "note", "it succeeds"),
        (5, "note", "returning from 'get'"),
        (7, "note", "'a > 3' is false"),
    ]


def test_the_steps_are_a_code_flow_in_sarif(work):
    work.write("in.c", LEAK)
    work.neverc(work.plugin(HANDLES), "-fsyntax-only", "--sarif=out.sarif", "in.c")
    (result,) = json.loads(work.read("out.sarif"))["runs"][0]["results"]
    steps = [each["location"] for each in result["codeFlows"][0]["threadFlows"][0]["locations"]]
    assert result["ruleId"] == "test.plugin:leak"
    assert [each["physicalLocation"]["region"]["startLine"] for each in steps] == [5, 2, 5, 7, 2]
    assert steps[1]["message"]["text"] == "it succeeds"


def test_a_report_is_turned_off_as_its_rule_is(work):
    assert work.diagnostics(LEAK, work.plugin(HANDLES), "-Wno-test.plugin:leak") == []
    assert (
        work.diagnostics(LEAK.replace("take(); }", "take(); } // NOLINT", 1), work.plugin(HANDLES))
        == []
    )


def test_events_come_in_the_order_of_the_path(work):
    register = """
        @ctx.on_path(["enter", "before_call", "after_call", "load", "store", "return"])
        def show(frame, path):
            callee = path.callee and path.callee.name
            where = path, path.function.name, path.depth
            print(*where, callee, *path.arguments, path.address, path.value)
    """
    source = """\
        struct s { int n; };
        static int next(int n) { return n + 1; }
        void f(struct s *p) {
          p->n = next(4);
        }
    """
    assert printed(work, register, source) == [
        "enter at line 3 f 0 None p None None",
        "before_call at line 4 f 0 next 4 None None",
        "enter at line 2 next 1 None 4 None None",
        "load at line 2 next 1 None &n 4",
        "return at line 2 next 1 None None 5",
        "after_call at line 4 f 0 next 4 None 5",
        "load at line 4 f 0 None &p p",
        "store at line 4 f 0 None &p->n 5",
        "return at line 5 f 0 None None None",
    ]


def test_filters_name_callees_variables_and_fields(work):
    register = """
        ctx.on_path("before_call", only="wanted", fn=lambda frame, path: print(path))
        ctx.on_path("store", only=["g", "n"], fn=lambda frame, path: print(path.address))
        ctx.on_path("return", with_state=True, fn=lambda frame, path: print("has state"))
    """
    source = """
        void wanted(void), other(void); int g, h; struct { int n[4], m; } s;
        void f(void) { void (*p)(void) = wanted; other(); p(); g = h = s.m = s.n[2] = 1; }
    """
    assert printed(work, register, source) == ["before_call at line 2", "&s.n[2]", "&g"]


def test_what_a_value_can_be(work):
    register = """
        @ctx.on_path("before_call", only="ask")
        def ask(frame, path):
            n, p, total = path.arguments
            print(path.bounds(n), path.bounds(p), path.can_be(n, "==", 3), path.must_be(n, "<", 10))
            first = path.node.arguments[0]
            print(path.can_be(p, "==", 0), path.load(p), path.load(p.base, first.type).kind)
            print(total.kind, total, total.operands[0] == n, p.kind, p.declaration.name)
            print(path.value_of(path.function.parameters[0]) == path.value_of(first))
            print(path.assume(n, ">", 7), path.bounds(n), path.assume(n, "<", 7))
    """
    source = """
        struct { int a, b; } s; void ask(int, int *, int);
        void f(int n) { s.b = 6; if (n > 4 && n < 10) ask(n, &s.b, n * 2); s.a = n; }
    """
    assert printed(work, register, source) == [
        "(5, 9) (None, None) False True",
        "False 6 symbol",
        "expression (n * 2) True field b",
        "True",
        "True (8, 9) False",
    ]


def test_each_way_has_its_own_state(work):
    register = """
        @ctx.on_path("after_call", only="roll")
        def roll(frame, path):
            path.state.update(name="text", ratio=0.5, flag=False, node=path.node, same=path.value)
            for side in (1, 2):
                path.fork().state["side"] = side
            path.stop()

        @ctx.on_path("return", with_state=True)
        def show(frame, path):
            state = dict(path.state)
            print(state.pop("same") == path.value, state.pop("node"), state)
    """
    assert sorted(printed(work, register, "int roll(void); int f(void) { return roll(); }")) == [
        f"True roll() {{'flag': False, 'name': 'text', 'ratio': 0.5, 'side': {side}}}"
        for side in (1, 2)
    ]


def test_a_pointer_escapes_or_dies(work):
    register = """
        @ctx.on_path("after_call", only="make")
        def made(frame, path):
            path.state[path.value] = path.node

        @ctx.on_path(["dead", "escape"])
        def gone(frame, path):
            print(path.state[path.value].location.line, path.event)
    """
    source = """#include <string.h>
        char *make(void), *kept; void keep(char *), look(const char *);
        void a(void) { keep(make()); }
        void b(void) { kept = make(); }
        void c(void) { look(make()); }
        void d(void) { memset(make(), 0, 1); }
    """
    assert printed(work, register, source) == ["3 escape", "4 escape", "5 dead", "6 dead"]


def test_one_plugin_does_not_end_the_paths_of_another(work):
    stopper = work.plugin('ctx.on_path("enter", fn=lambda frame, path: path.stop())', name="stop")
    assert work.diagnostics(LEAK, stopper, work.plugin(HANDLES))[0].message == "never given back"


@pytest.mark.parametrize("flags", [("-O0",), ("-O2", "-g")], ids=" ".join)
def test_the_object_is_clangs_and_the_analyser_says_nothing(work, flags):
    work.write("in.c", LEAK + "int crash(void) { int *p = 0, zero = 0; return *p / zero; }")
    errors = work.neverc(work.plugin(HANDLES), *flags, "-c", "in.c", "-o", "ours.o").stderr
    work.clang(*flags, "-c", "in.c", "-o", "clangs.o")
    assert errors.count("warning: ") == 1
    assert work.read_bytes("ours.o") == work.read_bytes("clangs.o")


def test_the_analysers_own_checkers_run_when_asked(work):
    work.write("in.c", LEAK + "int crash(void) { int *p = 0; return *p; }")
    errors = work.neverc(work.plugin(HANDLES), "--analyze", "in.c").stderr
    assert "never given back" in errors
    assert "core.NullDereference" in errors


def test_a_function_with_too_many_paths_is_named(work):
    tests = "".join("if (g()) n = n * 2 + 1; else n *= 2;" for _ in range(24))
    source = (
        f"int g(void); int f(void) {{ int n = 0; {tests} return n; }}  // remark: too many paths"
    )
    work.verify(source, work.plugin('ctx.on_path("enter", fn=lambda frame, path: None)'))


MISTAKES = {
    "1 / 0": "ZeroDivisionError",
    "self.old = getattr(self, 'old', path.value); self.old.kind": "has expired",
    "self.old = getattr(self, 'old', path); self.old.depth": "has expired",
    "path.stop(); path.fork()": "this path has ended",
    "path.can_be(path.value, '=', 0)": "expected ==, !=, <, <=, > or >=, got '='",
    "path.can_be(path.value, '<', 'x')": "expected a symbolic value or an integer",
    "path.state[3] = 1": "expected a symbolic value or a string",
    "path.state['a'] = [1]": "TypeError",
    "path.state['a'] = path": "an object that lasts as a node does",
    "path.value_of(path.function)": "expected an expression or a variable",
    "path.report('a', rule='b')": "unknown rule 'b'",
}


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_is_a_clear_error(work, mistake):
    work.write("in.c", LEAK)
    plugin = work.plugin(f'@ctx.on_path("after_call", only="take")\ndef f(frame, path): {mistake}')
    errors = work.neverc_error(plugin, "-c", "in.c")
    assert MISTAKES[mistake] in errors
    assert errors.count("plugin failed") == 1
    assert "in.o" not in work.files()


NATIVE = r"""
#include <neverc/plugin.h>
#include <neverc/sema/sema.h>

static const NevercCoreAPI *core;
static const NevercSemaAPI *sema;

static NevercStatus check(void *data, NevercFrame frame, NevercExecutionPath path) {
  NevercSymbolicValueList arguments;
  NevercVariant zero = {.Kind = NEVERC_VARIANT_INTEGER, .Integer = {(uint64_t[]){0}, 1}};
  bool may_be_negative;
  NEVERC_TRY(sema->GetPathArguments(path, &arguments));
  NEVERC_TRY(sema->CanValueBe(path, arguments.Items[0], "<", zero, &may_be_negative));
  return may_be_negative
             ? sema->ReportOnPath(path, "unchecked", NULL, NEVERC_NO_HANDLE, (NevercVariant){0})
             : NEVERC_STATUS_OK;
}

static NevercStatus register_hooks(void *data, NevercContext context) {
  NEVERC_TRY(NEVERC_QUERY(core, SEMA, &sema));
  const char *take = "x = take() >= 0", *give = "give";
  NevercPathCallbackDescriptor callback = {
      sizeof callback, NEVERC_PATH_BEFORE_CALL, check, {&give, 1}};
  NevercProtocolDescriptor protocol = {sizeof protocol, "leak", {&take, 1}, {&give, 1}};
  NEVERC_TRY(sema->RegisterPathCallback(context, &callback));
  return sema->RegisterProtocol(context, &protocol);
}

const NevercPluginDescriptor *neverc_plugin_entry(const NevercCoreAPI *api) {
  static const NevercPluginDescriptor plugin = {
      NEVERC_PLUGIN_HEADER, .Id = "test.handles", .Name = "handles", .Version = "1.0.0",
      .Concurrency = NEVERC_CONCURRENCY_THREAD_SAFE, .Register = register_hooks};
  core = api;
  return &plugin;
}
"""


def test_a_native_plugin(work):
    source = """
        int take(void); void give(int), keep(int);
        void a(void) { give(take()); }  // warning: unchecked
        void b(void) { int h = take(); if (h >= 0) give(h); }
        void c(void) { int h = take(); if (h > 9) give(h); }  // warning: 'take' is still held
        void d(void) { keep(take()); }
    """
    work.verify(source, work.c_plugin(NATIVE))
