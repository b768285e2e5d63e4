"""What a plugin adds is what Clang makes of the same C under the unit's options."""

import re

import pytest

from tests.support import AARCH64, X86_64

HELPER = """
    void use(char *);
    enum colour { RED };
    struct pair { char a; int b; };
    int facts[] = {sizeof(enum colour), sizeof(L' '), (char)-1, sizeof(struct pair)};
    int from_c(int x) { char text[64]; use(text); return x; }
"""
IN_C = """
    int built(int x) { return x; }
    int from_ir(int x) { return x; }
    int declared(int, _Bool);
    short by_prototype(unsigned char, signed char);
    int variable = 1;
    char table[16] = {};
    extern int outside;
    _Thread_local int own = 1;
    extern _Thread_local int foreign;
    void *uses[] = {declared, by_prototype, &outside};
    int use_foreign(void) { return foreign; }
"""
UNIT = "void use(char *); int main(void) { char text[64]; use(text); }"
DEFINITIONS = ("from_c", "built", "from_ir", "facts", "variable", "table", "own")
DECLARATIONS = ("declared", "by_prototype", "outside", "foreign")


def adding_plugin(work, phase="IR_PASS_PRE_OPT"):
    return work.plugin(f"""
        @ctx.module_pass(phases.{phase})
        def add(frame, module):
            module.link_c({HELPER!r}, sharing="as_written")
            module.link_ir("define i32 @from_ir(i32 %x) {{ ret i32 %x }}", sharing="as_written")
            with module.edit() as b:
                b.ret(b.add_function("built", "i32 (i32)", "external").arguments[0])
                b.declare_function("declared", "i32 (i32, i1)")
                b.declare_c("short by_prototype(unsigned char, signed char)")
                b.add_variable("variable", "i32", 1, "external")
                b.add_variable("table", "[16 x i8]", linkage="external")
                b.declare_variable("outside", "i32")
                b.add_variable("own", "i32", 1, "external", is_thread_local=True)
                b.declare_variable("foreign", "i32", is_thread_local=True)
            open("added.ll", "w").write(str(module))
    """)


def describe(text, name, ignored):
    """The words of a symbol's first line and of its attributes, without facts about a body."""
    line = re.search(rf"^(?:(?:define|declare) .*@{name}\(|@{name} =).*", text, re.MULTILINE)[0]
    line = re.sub(r"#\d+", lambda m: re.search(f"attributes {m[0]} = {{(.*)}}", text)[1], line)
    line = re.sub(r"!\d+", lambda m: re.search(f"\n{m[0]} = (.*)", text)[1], line)
    facts = r"noundef|returned|nounwind|local_unnamed_addr|%\w+|, align [1-8]\b|\"min-legal\S*"
    return sorted(re.findall(r'"\S*"|[\w-]+', re.sub("|".join([facts, *ignored]), "", line)))


def assert_as_clang(work, flags, names=DEFINITIONS + DECLARATIONS, ignored=()):
    work.write("oracle.c", HELPER + IN_C)
    work.clang(
        "-O2",
        *flags,
        "-S",
        "-emit-llvm",
        "-Xclang",
        "-disable-llvm-passes",
        "oracle.c",
        "-o",
        "oracle.ll",
    )
    for name in names:
        # IR text says for itself how a symbol binds and how arguments are passed.
        words = [*ignored, *["dso_local|hidden|inreg"] * (name == "from_ir")]
        added, expected = (describe(work.read(f), name, words) for f in ("added.ll", "oracle.ll"))
        assert added == expected, name


KERNEL = (
    f"--target={X86_64} -mno-red-zone -mgeneral-regs-only -mcmodel=kernel -fno-pic -ffreestanding "
    "-fstack-protector-strong -fno-asynchronous-unwind-tables -mretpoline -fshort-wchar "
    "-mfunction-return=thunk-extern -fno-delete-null-pointer-checks -fsanitize=kcfi "
    "-fpatchable-function-entry=4,2 -fzero-call-used-regs=used -fno-jump-tables"
)
LIBRARY = (
    f"--target={X86_64} -fPIC -fvisibility=hidden -ftls-model=initial-exec -fshort-enums -fno-plt "
    "-funsigned-char -fpack-struct=2 -fstack-protector-all -fstack-clash-protection -Os "
    "-march=haswell -falign-functions=64 -fno-omit-frame-pointer -mspeculative-load-hardening"
)
OTHERS = (
    f"--target={AARCH64} -mbranch-protection=standard -ffixed-x18 -fsanitize=shadow-call-stack",
    f"--target={X86_64} -flto -fvisibility=hidden -fsanitize=cfi-icall -fno-sanitize-ignorelist",
    "--target=i686-linux-gnu -mregparm=3 -mstackrealign",
)


@pytest.mark.parametrize("flags", ["", KERNEL, LIBRARY, *OTHERS])
def test_a_unit_with_no_function_gives_its_options(work, flags):
    work.write("unit.c", "int nothing;")
    work.neverc(
        adding_plugin(work), *flags.split(), "-c", "unit.c", *["-O2"] * ("-Os" not in flags)
    )
    assert_as_clang(work, flags.split())


def test_saved_temporaries_keep_the_options(work):
    work.write("unit.c", '__attribute__((target("avx512f"))) void only(void) {}')
    work.neverc(adding_plugin(work), *LIBRARY.split(), "-save-temps", "-c", "unit.c")
    assert_as_clang(work, LIBRARY.split())


def link(work, plugin, *flags):
    work.neverc(plugin, f"--target={X86_64}", "-nostdlib", "-r", *flags, "unit.o", "-o", "all.o")


@pytest.mark.parametrize("lto", ["-flto", "-flto=thin"])
def test_bitcode_remembers_its_options_for_a_plugin_in_the_link(work, lto):
    plugin = adding_plugin(work, "LTO_PRE_OPT")
    work.write("unit.c", "int nothing;")
    work.neverc(plugin, *LIBRARY.split(), lto, "-c", "unit.c")
    link(work, plugin, lto)
    assert_as_clang(work, LIBRARY.split(), ignored=["dso_local"])


SPECIAL = '__attribute__((target("popcnt"), no_stack_protector)) void special(void) {}'


@pytest.mark.parametrize("lto", ["-flto", "-flto=thin"])
def test_a_link_infers_the_options_of_clangs_bitcode(work, lto):
    work.write("unit.c", SPECIAL + UNIT)
    work.clang("-O2", *KERNEL.split(), lto, "-c", "unit.c")
    link(work, adding_plugin(work, "LTO_POST_OPT"), lto, "-fshort-enums")
    assert_as_clang(work, [*KERNEL.split(), "-fshort-enums"], DEFINITIONS, ignored=["dso_local"])


def test_the_options_of_ir_input_are_inferred(work):
    work.write("unit.c", SPECIAL + UNIT)
    work.clang("-O2", *KERNEL.split(), "-S", "-emit-llvm", "unit.c")
    work.neverc(adding_plugin(work), f"--target={X86_64}", "-fno-pic", "-c", "unit.ll")
    assert_as_clang(work, KERNEL.split(), DEFINITIONS)


def test_instrumentation_and_the_dialect_are_not_inherited(work):
    work.write("unit.c", UNIT)
    work.write("prefix.h", "#define use misuse")
    flags = "-fsanitize=address,undefined -finstrument-functions -pg --coverage -g -std=c89 -MD"
    work.neverc(adding_plugin(work), *flags.split(), "-include", "prefix.h", "-c", "unit.c")
    assert_as_clang(work, ["-fno-omit-frame-pointer"], ("from_c", "built"))
    assert "@use(" in work.read("added.ll")


def test_no_new_function_brings_unwind_tables_or_uses_the_red_zone(work):
    plugin = work.plugin("""
        @ctx.module_pass(phases.IR_PASS_PRE_OPT)
        def add(frame, module):
            module.link_c('''void out(void); __attribute__((constructor)) static void f(void) {
                out(); }''')
            with module.edit() as b:
                b.add_function("leaf", "i32 ()", "external")
                slot = b.alloca("i32")
                b.store(7, slot, "volatile")
                b.ret(b.load("i32", slot, "volatile"))
                b.add_constructor(b.add_function("caller", "void ()"))
                b.call(b.declare_function("elsewhere", "void ()"))
                b.ret()
    """)
    work.write("unit.c", "int nothing;")
    work.neverc(plugin, *KERNEL.split(), "-O2", "-S", "unit.c")
    assert not re.search(r"\.cfi_startproc|-\d+\(%rsp\)", work.read("unit.s"))


def test_checked_indirect_calls_reach_new_functions(work):
    plugin = work.plugin("""
        @ctx.module_pass(phases.IR_PASS_PRE_OPT)
        def add(frame, module):
            module.link_c("long from_c(const char *text) { return *text; }")
            with module.edit() as b:
                b.declare_c("unsigned built(const char *)")
                b.add_function("built", "i32 (ptr)")
                b.ret(2)
                copy = b.clone_function(module.function("twice"), "copy")
                for name, function in ("b", module.function("built")), ("c", copy):
                    b.set_initializer(module.variable(name), function)
    """)
    source = """
        int printf(const char *, ...);
        long from_c(const char *), (*volatile a)(const char *) = from_c;
        unsigned (*b)(const char *);
        int (*c)(int);
        static int twice(int x) { return 2 * x; }
        int main(void) { printf("%ld %u %d %d", a("A"), b(""), c(3), twice(4)); }
    """
    assert work.compile_and_run(source, plugin, "-O2", "-fsanitize=kcfi") == "65 2 6 8"


def editing_main(work, *lines):
    body = "\n                ".join(lines)
    return work.plugin(f"""
        @ctx.function_pass(phases.IR_PASS_PRE_OPT, only="main")
        def edit(frame, function):
            with function.edit() as b:
                {body}
    """)


BYTE = 'byte = b.cast("trunc", b.add(function.arguments[0], 0x12C7), "i8")'
POINTER = 'b.load("ptr", b.declare_variable("pointer", "ptr"))'
MAIN = "int main(int count, char **words) { return 0; }"


@pytest.mark.parametrize(
    ("lines", "output"),
    [
        (['b.call(b.declare_c("void show(unsigned char)"), byte)'], "200"),
        (['b.call(b.declare_c("#include <stdint.h>\\nvoid other(int8_t);"), byte)'], "-56"),
        (['b.call(b.declare_function("show", "void (i8)"), 100)'], "100"),
        (
            [
                'show = b.declare_function("show", "void (i8)")',
                'b.add_attribute(show, "zeroext", index=1)',
                "b.call(show, byte)",
            ],
            "200",
        ),
        (
            [f'b.add_attribute(b.call_indirect("void (i8)", {POINTER}, byte), "zeroext", index=1)'],
            "200",
        ),
        (['b.call(b.declare_c("#include <stdio.h>", "putchar"), 65)'], "A"),
    ],
)
def test_narrow_arguments_arrive(work, lines, output):
    work.write(
        "show.c",
        """
        int printf(const char *, ...);
        void show(unsigned char c) { printf("%d", c); }
        void other(signed char c) { printf("%d", c); }
        void (*pointer)(unsigned char) = show;
        """,
    )
    plugin = editing_main(work, BYTE, *lines)
    assert work.compile_and_run(MAIN, plugin, "-O2", "show.c") == output


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('b.call(b.declare_function("show", "void (i8)"), byte)', "calls 'show' from 'main'"),
        ('b.call(b.declare_function("show", "void (i16)"), -1)', "whether parameter 1 is signed"),
        (f'b.call_indirect("void (i8)", {POINTER}, byte)', "an indirect call in 'main'"),
        ('b.declare_c("int x;")', "expected C text that declares a function"),
        ('b.declare_c("struct s; void f(struct s)")', "a function with complete types"),
        ("""b.declare_c('void f(void) __asm__("llvm.trap")')""", "none of LLVM's own"),
        ('b.declare_c("int f(void);", "g")', "none that is called 'g'"),
        ('b.declare_c("void f(missing_t x, int)")', "<declare_c>:1:8: error: unknown type name"),
        ('b.declare_c("static int f(void) { return 1; }")', "one without a body"),
        ('b.declare_c("void main(void)")', "the name is taken by function `@main`"),
    ],
)
def test_unclear_declarations_are_refused(work, line, message):
    work.write("main.c", MAIN)
    plugin = editing_main(work, BYTE, line)
    assert message in work.neverc(plugin, f"--target={X86_64}", "-c", "main.c", status=1).stderr


@pytest.mark.parametrize("flags", ["-O2", "-g -fprofile-instr-generate -fcoverage-mapping"])
def test_an_unused_prototype_of_the_program_is_followed(work, flags):
    prototype = """
        __attribute__((ms_abi)) void far(int);
        void near(unsigned char), incomplete(struct missing);
    """
    bodies = """
        int printf(const char *, ...);
        __attribute__((ms_abi)) void far(int x) { printf("%d ", x); }
        void near(unsigned char c) { printf("%d", c); }
    """
    work.write("show.c", bodies)
    plugin = editing_main(
        work,
        BYTE,
        'b.declare_function("incomplete", "void ()")',
        'b.call(b.declare_function("far", "void (i32)"), 5)',
        'b.call(b.declare_function("near", "void (i8)"), byte)',
    )
    options = (plugin, f"--target={X86_64}", *flags.split(), "show.c")
    assert work.compile_and_run(prototype + MAIN, *options) == "5 200"


def test_a_helper_that_comes_later_settles_the_sign(work):
    plugin = work.plugin(f"""
        @ctx.module_pass(phases.IR_PASS_PRE_OPT)
        def edit(frame, module):
            function = module.function("main")
            with function.edit() as b:
                {BYTE}
                b.call(b.declare_function("show", "void (i8)"), byte)
            module.link_c('#include <stdio.h>\\nvoid show(signed char c) {{ printf("%d", c); }}')
    """)
    assert work.compile_and_run(MAIN, plugin) == "-56"


def test_no_sign_is_needed_where_the_callee_extends(work):
    work.write("main.c", MAIN)
    plugin = editing_main(work, BYTE, 'b.call(b.declare_function("show", "void (i8)"), byte)')
    work.neverc(plugin, f"--target={AARCH64}", "-S", "-emit-llvm", "main.c")
    assert "declare void @show(i8)" in work.read("main.ll")


def test_an_indirect_call_passes_arguments_as_the_unit_does(work):
    work.write("main.c", MAIN)
    plugin = editing_main(work, f'b.call_indirect("void (i32)", {POINTER}, 7)')
    work.neverc(plugin, "--target=i686-linux-gnu", "-mregparm=3", "-S", "-emit-llvm", "main.c")
    assert "(i32 inreg 7)" in work.read("main.ll")


def test_setjmp_returns_twice_however_it_is_declared(work):
    plugin = editing_main(
        work,
        'assert b.declare_function("setjmp", "i32 (ptr)").has_attribute("returns_twice")',
        'assert b.declare_c("#include <setjmp.h>", "_setjmp").has_attribute("returns_twice")',
        "print(b.declare_c('void stop(void) __asm__(\"halt\")').name)",
    )
    work.write("main.c", MAIN)
    assert work.neverc(plugin, "-fno-builtin", "-c", "main.c").stdout == "halt\n"


NAKED = """
    int printf(const char *, ...);
    __attribute__((naked)) int same(int x) { __asm__("movl %edi, %eax; ret"); }
    int main(void) { printf("%d", same(42)); }
"""


@pytest.mark.parametrize("point", ["PRE_OPT", "PEEPHOLE", "PRE_CODEGEN"])
def test_a_pass_that_inserts_into_a_naked_function_is_told_and_goes_on(work, point):
    plugin = work.plugin(f"""
        @ctx.function_pass(phases.IR_PASS_{point})
        def edit(frame, function):
            with function.edit() as b:
                b.call(b.declare_function("srand", "void (i32)"), 7)
    """)
    work.write("main.c", NAKED)
    printed = work.neverc(plugin, "-O2", f"--target={X86_64}", "main.c").stderr
    assert printed.count("cannot be applied to 'same', which is naked") == 1
    assert work.execute() == "42"


def test_a_pass_that_only_reads_is_given_naked_functions(work):
    plugin = work.plugin("ctx.function_pass(phases.IR_PASS_PRE_OPT, fn=lambda _, f: print(f.name))")
    work.write("main.c", NAKED)
    result = work.neverc(plugin, f"--target={X86_64}", "-c", "main.c")
    assert (result.stdout, result.stderr) == ("same\nmain\n", "")


def test_a_naked_function_takes_code_only_on_purpose(work):
    plugin = work.plugin("""
        @ctx.function_pass(phases.IR_PASS_PRE_OPT, only="same")
        def edit(frame, function):
            first = function.blocks[0].instructions[0]
            for attempt in "b.alloca('i32')", "b.clone(first)", "b.move(first)", "b.unreachable()":
                for holder in function, frame.module:
                    with holder.edit() as b:
                        b.position_before(first)
                        try:
                            eval(attempt)
                        except Exception as error:
                            print(error)
            with function.edit_naked() as b:
                b.call(b.assembly("void ()", "incl %edi", ""))
    """)
    work.write("main.c", NAKED)
    refusals = work.neverc(plugin, "-O2", f"--target={X86_64}", "main.c").stdout
    assert refusals.count("'same' is naked") == 8
    assert work.execute() == "43"
