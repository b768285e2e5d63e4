"""The table IR_GEN."""

import pytest

from tests.support import AARCH64

HELPER = r"""
#include <stdio.h>
static int calls;
static int next(void) { return ++calls; }
int count(void) { return next() * STEP; }
__attribute__((constructor)) static void begin(void) { puts("begin"); }
__attribute__((destructor)) static void end(void) { printf("end %d\n", calls); }
"""


def linking_plugin(work, point="PRE_OPT", sharing="shared", times=1):
    return work.plugin(f"""
        @ctx.module_pass(phases.IR_PASS_{point})
        def link(frame, module):
            for _ in range({times}):
                module.link_c({HELPER!r}, sharing={sharing!r}, flags=["-DSTEP=10"])
            assert module.function("count").is_helper

        @ctx.function_pass(phases.IR_PASS_{point})
        def visit(frame, function):
            assert function.name in ("main", "other", "next") and not function.is_helper
    """)


def write_program(work):
    work.write(
        "main.c",
        """
        int printf(const char *, ...), count(void), other(void);
        int main(void) { int first = count(); printf("%d %d\\n", first, other()); return 0; }
        """,
    )
    work.write(
        "other.c",
        "int count(void); int next(void) { return 0; } int other(void) { return count(); }",
    )


@pytest.mark.parametrize(
    ("point", "flags"),
    [
        ("PRE_OPT", "-O0 -g -std=c89 -Dcalls=1+"),
        ("PRE_OPT", "-O2 -fPIC -Wl,--gc-sections"),
        ("PRE_OPT", "-O2 -flto"),
        ("POST_OPT", "-O2 -flto=thin"),
        ("POST_OPT", "-O2 -save-temps -fuse-ld=bfd"),
        ("PRE_CODEGEN", f"-O1 --target={AARCH64}"),
    ],
)
def test_translation_units_share_one_copy_of_a_helper(work, point, flags):
    write_program(work)
    work.neverc(linking_plugin(work, point, times=2), *flags.split(), "main.c", "other.c")
    assert work.execute() == "begin\n10 20\nend 2\n"


def test_each_unit_has_its_own_private_helper(work):
    plugin = work.plugin(f"""
        @ctx.module_pass(phases.IR_PASS_PRE_OPT)
        def link(frame, module):
            with module.functions[0].edit() as b:
                b.call(b.declare_function("count", "i32 ()"))
            module.link_c({HELPER!r}, sharing="private", flags=["-DSTEP=10"])
    """)
    work.write("main.c", "void other(void); int main(void) { other(); }")
    work.write("other.c", "void other(void) {}")
    work.neverc(plugin, "-O2", "main.c", "other.c")
    assert work.execute() == "begin\nbegin\nend 1\nend 1\n"


def helper_plugin(work, text, sharing="shared", phase="IR_PASS_PRE_OPT", name="plugin"):
    register = f"ctx.module_pass(phases.{phase}, fn=lambda _, m: m.link_c({text!r}, {sharing!r}))"
    return work.plugin(register, name=name)


@pytest.mark.parametrize(
    ("program", "helper"),
    [
        ("int hash(int); int f(void) { return hash(1); }", "int hash(int x) { return 0; }"),
        ("inline int hash(void) { return 1; } int f(void) { return hash(); }", "void hash() {}"),
        ("extern int hash; int *p = &hash;", "int hash;"),
    ],
)
def test_a_private_helper_cannot_take_the_programs_reference(work, program, helper):
    work.write("main.c", program)
    result = work.neverc(helper_plugin(work, helper, "private"), "-O2", "-c", "main.c", status=1)
    assert "the program or another plugin refers to 'hash'" in result.stderr


def test_a_helper_gets_the_macros_that_configure_the_library(work):
    helper = """
        #include <string.h>
        char text[4];
        void copy(const char *from) { strcpy(text, from); }
    """
    work.write("main.c", "int unit;")
    work.neverc(helper_plugin(work, helper), "-O2", "-D_FORTIFY_SOURCE=2", "-S", "main.c")
    assert "__strcpy_chk" in work.read("main.s")


def test_a_shared_helper_is_weak_on_apples_targets(work):
    work.write("main.c", "int unit;")
    work.neverc(
        helper_plugin(work, "void it(void) {}"), "--target=arm64-apple-macos11", "-S", "main.c"
    )
    assert ".weak_definition\t_it" in work.read("main.s")


def test_a_private_helper_cannot_take_another_plugins_reference(work):
    work.write("main.c", "int main(void) {}")
    user = helper_plugin(work, "int rand(void); int roll(void) { return rand(); }", name="user")
    taker = helper_plugin(work, "int rand(void) { return 4; }", "private")
    assert "refers to 'rand'" in work.neverc(user, taker, "-c", "main.c", status=1).stderr


def test_a_private_helper_does_not_take_the_back_ends_calls(work):
    helper = """
        __attribute__((used)) void *memset(void *to, int byte, unsigned long size) { return to; }
    """
    source = """
        int printf(const char *, ...);
        char text[9];
        int main(int n, char **v) { __builtin_memset(text, 'a', n); printf("%s", text); }
    """
    assert work.compile_and_run(source, helper_plugin(work, helper, "private")) == "a"


SAYS = 'int puts(const char *); void it(void) {{ puts("{}"); }}'
COUNTS = "static int n; int it(void) {{ return ++n; }} int {}(void) {{ return n; }}"
DIFFERENT = [
    (SAYS.format("one"), SAYS.format("two"), "shared", "shared"),
    (SAYS.format("one"), SAYS.format("two"), "private", "private"),
    (SAYS.format("one"), SAYS.format("two"), "private", "shared"),
    (SAYS.format("one"), SAYS.format("two"), "shared", "as_written"),
    (COUNTS.format("one"), COUNTS.format("two"), "shared", "shared"),
    ("int it = 1;", "int it = 2;", "shared", "shared"),
    ("int it;", "_Thread_local int it;", "shared", "shared"),
]


@pytest.mark.parametrize(("first", "second", "sharing", "other_sharing"), DIFFERENT)
def test_two_plugins_cannot_define_a_name_differently(work, first, second, sharing, other_sharing):
    work.write("main.c", "int main(void) {}")
    plugins = (
        helper_plugin(work, first, sharing),
        helper_plugin(work, second, other_sharing, name="b"),
    )
    result = work.neverc(*plugins, "-c", "main.c", status=1)
    assert "another helper already defines 'it' differently" in result.stderr


def test_two_helpers_may_have_the_same_definition(work):
    common = SAYS.format("same") + "long total;"
    plugins = [
        helper_plugin(
            work, f"void {name}(void); {common} void {name}(void) {{ total++; }}", name=name
        )
        for name in "ab"
    ]
    source = """
        void a(void), b(void), it(void);
        extern long total;
        int main(void) { a(); b(); it(); return total != 2; }
    """
    work.write("other.c", "int other;")
    assert work.compile_and_run(source, *plugins, "other.c") == "same\n"


@pytest.mark.parametrize("flags", ["-O0", "-fuse-ld=bfd", "-flto", "-flto=thin"])
def test_the_link_refuses_units_whose_helpers_differ(work, flags):
    work.write("main.c", "void it(void); int main(void) { it(); }")
    work.write("other.c", "int other;")
    one, two = (helper_plugin(work, SAYS.format(name), name=name) for name in ("one", "two"))
    work.neverc(one, flags, "-c", "main.c")
    work.neverc(one, flags, "-O2", "-fstack-protector-all", "-c", "other.c")
    work.neverc(flags, "main.o", "other.o")
    assert work.execute() == "one\n"
    work.neverc(two, flags, "-c", "other.c")
    assert "helpers_must_agree_on.it" in work.neverc(flags, "main.o", "other.o", status=1).stderr


def test_thin_modules_cannot_get_helpers_that_differ(work):
    plugin = work.plugin("""
        @ctx.module_pass(phases.LTO_PRE_OPT)
        def link(frame, module):
            module.link_c(f"int it = {len(module.functions)};")
    """)
    work.write("main.c", "int main(void) {}")
    work.write("other.c", "void a(void) {} void b(void) {}")
    result = work.neverc(plugin, "-flto=thin", "main.c", "other.c", status=1)
    assert "another helper already defines 'it' differently" in result.stderr


def test_a_helper_keeps_the_units_protection(work):
    write_program(work)
    work.neverc(
        linking_plugin(work),
        "--target=x86_64-linux-gnu",
        "-march=haswell",
        "-fcf-protection",
        "-S",
        "-emit-llvm",
        "main.c",
    )
    text = work.read("main.ll")
    assert '!"cf-protection-branch", i32 1' in text
    assert '"target-cpu"="x86-64"' not in text


def test_ir_text_and_bitcode_are_linked(work):
    work.write("library.c", "int third(void) { return 3; }")
    saver = work.plugin(
        """
        @ctx.observer(phases.IR_PASS_POST_OPT)
        def save(frame):
            open("library.bc", "wb").write(frame.module.bitcode())
        """,
        name="saver",
    )
    work.neverc(saver, "-g", "-c", "library.c")
    plugin = work.plugin("""
        @ctx.module_pass(phases.IR_PASS_PRE_OPT)
        def link(frame, module):
            module.link_ir("define i32 @twice(i32 %x) { %y = add i32 %x, %x  ret i32 %y }")
            module.link_bitcode(open("library.bc", "rb").read(), sharing="as_written")
    """)
    source = """
        int printf(const char *, ...), twice(int), third(void);
        int main(void) { printf("%d\\n", twice(third())); }
    """
    assert work.compile_and_run(source, plugin) == "6\n"
    assert work.compile_and_run(source, plugin, "-g", "-O2") == "6\n"


INVALID_WITH_DEBUG_INFO = (
    "define i32 @f() { %x = add i32 %x, 1  ret i32 %x }"
    ' !llvm.module.flags = !{!0} !0 = !{i32 2, !"Debug Info Version", i32 3}'
)

MISTAKES = {
    'link_c("int f(void) { return x; }")': "<link_c>:1:22: error: use of undeclared identifier",
    'link_c("int x;", flags=["-mllvm"])': "expected -D, -U, -I or -std=",
    'link_c("int x;", flags=["-std=c0"])': "invalid value 'c0'",
    'link_c("int main(void) { return 1; }")': "already defines 'main'",
    'link_c("int main(void) { return 1; }", sharing="private")': "already defines 'main'",
    'link_c("int main(void) { return 1; }", sharing="as_written")': "already defines 'main'",
    'link_ir("define")': "<link_ir>:1:7: error: expected type",
    f"link_ir({INVALID_WITH_DEBUG_INFO!r})": "Only PHI nodes may reference their own value",
    "link_ir('target triple = \"sparc\"')": "the code is for sparc",
    "link_ir('target datalayout = \"E\"')": 'has the data layout "E"',
    'link_bitcode(b"no bitcode")': "the code is not valid",
    "link_bitcode(module.bitcode()[:200])": "the code is not valid",
    'edit() and module.link_ir("")': "a transaction is open",
    "bitcode()": "inside a transaction",
}


def test_mistakes_are_explained_and_change_nothing(work):
    plugin = work.plugin(f"""
        @ctx.module_pass(phases.IR_PASS_PRE_OPT)
        def link(frame, module):
            text = str(module)
            for call in {list(MISTAKES)}:
                try:
                    eval("module." + call)
                except Exception as error:
                    print(str(error).replace("\\n", " "))
            assert str(module) == text
    """)
    work.write("main.c", "int main(void) {}")
    result = work.neverc(plugin, "-c", "main.c", status=1)
    for line, message in zip(result.stdout.splitlines(), MISTAKES.values(), strict=True):
        assert message in line
    assert "AssertionError" not in result.stderr


def test_declarations_and_symbols_lead_to_each_other(work):
    plugin = work.plugin("""
        @ctx.module_pass(phases.IR_PASS_POST_OPT)
        def link(frame, module):
            for symbol in *module.functions, *module.variables:
                declaration = symbol.declaration
                assert not declaration or module.value_of(declaration) == symbol
                print(symbol.name, declaration and (declaration.name, declaration.location.line))
            unused = next(each for each in frame.unit.children if each.name == "unused")
            print(module.value_of(unused))
            try:
                module.value_of(frame.unit)
            except Exception as error:
                print(error)
    """)
    work.write(
        "main.c",
        """
        int renamed(void) __asm__("label");
        int value;
        int main(void) { static int local; return renamed() + value + local; }
        int main(void);
        static void unused(void) {}
        """,
    )
    *lines, error = work.neverc(plugin, "-c", "main.c").stdout.splitlines()
    assert set(lines) == {
        "main ('main', 3)",
        "label ('renamed', 1)",
        "value ('value', 2)",
        "main.local None",
        "None",
    }
    assert "expected a function or a file-scope variable" in error
