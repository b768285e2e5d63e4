"""With no plugin, every product equals Clang's byte for byte."""

from pathlib import Path

import pytest

from tests.support import AARCH64, RESOURCE_DIR, X86_64

VARIED = Path(__file__).parent / "inputs/varied.c"

C_FLAGS = [
    "-c",
    "-c -O2",
    "-c -O3 -ffast-math -fPIC -ffunction-sections -fdata-sections",
    "-c -Os -fno-pic -fstack-protector-strong -fno-asynchronous-unwind-tables",
    "-c -g",
    "-c -O2 -g3 -gdwarf-4 -gz -ffile-prefix-map=/=/mapped/",
    "-c -O1 -g -gsplit-dwarf",
    "-c -O2 -flto",
    "-c -O2 -flto=thin -g",
    "-c -O2 -flto -ffat-lto-objects",
    "-c -O1 -fsanitize=address,undefined",
    "-c --coverage -fstack-usage",
    "-c -O2 -fprofile-instr-generate -fcoverage-mapping",
    "-c -O2 -fsave-optimization-record",
    "-c -O2 -mllvm -inline-threshold=0 -mllvm -polly",
    "-c -MD -MP -std=gnu11 -fcommon -fexceptions",
    "-c -g -save-temps",
    "-S -O2 -g",
    "-S -emit-llvm",
    "-E -dD -o varied.i",
    "-M -MF varied.d",
    "--analyze",
    "-c --serialize-diagnostics varied.dia",
]
TARGET_C_FLAGS = [
    (X86_64, "-c -O2 -march=x86-64-v4 -fcf-protection -mbranches-within-32B-boundaries"),
    (X86_64, "-S -masm=intel"),
    (AARCH64, "-c -O2 -march=armv9-a+sve2 -mbranch-protection=standard"),
]

ASSEMBLY = {
    X86_64: "movq value@GOTPCREL(%rip), %rax; jmp .Lend; addps %xmm0, %xmm1",
    AARCH64: "adrp x0, :got:value; b .Lend; ldr x1, =0x123456789",
}
ASSEMBLY_FLAGS = [
    "",
    "-g",
    "-g -gdwarf-4 -gz=zstd -fdebug-prefix-map=/=/mapped/",
    "-g -gdwarf64 -gsplit-dwarf -fno-pic",
    "-Wa,--noexecstack -Wa,-defsym,EXTRA=0x10",
    "-mrelax-all -Wa,-L -Wa,--crel,--allow-experimental-crel",
]
TARGET_ASSEMBLY_FLAGS = [
    (X86_64, "-Wa,-mrelax-relocations=no -Wa,-msse2avx -Wa,--gsframe,--allow-experimental-sframe"),
    (X86_64, "-mbranches-within-32B-boundaries"),
    (AARCH64, "-Wa,-mmapsyms=implicit -march=armv8.5-a -mmark-bti-property"),
]


def on_targets(common, specific):
    return [(triple, flags) for triple in (X86_64, AARCH64) for flags in common] + specific


def products(work, compile, *arguments):
    """Compiles, then takes away and returns all that it wrote and printed."""
    before = work.files()
    result = compile(*arguments)
    written = {name: work.read_bytes(name) for name in work.files() - before}
    for name in written:
        (work / name).unlink()
    return written, result.stderr.replace("neverc:", "clang-22:")


def assert_same(work, *arguments):
    expected = products(work, work.clang, f"-resource-dir={RESOURCE_DIR}", *arguments)
    assert expected[0]
    assert products(work, work.neverc, *arguments) == expected


@pytest.mark.parametrize(("triple", "flags"), on_targets(C_FLAGS, TARGET_C_FLAGS))
def test_c(work, triple, flags):
    assert_same(work, f"--target={triple}", "-Wall", "-Wconversion", *flags.split(), VARIED)


def test_files_that_differ_only_in_their_lines(work):
    """Places are remembered by their offsets, which are the same in all of these."""
    names = [f"{number}.c" for number in range(1, 7)]
    for number, name in enumerate(names, 1):
        gap = "\n" * number + " " * (8 - number)
        text = f'{gap}int f(void) {{ return __LINE__; }}\n#line {number}00 "y{number}"\n'
        work.write(name, text + "int g(int x) { int unused; return x + __LINE__; }\n")
    assert_same(work, "-Wall", "-c", "-g", *names)


@pytest.mark.parametrize(("triple", "flags"), on_targets(ASSEMBLY_FLAGS, TARGET_ASSEMBLY_FLAGS))
def test_assembly(work, triple, flags):
    text = f"""
        .include "data.inc"
        .text
        .globl entry
        entry: .cfi_startproc
          {ASSEMBLY[triple]}
          .rept 20; nop; .endr
        .Lend: ret
          .cfi_endproc
        .ifdef EXTRA; .long EXTRA; .endif
        .warning "take care"
        """
    work.write("include/data.inc", ".data\nvalue: .quad entry\n")
    work.write("plain.s", text)
    work.write("preprocessed.S", text + "#define TWICE(x) x, x\n.byte TWICE(7)\n")
    sources = ("plain.s", "preprocessed.S")
    assert_same(work, f"--target={triple}", "-c", "-Iinclude", *flags.split(), *sources)


@pytest.mark.parametrize("flags", ["", "-static -Wl,--gc-sections", "-O2 -flto", "-O2 -flto=thin"])
def test_programs(work, target, flags):
    assert_same(work, target, "-fuse-ld=lld", *flags.split(), VARIED)


def test_links_that_mention_the_name_of_their_output(work):
    work.write("versions", "V1 { global: sum; };\n")
    options = "-Wl,--version-script=versions,-Map=lib.map,--dependency-file=lib.d"
    work.neverc("-c", "-fPIC", VARIED)
    assert_same(work, "-fuse-ld=lld", "-shared", options, "varied.o", "-o", "lib.so")
