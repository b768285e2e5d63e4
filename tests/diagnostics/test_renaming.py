"""frame.rename: what it finds, and what it refuses."""

import pytest

from tests.diagnostics.renaming import SUFFIX, ir_without_suffix

APPLY = ("-fsyntax-only", "-w", "--apply-fixes")
# Renames the first declaration of `it`, or as many as IT says.
RENAME = """
@ctx.observer(phases.SEMA_ANALYZE, when="after")
def rename(frame):
    found = [each for each in frame.unit.walk(["NamedDecl", "LabelStmt"]) if each.name == "it"]
    try:
        frame.rename(found[{which}], {name!r})
    except NevercError as refusal:
        print(refusal)
"""

# Each `it$` is renamed, and no other `it`.
FOUND = {
    "redeclarations": "int it$(int); int f(void) { extern int it$(int); return it$(1); }\n"
    "int it$(int it) { return it; }",
    "namesakes": "int it$; struct it { int it; } s;\n"
    "int f(void) { it: { int it = 1; s.it = it; } if (it$) goto it; return it$; }",
    "old_style": "int f(it$, b) int it$; { return it$ + b; } int g(it) int it; { return it; }",
    "old_style_implicit": "int f(it$) { return it$; }",
    "designators": "struct s { union { struct { int a, it$; }; }; } v = {.it$ = 1}, w = {it$: 2};\n"
    "int it = __builtin_offsetof(struct s, it$);",
    "tag": "struct it$; typedef struct it$ { struct it$ *it; } it; "
    "int n = sizeof(struct it$); it v;",
    "typedef": "typedef int it$; _Alignas(it$) _Atomic(it$) a; it$ (*f)(it$ *);\n"
    "int g(void) { return _Generic(1, it$: (it$)2) + __builtin_types_compatible_p(it$, int); }",
    "constant": "enum { it$ = 16 }; int v __attribute__((vector_size(it$), aligned(it$)));\n"
    '_BitInt(it$) b; struct { int w : it$; } s; _Static_assert(it$, "it");',
    "label": 'void f(void) { asm goto("jmp %l[it$]" :::: it$); '
    "void *p = &&it$; goto it$; it$:; int it; }",
    "local_label": "void f(void) { { __label__ it$; goto it$; it$:; } it:; }",
    "asm_operand": 'int f(int it$) { asm("incl %[it]" : [it] "+r"(it$)); return it$; }',
    "asm_label": 'int it$ asm("it") = 1; int f(void) { asm("incl it(%rip)"); return it$; }',
    "cleanup": "static void it$(int *p) {} void f(void) { int x __attribute__((cleanup(it$))); }",
    "alias": 'int it$(void) { return *"it"; } int a(void) __attribute__((alias("it$")));',
    "alias_by_macro": "#define A(s) __attribute__((alias(s)))\n#define B(n) A(#n)\n"
    'int it$ = 1; extern int a A("it$"), b B(it$);',
    "weakref": 'int it$(void) { return 0; } static int w(void) __attribute__((weakref("it$")));\n'
    'static int v(void) __attribute__((weakref, alias("it$"))); int f(void) { return w() + v(); }',
    "weakref_by_macro": "#define W(n) __attribute__((weakref(#n)))\n"
    '#define V __attribute__((weakref("it$")))\n'
    "int it$ = 1; static int w W(it$), v V; int f(void) { return w + v; }",
    "ifunc": 'static void *it$(void) { return 0; } void f(void) __attribute__((ifunc("it$")));',
    "counted_by": "struct s { int it$; int a[] __attribute__((counted_by(it$))); }; int it;\n"
    "long f(struct s *p) { return __builtin_dynamic_object_size(p->a, 0); }",
    "counted_by_macro": "#define COUNTED __attribute__((counted_by(it$)))\n"
    "struct s { int it$; int a[] COUNTED; };",
    "pragma_weak": "#pragma weak it$\nvoid it$(void); int f(void) { return !it$; }",
    "pragma_alias": "void it$(void) {}\n#pragma weak other = it$\n",
    "pragma_extname": "#pragma redefine_extname it$ it\nvoid it$(void); void f(void) { it$(); }",
    "pragma_unused": "void f(int it$) {\n#pragma unused(it$)\n}",
    "openmp": "int f(int *a) { int it$ = 0;\n"
    "#pragma omp parallel for reduction(+ : it$) default(shared)\n"
    "for (int i = 0; i < 9; i++) it$ += a[i];\n"
    '_Pragma("omp parallel firstprivate(it$)") a[0] = it$;\n'
    "#pragma omp critical(it)\na[1] = 1;\nreturn it$; }",
    "threadprivate": "int it$;\n#pragma omp threadprivate(it$)\nint f(void) { return it$; }",
    "declare_simd": "#pragma omp declare simd uniform(it$)\nint f(int it$) { return it$; }",
    "macros": "int it$;\n#define GET (it$)\n#define UNUSED it$ + 1\n#define OWN(it) it\n"
    "#define DROP(x) 0\n#define TEXT(x) #x\n#define LOG(f, ...) g(f, ## __VA_ARGS__)\n"
    "int g(char *, ...);\n"
    "int f(void) { g(TEXT(it)); return GET + OWN(it$) + DROP(it$) + LOG(0, it$); }",
    "other_configuration": "#if 0\n#define it$(x) 0\n#else\nint it$(int x) { return x; }\n#endif\n"
    "struct { int it; } s; int f(void) {\n#ifdef OTHER\nreturn it$(s.it);\n#endif\nreturn 0; }\n"
    "int g(int it) {\n#ifdef OTHER\nit++;\n#endif\nreturn it; }",
    "beside_the_new_name": "int f(void) { { int it$ = 1; it$++; } int it_renamed = 2; return 0; }",
    "saved_on_windows": "\ufeffint it$;\r\n#define GET \\\r\n it$\r\n// 它\r\nint *p = &GET;\r\n",
}


def renamer(work, name, which="0:1"):
    header = "from neverc_plugin import NevercError"
    return work.plugin(RENAME.format(name=name, which=which), header=header)


def test_every_use_is_renamed_and_nothing_else(work):
    flags = ("-std=gnu17", "-Wno-implicit-int", "-fopenmp")
    plugin = renamer(work, "it" + SUFFIX)
    for case, source in FOUND.items():
        name = f"源 {case}.c"
        work.write(name, source.replace("$", "").encode())
        before = ir_without_suffix(work, *flags, name)
        assert work.neverc(plugin, *flags, *APPLY, name).stdout == "", case
        assert work.read_bytes(name).decode() == source.replace("$", SUFFIX), case
        assert ir_without_suffix(work, *flags, name) == before, case


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_name_that_is_spliced_over_lines(work, newline):
    source = (
        "int i~t;\n#define GET ~it + i~t\n#if 0\ni~t\n#endif\nint f(void) { return -~it + GET; }"
    )
    source = source.replace("\n", newline)
    work.write("a.c", source.replace("~", "\\" + newline).encode())
    work.neverc(renamer(work, "new"), *APPLY, "a.c")
    expected = source.replace("i~t", "new").replace("~it", f"\\{newline}new")
    assert work.read_bytes("a.c").decode() == expected


def test_a_weakref_in_a_unit_that_does_not_rename_its_target(work):
    work.write("a.c", "int it(void) { return 0; }")
    work.write("b.c", 'static int w(void)\n__attribute__((weakref("it")));\nint (*p)(void) = w;')
    errors = work.neverc_error(renamer(work, "new"), *APPLY, "a.c", "b.c")
    assert f"another unit keeps that name, at {work / 'b.c'}:2:25" in errors


def test_openmp_clauses_are_renamed_without_openmp_too(work):
    work.write("a.c", FOUND["openmp"].replace("$", ""))
    work.neverc(renamer(work, "max"), *APPLY, "a.c")
    assert work.read("a.c") == FOUND["openmp"].replace("it$", "max")


def test_a_headers_macro_can_name_a_cleanup_that_is_declared_later(work):
    work.write("h.h", "#define AUTO __attribute__((cleanup(it)))\n")
    work.write("a.c", '#include "h.h"\nstatic void it(int *p) {} void f(void) { AUTO int x; }')
    work.neverc(renamer(work, "new"), *APPLY, "a.c")
    assert "cleanup(new)" in work.read("h.h")


def test_a_message_about_the_code_follows_the_name(work):
    source = "#include <assert.h>\nvoid it(void) { assert(it); (void)__func__; }\n"
    work.write("a.c", source)
    work.neverc(renamer(work, "new"), *APPLY, "a.c")
    assert work.read("a.c") == source.replace("it(", "new(").replace("(it", "(new")


REFUSED = [
    ("int it,\nnew;", "'new' is taken, at {}:2:1"),
    ("void f(int it) {\nint new; }", "'new' is taken, at {}:2:5"),
    ("struct { int it; union {\nint new; }; } s;", "'new' is taken, at {}:2:5"),
    ("void f(void) { it:;\n{ new:; } }", "'new' is taken, at {}:2:3"),
    ("static int it; void f(void) {\nextern int new; }", "'new' is taken, at {}:2:12"),
    ("int it; int f(int new) { return\nit; }",
     "an inner 'new' would capture a use of it, at {}:2:1"),
    ("int new; int f(int it) { return\nnew; }",
     "it would capture a use of an outer 'new', at {}:2:1"),
    ("typedef int new; void f(int it,\nnew b);",
     "it would capture a use of an outer 'new', at {}:2:1"),
    ("int new;\n#define N new\nint f(int it) { return N; }", "outer 'new', at {}:3:24"),
    ("#define M(x) ({ int new = 1; x + new; })\nint f(int it) { return M(it); }", "an inner 'new'"),
    ("int it;\n#define M(new) it + new\nint f(void) { return M(1); }", "parameter 'new' would"),
    ("#define new 1\n#undef new\nint it;", "'new' is taken by a macro, at {}:1:9"),
    ("int it;\n#if 0\n#define new 1\n#endif", "taken in code that is not compiled, at {}:3:9"),
    ("#define D(n) int n, n##2;\nD(it)", "a macro pastes it into another name, at {}:2:3"),
    ("#define E(n) x_##n\n#define D(n) int n, E(n);\nD(it)", "pastes it into another name"),
    ("#define J(a) a##t\nint it, *p = &J(i);", "a macro pastes it together"),
    ('#define S(x) f("<" #x ">", x)\nint f(char *, int), it; int g(void) { return S(it); }',
     "a string"),
    ('#define S(x) int x __attribute__((section(#x)));\nS(it)', "a macro makes a string of it"),
    ("#define L(X) X(it)\n#define V(n) int n;\n#define S(n) #n\nL(V) char *s = L(S);", "a string"),
    ("#define S(n) #n\n#define A S(it)\n#define B A\nint it; char *s = B;", "a string"),
    ('#define X(n) int n;\n#include "x.def"\n#undef X\n'
     '#define X(n) char *s = #n;\n#include "x.def"', "a string"),
    ("#define G it\nint f(int it) { return G; } int g(int it) { return G; }", "for another 'it'"),
    ("struct a { int it; }; struct b { int it; };\n#if 0\np->it\n#endif", "may mean it or another"),
    ('void it(void) {}\nasm("call it");', "assembly text names it, at {}:2:1"),
    ("int it, *p = &FROM_OPTION;", "it comes from a macro of the command line"),
    ("#include <library.h>\nint it, *p = &FROM_LIBRARY;", "a system header names it"),
]  # fmt: skip


def test_what_would_change_the_program_is_refused_with_its_place(work):
    work.write("system/library.h", "#define FROM_LIBRARY it\n")
    work.write("x.def", "X(it)\n")
    names = [work.write(f"{i}.c", source).name for i, (source, _) in enumerate(REFUSED)]
    flags = ("-isystem", "system", "-DFROM_OPTION=it")
    lines = work.neverc(renamer(work, "new"), *flags, *APPLY, *names).stdout.splitlines()
    for name, line, (source, words) in zip(names, lines, REFUSED, strict=True):
        assert "cannot rename 'it' to 'new': " in line
        assert words.format(name) in line, source
        assert work.read(name) == source


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("while", "'while' is a keyword"),
        ("thread_local", "'thread_local' is a keyword in C23"),
        ("main", "'main' is taken by the C library"),
        ("strlen", "'strlen' is taken by the C library"),
        ("a-b", "expected an identifier, got 'a-b'"),
        ("", "expected an identifier"),
    ],
)
def test_some_names_cannot_be_given(work, name, words):
    work.write("a.c", "int it;")
    assert words in work.neverc(renamer(work, name), *APPLY, "a.c").stdout


def test_namesakes_that_share_a_macro_can_go_together(work):
    source = "#define G it\nint f(int it) { return G; } int g(int it) { return G; }"
    work.write("a.c", source)
    work.neverc(renamer(work, "new", ":"), *APPLY, "a.c")
    assert work.read("a.c") == source.replace("it", "new")


def test_two_renames_cannot_meet(work):
    work.write("a.c", "int a, b;")
    plugin = work.plugin("ctx.ast_visitor('VarDecl', fn=lambda frame, d: frame.rename(d, 'c'))")
    assert "'c' is taken by another rename, at a.c:1:5" in work.neverc_error(plugin, *APPLY, "a.c")


def test_another_name_can_be_tried_after_a_refusal(work):
    work.write("a.c", "int a, b;")
    plugin = work.plugin(
        """
        @ctx.ast_visitor("VarDecl")
        def rename(frame, node):
            for name in "bc" if node.name == "a" else "":
                with contextlib.suppress(RuntimeError):
                    frame.rename(node, name)
        """,
        header="import contextlib",
    )
    work.neverc(plugin, *APPLY, "a.c")
    assert work.read("a.c") == "int c, b;"


@pytest.mark.parametrize(
    ("second", "words"),
    [
        ("int f(int new) { return it + new; }", "an inner 'new' would capture"),
        ("int f(int it) { return GET; }", "a macro's 'it' also stands for another"),
    ],
)
def test_what_one_unit_must_keep_no_unit_renames(work, second, words):
    files = {
        "h.h": "extern int it;\n#define GET it\n",
        "a.c": '#include "h.h"\nint it, *p = &GET;',
        "b.c": '#include "h.h"\n' + second,
    }
    for name, text in files.items():
        work.write(name, text)
    warning = work.neverc(
        renamer(work, "new"), "-fsyntax-only", "--apply-fixes", "a.c", "b.c"
    ).stderr
    assert f"no unit renames 'it', since one cannot: {words}" in warning
    assert {name: work.read(name) for name in files} == files


def test_a_rename_needs_the_whole_unit(work):
    work.write("a.c", "void f(void) { int a; }")
    early = "lambda frame, node: frame.rename(node.children, 'b')"
    plugin = work.plugin(f"ctx.ast_editor('DeclStmt', fn={early})")
    assert "once the whole unit is checked" in work.neverc_error(plugin, "-c", "a.c")


def test_a_rename_is_made_inside_other_fixes(work):
    work.write("a.c", "struct { int it; } s; int f(int it) { return it ? it + s.it : 0; }")
    rewrite = "lambda frame, node: frame.rewrite({node: f'2 * {node.then_branch}'})"
    register = RENAME.format(name="new", which=":")
    plugin = work.plugin(f"{register}\nctx.ast_visitor('ConditionalOperator', fn={rewrite})")
    work.neverc(plugin, *APPLY, "a.c")
    assert work.read("a.c") == "struct { int new; } s; int f(int new) { return 2 * (new + s.new); }"


def test_a_c_plugin_renames_under_a_rule(work):
    plugin = work.c_plugin(
        """
        #include <neverc/ast/ast.h>
        #include <neverc/core/diagnostics.h>
        #include <neverc/plugin.h>
        static const NevercASTAPI *ast;
        static const NevercDiagnosticsAPI *diagnostics;
        static const NevercRewriteAPI *rewrite;
        static NevercStatus visit(void *data, NevercFrame frame, NevercASTNode node) {
          return rewrite->Rename(frame, (NevercASTNodeList){&node, 1}, "y", "not x", 0, "names");
        }
        static NevercStatus enroll(void *data, NevercContext context) {
          NevercRuleDescriptor rule = {sizeof rule, .Name = "names"};
          NEVERC_TRY(diagnostics->RegisterRule(context, &rule));
          NevercASTVisitorDescriptor visitor = {
              sizeof visitor, .Kinds = {(const char *[]){"VarDecl"}, 1}, .Callback = visit};
          return ast->RegisterVisitor(context, &visitor);
        }
        const NevercPluginDescriptor *neverc_plugin_entry(const NevercCoreAPI *core) {
          static const NevercPluginDescriptor self = {sizeof self, NEVERC_ABI_VERSION,
              .Id = "test.c", .Name = "C", .Version = "1.0.0", .Register = enroll};
          return NEVERC_QUERY(core, AST, &ast) || NEVERC_QUERY(core, REWRITE, &rewrite) ||
                 NEVERC_QUERY(core, DIAGNOSTICS, &diagnostics) ? NULL : &self;
        }
        """
    )
    source = "int f(int x) { return x; }\nint g(int x) { return x; } // NOLINT\n"
    work.write("a.c", source)
    messages = work.neverc(plugin, "-fsyntax-only", "--apply-fixes", "a.c").stderr
    assert "a.c:1:11: warning: not x [test.c:names]" in messages
    assert work.read("a.c") == source.replace("x", "y", 2)
