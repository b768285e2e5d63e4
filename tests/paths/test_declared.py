"""Protocols and taint as plugins declare them."""

import pytest


def test_what_is_allowed_between(work):
    plugin = work.plugin("""
        ctx.protocol("session", acquires="connect(_, &x) == 0", releases="hang_up",
                     requires=["say(x)", "hang_up"], forbids="nap")
    """)
    source = """
        int connect(int, void **); void hang_up(void *), say(void *), nap(void);
        void a(void) { void *c; if (connect(1, &c)) { nap(); return; } say(c); hang_up(c); nap(); }
        void b(void) { void *c; if (!connect(1, &c)) say(c); }  // warning: 'connect' is still held
        void c(void) {
          void *c; connect(1, &c); hang_up(c); say(c);  // warning: 'say' is called after
        }
        void d(void) {
          void *c; connect(1, &c); hang_up(c); hang_up(c);  // warning: 'hang_up' is called after
        }
        void e(void) {
          void *c; connect(1, &c); nap(); hang_up(c);  // warning: 'nap' is called while
        }
        void f(void *c) { hang_up(c); say(c); }  // warning: 'say' is called after 'c' has been
        static void rest(int n) { while (n--) nap(); }  // warning: 'nap' is called while
        void g(void) { void *c; connect(1, &c); rest(2); hang_up(c); }
    """
    work.verify(source, plugin)


def test_a_plugin_names_its_own_copies(work):
    plugin = work.plugin("""
        ctx.rule("injection", severity="remark")
        ctx.taint("injection", sources="field", sinks="query", copies="append(y, x)")
    """)
    source = """
        char *field(void);
        void query(const char *), append(char *, const char *), other(char *, char *);
        void a(char *b) {
          append(b, field()); query(b);  // remark: data from 'field' reaches 'query'
        }
        void b(char *b) { other(b, field()); query(b); }
    """
    work.verify(source, plugin)


def test_odd_calls_and_broken_code_do_no_harm(work):
    plugin = work.plugin("""
        ctx.protocol("a", acquires=["take(_, _, &x)", "lock", "x = nothing() > 0"], releases="drop")
        ctx.taint("b", sources=["take(_, x...)", "nothing"], sinks=["drop(x)", "lock"])
    """)
    source = """
        struct s { int a; } v; int take(), lock(), drop(); void nothing(void);
        void f(void) { take(); take(1, 2.0, v); take(0, 0, 0); take(0, 0, f); nothing(); drop(); }
        void g(void) {
          lock(v); lock(1.5); lock(0); drop(v); lock(); drop(); (*(void (*)(void))0)();
        }
    """
    work.verify(source, plugin, "-Wno-deprecated-non-prototype")
    work.verify(
        "void lock(), drop(); int f(void) { lock(); return drop(no); }  // error: 'no'", plugin
    )


@pytest.mark.parametrize(
    ("declaration", "message"),
    [
        (
            "protocol('a', acquires='lock(z)', releases='b')",
            "'acquires': expected a function's name",
        ),
        ("protocol('a', acquires=[], releases='b')", "at least one function"),
        ("taint('a', sources='b', sinks='x = c()')", "a call with x as an argument"),
        ("taint('a', sources='b() > 0', sinks='c')", "a call without a condition"),
        ("taint('a', sources='b(\"r\", x)', sinks='c')", "a call without a string"),
        ("taint('a', sources='b', sinks='c(\"r, x)')", "expected a function's name"),
        ("taint('a', sources='--missing', sinks='c')", "--missing"),
        ("on_path('dead', only='f', fn=print)", "none for 'dead' and 'escape'"),
        ("on_path('before', fn=print)", "before_call"),
    ],
)
def test_a_wrong_declaration_is_refused(work, declaration, message):
    work.write("in.c", "int x;")
    assert message in work.neverc_error(work.plugin(f"ctx.{declaration}"), "-c", "in.c")
