"""Protection that was asked for is applied, or the user hears of it."""

import re

import pytest

from tests.ollvm.test_protection import FUNCTION, bodies, source

SECRET = "int secret(int x) { while (x > 9) x = consume(x ^ 1234); return x; }"


def annotated(text, name="f"):
    return f'__attribute__((annotate("{text}"))) {FUNCTION.format(name=name)}'


def test_an_annotation_that_is_nearly_ours_is_an_error(work, plugin):
    meant = {"flat": "fla", "FLA": "fla", "fla ": "fla", "flatten": "fla", "bfc": "bcf"}
    meant |= {"no-fla": "nofla", "no_sub": "nosub", "nofal": "nofla", "ollvm-bcf": "bcf"}
    meant |= {"subs": "sub", "+sub": "sub", "fla=2": "fla", "bogus": "bcf", "bc": "bcf"}
    meant |= {"string": "strings", "const": "constants", "nocall": "nocalls", "icall": "calls"}
    text = "".join(annotated(each, f"f{index}") for index, each in enumerate([*meant, "sub,fla"]))
    work.write("a.c", source() + text)
    errors = work.neverc_error(plugin, "-c", "a.c")
    assert dict(re.findall(r"error: '(.*?)' on .* did you mean '(\w+)'", errors)) == meant
    assert 'write annotate("sub"), annotate("fla")' in errors


def test_other_tools_annotations_pass(work, plugin):
    words = ["hot", "pub", "flag", "sum", "subsystem", "no", "", "trace(fla, 2)", "日本", "flat"]
    work.write("a.c", source() + "".join(annotated(w, f"f{i}") for i, w in enumerate(words)))
    assert work.neverc(plugin, "-c", "a.c", "--ollvm-ignore-annotation=flat").stderr == ""


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('A("fla") __attribute__((naked)) void f(void) { __asm__("ret"); }', "'f': it is naked"),
        ('A("fla") int f(int x) { return x ? 3 : 5; }', "'f': nothing in it was eligible"),
        (f'A("fla") A("nofla") {SECRET}', "'secret': its annotations say so"),
        ('A("fla") int table[] = {1, 2};', "cannot apply 'fla' to 'table'"),
        ('int f(void) { A("sub") int key = 5; return key; }', "does nothing on a local variable"),
        (
            f'A("fla") __attribute__((always_inline)) static {SECRET}'
            "int f(void) { return secret(99); }",
            "its copy in 'f' would not get its protection",
        ),
        ('A("constants") static const int k = 99; int f(void) { return k; }', "value is copied"),
        ('A("strings") const char *const k = "a"; int f(void) { return *k; }', "value is copied"),
        ('typedef A("fla") int F(int);', "does nothing on a type"),
    ],
    ids=[
        *("naked", "straight", "contradiction", "variable", "local", "always_inline"),
        *("number", "pointer", "type"),
    ],
)
def test_protection_that_cannot_be_applied_is_an_error(work, plugin, text, message):
    work.write("a.c", f"#define A(x) __attribute__((annotate(x)))\n{source()}{text}")
    assert message in work.neverc_error(plugin, "-O2", "-c", "a.c")
    assert "a.o" not in work.files()


@pytest.mark.parametrize("lto", ["-flto", "-flto=thin"])
def test_a_link_does_not_ask_again_for_what_the_compile_has_done(work, plugin, lto):
    text = """
        __attribute__((annotate("strings"))) static const char key[] = "top secret";
        int puts(const char *);
        int main(void) { puts(key); }
    """
    assert work.compile_and_run(text, plugin, "-O2", lto) == "top secret\n"
    assert b"top secret" not in work.read_bytes("a.out")


def test_chance_and_globs_do_not_silently_overrule_an_annotation(work, plugin):
    work.write("a.c", source() + annotated("bcf"))
    report = work.neverc(plugin, "-c", "a.c", "--ollvm-probability=1", "--ollvm-report").stderr
    assert "protected 'f': bcf" in report
    warning = work.neverc(plugin, "-c", "a.c", "--ollvm-exclude=f").stderr
    assert "warning: 'f' asks for 'bcf', but it matches --ollvm-exclude" in warning


@pytest.mark.parametrize(
    ("secret", "caller", "options"),
    [
        ("", "", ["--ollvm-sub", "--ollvm-exclude=open"]),
        ("", 'annotate("nosub")', ["--ollvm-sub"]),
        ('annotate("sub")', "flatten", []),
    ],
)
def test_inlining_takes_no_protection_away(work, plugin, secret, caller, options):
    text = f"{source()} __attribute__(({secret})) static {SECRET}"
    text += f"__attribute__(({caller})) int open(int x) {{ return secret(x); }}"
    assert "1234" in bodies(work, text, "-O2")["open"]
    assert "1234" not in bodies(work, text, "-O2", plugin, *options)["open"]


def test_the_optimisers_copy_of_a_function_is_protected(work, plugin):
    text = """
        static __attribute__((annotate("sub"))) int f(int (*g)(int), int x) { return g(x) + 9; }
        static int step(int x) { return x * 3; }
        int open(int x) { return f(step, x); }
    """
    options = "-O3", "-mllvm", "-force-specialization", "--ollvm-report"
    report = work.neverc(plugin, *options, "-c", work.write("a.c", text)).stderr
    assert "protected 'f.specialized.1': sub" in report


@pytest.mark.parametrize(
    ("glob", "expected"),
    [
        ("lic_*", ["lic_check(int)", "lic_check(long)"]),
        ("lic_check(long)", ["lic_check(long)"]),
        ("app::Key::*", ["app::Key::valid(int) const"]),
        ("app::Key::valid(int)*", ["app::Key::valid(int) const"]),
        ("twice<int>", ["int twice<int>(int)"]),
    ],
)
def test_globs_match_demangled_names(work, plugin, glob, expected):
    text = """
        int lic_check(int x) { return x + 1; }
        int lic_check(long x) { return x + 1; }
        namespace app { struct Key { int valid(int) const; }; }
        int app::Key::valid(int x) const { return x + 1; }
        template <class T> T twice(T x) { return x + x; }
        template int twice(int);
        template long twice(long);
    """
    work.write("a.cpp", text)
    options = "--ollvm-sub", f"--ollvm-include={glob}", "--ollvm-report"
    report = work.neverc(plugin, "-c", "a.cpp", *options).stderr
    assert re.findall("protected '(.*?)'", report) == expected
    assert "matches nothing" not in report


@pytest.mark.parametrize("mode", [["-c"], ["-shared"], ["-shared", "-flto=thin"]], ids=" ".join)
def test_a_glob_that_matches_in_no_file_is_reported(work, plugin, mode):
    files = [work.write(f"{name}.c", source(name)) for name in ("one", "two")]
    globs = "--ollvm-include=one", "--ollvm-include=tow", "--ollvm-exclude=consume"
    printed = work.neverc(plugin, "-Werror", "-fPIC", *mode, *files, "--ollvm-sub", *globs).stderr
    assert re.findall("remark: (.*) matches nothing", printed) == [
        "--ollvm-include 'tow'",
        "--ollvm-exclude 'consume'",
    ]


def test_an_incremental_build_says_the_same_of_globs(work, plugin):
    work.write("a.c", source("f"))
    command = plugin, "--ollvm-sub", "--incremental=store", "--incremental-report", "-c", "a.c"
    for _ in range(2):
        assert "'g' matches nothing in 'a.c'" in work.neverc(*command, "--ollvm-include=g").stderr
        printed = work.neverc(*command, "--ollvm-include=f").stderr
    assert printed == "neverc: remark: a.c: reused\n"


def helper(work, phase, sharing="shared"):
    work.write("a.c", source("f"))
    text = "__attribute__((used)) void decode(char *p, int n) { while (n--) p[n] ^= n; }"
    link = f"lambda frame, module: module.link_c({text!r}, {sharing!r})"
    return work.plugin(f"ctx.module_pass(phases.{phase}, fn={link})")


@pytest.mark.parametrize("sharing", ["shared", "private"])
@pytest.mark.parametrize("phase", ["IR_PASS_PRE_OPT", "IR_PASS_POST_OPT"])
def test_other_plugins_helpers_are_protected(work, plugin, phase, sharing):
    options = helper(work, phase, sharing), plugin, "--ollvm-fla", "--ollvm-report"
    assert re.search(r"protected 'decode.*': fla [1-9]", work.neverc("-c", "a.c", *options).stderr)


@pytest.mark.parametrize("phase", ["IR_PASS_POST_OPT", "IR_PASS_PRE_CODEGEN"])
def test_a_helper_that_comes_too_late_is_reported(work, plugin, phase):
    options = plugin, "--ollvm-fla", "--ollvm-report", helper(work, phase)
    printed = work.neverc("-c", "a.c", *options).stderr
    assert printed.count("warning: 'decode' is not protected") == 1


@pytest.mark.parametrize("flags", ["-O2", "-O2 -flto", "-O2 -ffreestanding"])
def test_the_optimiser_leaves_no_copy_of_annotated_data(work, plugin, flags):
    text = r"""
        #include <stdio.h>
        #define A(x) __attribute__((annotate(x)))
        A("strings") static const char line[] = "secret-line\n";
        A("strings") static const char *const table[] = {"secret-a", "secret-b"};
        A("constants") static const unsigned keys[] = {0x64636261, 2};
        A("constants") static unsigned key(void) { return 0x68676665; }
        int main(int n, char **v) {
          char copy[9] = "";
          printf(line);
          __builtin_memcpy(copy, line, 8);
          printf("%s %s %x %x", copy, table[n], keys[n - 1], key());
          return 0;
        }
    """
    printed = work.compile_and_run(text, plugin, "-w", *flags.split())
    assert printed == "secret-line\nsecret-l secret-b 64636261 68676665"
    assert not re.search(b"secret|abcd|efgh", work.read_bytes("a.out"))


def test_an_annotated_inline_definition_is_not_copied_into_plain_code(work, plugin):
    text = f'{source()} __attribute__((annotate("sub"))) inline {SECRET}'
    text += "int open(int x) { return secret(x); }"
    assert "1234" in bodies(work, text, "-O2")["open"]
    assert "1234" not in bodies(work, text, "-O2", plugin)["open"]
