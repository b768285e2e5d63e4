"""Plugin attributes."""

import re

import pytest

REPORT = """
    def report(self, frame, text):
        use = frame.expansion
        print(use.name, repr(text), use.target.kind, use.target.name, use.location.line)
"""


def test_arguments_and_targets_arrive_in_every_spelling(work):
    plugin = work.plugin(
        """
        ctx.attribute("tag", fn=self.report)
        ctx.attribute("team::trace", fn=self.report)
        ctx.attribute("team::cold", fn=self.report)
        """,
        REPORT,
    )
    source = """
        #define LEVEL 2
        #if !__has_attribute(tag) || !__has_c_attribute(team::trace) || __has_c_attribute(x::tag)
        #error
        #endif
        int tag(int), trace(int);
        [[team::trace(level = LEVEL, "a)b", (x, [y]))]] void a(void);
        __attribute__((cold, __trace__(any + tokens), aligned(sizeof(tag(1))), tag)) void b(void);
        [[maybe_unused, tag(), neverc::tag(2), team::cold(3)]] int c, d;
        struct [[tag(s)]] s { int field __attribute__((tag(f))); };
        void e([[tag(p)]] int p) {
          [[tag(loop)]] while (trace(p)) __attribute__((tag(gnu))) tag(1);
        }
    """
    work.write("main.c", source)
    assert work.neverc(plugin, "-Wall", "-Werror", "-c", "main.c").stdout.splitlines() == [
        "team::trace 'level = 2, \"a)b\", (x, [y])' FunctionDecl a 6",
        "team::trace 'any + tokens' FunctionDecl b 7",
        "tag '' FunctionDecl b 7",
        *(
            f"{use} VarDecl {name} 8"
            for name in "cd"
            for use in ("tag ''", "tag '2'", "team::cold '3'")
        ),
        "tag 's' RecordDecl s 9",
        "tag 'f' FieldDecl field 9",
        "tag 'p' ParmVarDecl p 10",
        "tag 'gnu' CallExpr None 11",
        "tag 'loop' WhileStmt None 11",
    ]


@pytest.mark.parametrize("flags", [[], ["-save-temps"]])
def test_uses_reach_the_ir_as_annotations(work, flags):
    plugin = work.plugin(
        """
        ctx.attribute("guard::protect")
        ctx.function_pass(phases.IR_PASS_PRE_OPT, fn=lambda f, fn: print(fn.name, *fn.annotations))
        """
    )
    source = """
        [[guard::protect(fla, seed=4)]] int a(void);
        int a(void) { return 1; }
        __attribute__((protect)) int b(void) { return 2; }
        int c(void) { return 3; }
    """
    work.write("main.c", source)
    printed = work.neverc(plugin, *flags, "-c", "main.c").stdout
    assert printed.splitlines() == ["a guard::protect(fla, seed=4)", "b guard::protect", "c"]


def test_text_follows_the_declaration(work):
    plugin = work.plugin(
        """
        @ctx.attribute("getter")
        def getter(frame, suffix):
            name = frame.expansion.target.name
            return f"int {name}_{suffix}(void) {{ return {name} + OFFSET; }}"

        ctx.provider(phases.SYNTAX_EXTENSION_ATTRIBUTE, only="twin", fn=self.twin)
        ctx.observer(phases.PREP_TOKEN, only="l_square", fn=lambda frame: print("["))
        """,
        """
        def twin(self, frame):
            name = frame.expansion.target.name
            frame.expansion.provide(f"[[getter(get)]] int {name}_twin = 20;")
        """,
    )
    source = r"""
        #define OFFSET 100
        int printf(const char *, ...);
        [[getter(get), getter(read)]] int a = 1;
        [[twin]] int b = 2;
        __attribute__((getter(get))) int c = 3;
        #pragma pack(1)
        struct tight { char c; int i; };
        int z_get(void);
        int main(void) {
          printf("%d %d %d %d ", a_get(), a_read(), b_twin_get(), c_get());
          printf("%d %zu\n", z_get(), sizeof(struct tight));
        }
        [[getter(get)]] int z = 26;
    """
    work.write("main.c", source)
    assert work.neverc(plugin, "main.c").stdout == "[\n" * 8
    assert work.execute() == "101 101 120 103 126 5\n"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("[[emit(int y = ;)]] int x;", r"main.c:1:16: error: expected expression"),
        ("[[again]] int x;", r"main.c:1:3: fatal error: plugin expansions nest more than 256 deep"),
        ("void f(void) { [[emit(int y;)]]; }", r"an attribute on a statement cannot give text"),
        ("int *[[emit]] x;", r"main.c:1:8: error: .*emit"),
        (
            "int x = (int __attribute__((emit)))1;",
            r"main.c:1:29: error: .*its plugin has not registered it for types",
        ),
        ("[[emit(int y;]] int x;", r"main.c:1:3: fatal error: the '\(' after 'emit' is never"),
        ("[[late]] int x;", r"main.c:1:3: fatal error: this pragma is about the current file"),
        ("[[emit(int y;)]] unknown x;", r"unknown type name 'unknown'"),
    ],
)
def test_misuse(work, source, message):
    plugin = work.plugin(
        """
        ctx.attribute("emit", fn=lambda frame, text: text)
        ctx.attribute("late", fn=lambda f, t: f"_Pragma({f.string_literal('GCC dependency <a>')})")
        ctx.attribute("again", fn=lambda frame, text: "[[again]] int x;")
        """
    )
    work.write("main.c", source)
    assert re.search(message, work.neverc_error(plugin, "-c", "main.c"))
    assert work.files() == {"main.c", "plugin.py"}


def test_text_and_tree_edits_follow_the_same_declaration(work):
    plugin = work.plugin(
        """
        ctx.attribute("emit", fn=lambda frame, text: text)
        ctx.editor(phases.SEMA_TOP_LEVEL_DECLARATION, fn=self.accompany)
        ctx.observer(phases.SYNTAX_PARSE, when="after", fn=lambda frame: print("parsed"))
        """,
        """
        def accompany(self, frame):
            if frame.node.name == "x":
                frame.declare("int declared = 2;")
        """,
    )
    source = "[[emit(int emitted = 1;)]] int x = 4;\nint main() { return x + emitted + declared; }"
    work.write("main.c", source)
    assert work.neverc(plugin, "main.c").stdout == "parsed\n"
    work.execute(status=7)


def test_an_error_elsewhere_causes_no_more(work):
    work.write("main.c", "int a = ;\n[[emit(int y;)]] int x;\nint *p = &y;")
    plugin = work.plugin('ctx.attribute("emit", fn=lambda frame, text: text)')
    assert "1 error generated" in work.neverc_error(plugin, "-c", "main.c")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("noinline", "'noinline' is one of the compiler's own attributes"),
        ("gnu::hot", "'gnu::hot' is one of the compiler's own attributes"),
        ("a::b::c", 'expected "x" or "ns::x"'),
    ],
)
def test_names_that_cannot_be_taken(work, name, message):
    work.write("main.c", "int x;")
    assert message in work.neverc_error(work.plugin(f"ctx.attribute({name!r})"), "-c", "main.c")
