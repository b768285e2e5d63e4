"""What cannot be split rightly is compiled whole."""

import pytest

from tests.split.support import FEATURES, SMALL_PARTS

TWO_FUNCTIONS = "int first(int x) { return x + 1; }\nint second(int x) { return x * 2; }\n"


def assert_same_as_clang(work, option, *arguments):
    work.clang("-O2", "-c", *arguments, "-o", "out")
    clangs = work.read_bytes("out")
    work.neverc(option, "-O2", "-c", *arguments, "-o", "out")
    assert work.read_bytes("out") == clangs


def test_a_small_unit(work):
    assert_same_as_clang(work, "--split-compile", FEATURES)


@pytest.mark.parametrize(
    "flags",
    [
        "-O0",
        "-S",
        "-flto",
        "-flto -ffat-lto-objects",
        "-g -gsplit-dwarf",
        "-g -gz",
        "-g -fdebug-macro",
        "-fstack-usage",
        "-fsave-optimization-record",
        "-Rpass",
        "-femulated-tls",
        "-Wa,--crel,--allow-experimental-crel",
        "-mllvm -inline-threshold=5",
        "-fPIC -fno-semantic-interposition",
        "--target=wasm32",
        "--target=aarch64_be-linux-gnu",
    ],
)
def test_options(work, flags):
    assert_same_as_clang(work, SMALL_PARTS, work.write("in.c", TWO_FUNCTIONS), *flags.split())


@pytest.mark.parametrize(
    "text",
    [
        '__asm__(".symver first, first@V1");',
        '__asm__(".hidden second");',
        '__asm__(".set third, second");',
        '__asm__(".macro m\\nnop\\n.endm"); void g(void) { __asm__("m"); }',
        '__asm__(".Lhere: ret"); void g(void) { __asm__("call .Lhere"); }',
        'void f(void) { __asm__("nop; here: nop"); } void g(void) { __asm__("jmp here"); }',
        'void f(void) { __asm__(".macro m\\nnop\\n.endm"); } void g(void) { __asm__("m"); }',
        'void f(void) { __asm__("n = 4"); } void g(void) { __asm__(".byte n"); }',
        'static void *pick(void) { return first; } int f(int) __attribute__((ifunc("pick")));',
        "static int puts; int *f(void) { return &puts; }",
    ],
)
def test_code_that_ties_the_unit_together(work, text):
    assert_same_as_clang(work, SMALL_PARTS, work.write("in.c", TWO_FUNCTIONS + text))


@pytest.mark.parametrize("ending", ["", 'void bad(void) { __asm__("nonsense"); }'])
def test_the_back_ends_diagnostics_are_clangs(work, ending):
    source = """
        void use(char *), old(void) __attribute__((warning("too old")));
        void zulu(void) { char buffer[999]; use(buffer); }
        void mike(void) { old(); }
        void alpha(void) { char buffer[888]; use(buffer); }
    """
    arguments = ["-O2", "-c", "-Wframe-larger-than=500", work.write("in.c", source + ending)]
    clangs = work.clang(*arguments, status=None)
    assert clangs.stderr.count("warning:") == 3
    assert work.neverc(SMALL_PARTS, *arguments, status=clangs.returncode).stderr == clangs.stderr
