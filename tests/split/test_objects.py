"""A unit that is compiled in parts becomes one ordinary object."""

import re

import pytest

from tests.split.support import FEATURES, ONE_THREAD, SMALL_PARTS, count_parts, symbols


def compile_in_parts(work, *flags, source=FEATURES):
    work.neverc(SMALL_PARTS, "-O2", "-g", *flags, "-c", source, "-o", "split.o")
    assert count_parts(work, "split.o") > 1


def debug(work, commands):
    return work.run("gdb", "-batch", *(f"-ex={each}" for each in commands), "a.out").stdout


@pytest.mark.parametrize(
    "flags",
    [
        "-O1",
        "-O3 -fPIC -fcommon",
        "-Oz -ffunction-sections -fdata-sections -fno-unique-section-names -gdwarf-4",
        "-fcf-protection -mretpoline -fpatchable-function-entry=2 -fstack-protector-all",
        "--target=aarch64-linux-gnu -mbranch-protection=standard",
    ],
)
def test_the_program_and_its_symbols_are_right(work, expected, flags):
    compile_in_parts(work, *flags.split())
    work.run("llvm-dwarfdump-22", "--verify", "split.o")
    work.neverc(*flags.split(), "split.o", "-Wl,--gc-sections,-z,nostart-stop-gc,--icf=safe")
    assert work.execute() == expected

    work.clang("-O2", *flags.split(), "-c", FEATURES, "-o", "whole.o")
    split, whole = symbols(work, "split.o"), symbols(work, "whole.o")
    assert [each for each in split if each[1].isupper()] == [
        each for each in whole if each[1].isupper()
    ]
    assert {("shared_static", "t"), ("name_in_assembly", "t"), ("kept", "t")} <= set(split)
    assert len(split) == len(set(split))


@pytest.mark.parametrize(
    ("emulator", "triple", "flag"),
    [
        ("qemu-i386", "i686-linux-gnu", "-fPIC"),
        ("qemu-arm", "arm-linux-gnueabihf", "-funwind-tables"),
        ("qemu-riscv64", "riscv64-linux-gnu", "-mrelax"),
    ],
)
def test_implicit_addends_and_relaxation(work, expected, emulator, triple, flag):
    compile_in_parts(work, f"--target={triple}", flag)
    work.neverc(f"--target={triple}", "split.o", "-static")
    work.run("llvm-dwarfdump-22", "--verify", "a.out")
    assert work.run(emulator, "a.out").stdout == expected


@pytest.mark.parametrize("linker", ["bfd", "gold"])
def test_other_linkers_take_it(work, expected, linker):
    compile_in_parts(work, "-mretpoline")
    assert work.run("cc", f"-fuse-ld={linker}", "split.o").stderr == ""
    assert work.execute() == expected


@pytest.mark.parametrize("joined", [[], ["-fsanitize=null"]])
def test_statics_of_two_units_stay_apart(work, joined):
    text = """
        static int count;
        __attribute__((noinline)) static int step(int by) { return count += by; }
        int NAME_once(void) { return step(1) + (count >> 8); }
        int NAME_twice(void) { return step(1), step(1); }
    """
    work.write("a.c", text.replace("NAME", "a"))
    work.write("b.c", text.replace("NAME", "b"))
    main = """
        int a_once(void), a_twice(void), b_once(void), printf(const char *, ...);
        int main(void) { a_twice(); int a = a_once(); printf("%d %d", a, b_once()); }
    """
    assert work.compile_and_run(main, SMALL_PARTS, "-O2", "-g", *joined, "a.c", "b.c") == "3 1"
    commands = ["b a_once", "b b_once", "run", "p count", "c", "p count"]
    assert re.findall(r"\$\d = (\d+)", debug(work, commands)) == ["2", "0"]


def test_the_bytes_do_not_depend_on_the_threads(work):
    compile_in_parts(work)
    work.neverc(SMALL_PARTS, "-O2", "-g", "-c", FEATURES, "-o", "alone.o", env=ONE_THREAD)
    assert work.read_bytes("alone.o") == work.read_bytes("split.o")


def test_a_debugger_follows_calls_and_statics_across_parts(work):
    compile_in_parts(work)
    work.neverc("split.o")
    commands = ["break interpret", "run", "bt", "p total", "p per_thread", "p seed"]
    printed = debug(work, commands)
    assert re.search(r'#0 +interpret \(code=.*"120"\) at .*features.c:\d+', printed)
    assert re.search(r"#1 .* in main \(\) at .*features.c", printed)
    assert re.findall(r"\$\d = (\d+)", printed) == ["2", "7", "3"]


@pytest.mark.parametrize(
    ("sanitizer", "report"),
    [("address", "global-buffer-overflow .* in poke"), ("undefined", "index 4 out of bounds")],
)
def test_sanitizers_see_the_whole_unit(work, sanitizer, report):
    source = """
        static int table[4];
        __attribute__((noinline)) void poke(int at) { table[at] = at; }
        __attribute__((noinline)) int peek(int at) { return table[at]; }
        int main(int count, char **words) { poke(count + 3); return peek(count); }
    """
    flags = [f"-fsanitize={sanitizer}", "-fno-sanitize-recover"]
    compile_in_parts(work, *flags, source=work.write("main.c", source))
    work.neverc(*flags, "split.o")
    assert re.search(report, work.run("./a.out", status=1).stderr)


@pytest.mark.parametrize("kind", ["-fprofile-generate", "-fprofile-instr-generate"])
def test_profiles_are_clangs_and_can_be_used(work, expected, kind):
    def profile(name):
        work.execute(env={"LLVM_PROFILE_FILE": "raw"})
        work.run("llvm-profdata-22", "merge", "raw", "-o", name)
        return work.run("llvm-profdata-22", "show", "--all-functions", "--counts", name).stdout

    work.clang("-O2", kind, FEATURES)
    compile_in_parts(work, kind)
    clangs = profile("whole.profdata")
    work.neverc(kind, "split.o")
    assert profile("split.profdata") == clangs
    compile_in_parts(work, "-fprofile-use=split.profdata", "-Werror")
    work.neverc("split.o")
    assert work.execute() == expected


def test_coverage_is_clangs(work):
    def report():
        work.execute()
        printed = work.run("llvm-cov-22", "gcov", "-t", "split.o").stdout
        (work / "split.gcda").unlink()
        return printed

    work.clang("-O2", "--coverage", "-c", FEATURES, "-o", "split.o")
    work.neverc("--coverage", "split.o")
    clangs = report()
    compile_in_parts(work, "--coverage")
    work.neverc("--coverage", "split.o")
    assert report() == clangs


def test_comdats_and_exceptions(work):
    shared = """
        #include <cstdio>
        template <int N> __attribute__((noinline)) int checked(int x) {
          static int calls;
          if (x < 0) throw ++calls + N;
          return x + ++calls;
        }
        inline int started = std::puts("once");
    """
    work.write("a.cpp", shared + "int other(int x) { return checked<1>(x) + checked<2>(x); }")
    main = """
        int other(int);
        int again(int x) { try { return checked<2>(x); } catch (int) { return 0; } }
        int main() { try { again(1); other(checked<1>(1) - 9); } catch (int n) { return n; } }
    """
    work.write("b.cpp", shared + main)
    compile_in_parts(work, source="b.cpp")
    work.neverc(SMALL_PARTS, "-O2", "a.cpp", "split.o", "-lstdc++")
    assert work.run("./a.out", status=3).stdout == "once\n"


def test_assembly_may_name_a_static_of_another_part(work):
    source = r"""
        __attribute__((used)) static int hidden = 41;
        __attribute__((noinline)) int get(void) {
          int value;
          __asm__("1: movl hidden(%%rip), %0; .p2align 2" : "=r"(value));
          return value;
        }
        int main(void) { hidden++; return get(); }
    """
    compile_in_parts(work, source=work.write("main.c", source))
    work.neverc("split.o")
    work.run("./a.out", status=42)


def test_a_large_file_is_split(work):
    body = "*port = 1;" * 40
    work.write(
        "large.c", "".join(f"void f{n}(volatile int *port) {{{body}}}\n" for n in range(220))
    )
    work.neverc("--split-compile", "-O1", "-g", "-c", "large.c")
    assert 1 < count_parts(work, "large.o") < 20
    assert len(symbols(work, "large.o")) == 220


@pytest.mark.parametrize("flags", ["-fPIC", "-fno-pic -no-pie", "-fsanitize=null"])
def test_assembly_at_file_scope(work, flags):
    source = r"""
        #include <stdio.h>
        #include <string.h>
        #define APART __attribute__((noinline))
        __asm__(".symver memcpy, memcpy@GLIBC_2.2.5");
        __asm__(".text; .globl outer; .type outer, @function; outer: jmp inner\n"
                "inner: lea 1(%rdi), %edi; jmp triple\n"
                ".pushsection .rodata; .globl text; text: .incbin \"text\"; .byte 0; .popsection");
        int outer(int), inner(int);
        __attribute__((visibility("hidden"))) extern const char text[];
        __attribute__((used)) static int triple(int x) { return 3 * x; }
        APART int both(int x) { return outer(x) + inner(x + 1) + outer(x + 2); }
        APART char *copy(char *to, int size) { return memcpy(to, text, size); }
        int main(int count, char **) {
          char buffer[9];
          printf("%d %s", both(count), copy(buffer, 3 + count));
        }
    """
    work.write("text", "abc")
    flags = ["-std=gnu23", "-Qunused-arguments", *flags.split()]
    compile_in_parts(work, *flags, source=work.write("in.c", source))
    work.clang("-O2", *flags, "-c", "in.c", "-o", "whole.o")

    def bindings(name):
        rows = [line.split() for line in work.run("readelf", "-sW", name).stdout.splitlines()]
        return sorted(row[3:6] + row[7:] for row in rows if {"GLOBAL", "inner"} & set(row))

    assert bindings("split.o") == bindings("whole.o")
    work.neverc(*flags, "split.o")
    assert work.execute() == "27 abc"


def test_the_parts_share_their_names(work):
    compile_in_parts(work)
    names = work.run("llvm-dwarfdump-22", "--debug-str", "split.o").stdout
    assert names.count('"total"') == names.count('"int"') == 1


def lines_of(work, program):
    """Where some functions declare things, and where the line table has statements."""
    arguments = (f"--name={name}" for name in ("interpret", "sum", "shared_static"))
    entries = work.run("llvm-dwarfdump-22", "--show-children", *arguments, program).stdout
    table = work.run("llvm-dwarfdump-22", "--debug-line", program).stdout
    return (
        set(re.findall(r"(decl_line|call_line)\s+\((\d+)\)", entries)),
        set(re.findall(r"(?m)^0x\w+ +(\d+) +(\d+) .*is_stmt", table)),
    )


@pytest.mark.parametrize(
    ("first_line", "flags"),
    [
        (1, "-gdwarf-5"),
        (65480, "-gdwarf-3"),
        (4000000, "-gdwarf64"),
        (200, "--target=riscv64-linux-gnu"),
        (200, "--target=i686-linux-gnu -gdwarf-4"),
    ],
)
def test_line_numbers_are_clangs(work, first_line, flags):
    source = work.write("in.c", f"#line {first_line}\n{FEATURES.read_text()}")
    compile_in_parts(work, "-fno-inline", *flags.split(), source=source)
    work.neverc("-Qunused-arguments", *flags.split(), "split.o", "-o", "split")
    work.neverc("-O2", "-g", "-fno-inline", *flags.split(), source, "-o", "whole")
    (declared, statements), whole = lines_of(work, "split"), lines_of(work, "whole")
    assert declared == whole[0] != set()
    # The code is not quite the same.
    assert len(statements ^ whole[1]) < len(statements) / 5
