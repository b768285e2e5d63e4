"""A unit is reused exactly when that gives what Clang gives."""

import shutil

import pytest

from tests.incremental.support import HEADER, KEPT, OPTIONS, REUSED, SOURCE, rebuild, write_project
from tests.support import NEVERC

ASSEMBLY = 'int opaque(int x) { __asm__("" : "+r"(x)); return x; }\n'


@pytest.fixture(autouse=True)
def project(work):
    # An edit of the first header moves the offsets of the second.
    work.write("opaque.h", ASSEMBLY)
    write_project(work, '#include "opaque.h"\n')


@pytest.mark.parametrize(
    "flags", ["-MD", "-g", "-S", "-fsanitize=address", "--target=aarch64-linux-gnu -g"]
)
def test_an_edit_that_leaves_the_ir_alone(work, flags):
    flags = (*flags.split(), "-w")
    assert rebuild(work, *flags) == KEPT
    work.write("header.h", HEADER + "int unused(void);\n")
    assert rebuild(work, *flags, "-DUNUSED") == REUSED
    work.write("header.h", HEADER.replace("BIAS 1", "BIAS 2"))
    assert rebuild(work, *flags) == KEPT


@pytest.mark.parametrize(
    "flags", ["-g -gz", "-g -S", "-g -gsplit-dwarf", "-flto", "-flto -ffat-lto-objects"]
)
def test_products_that_show_such_an_edit(work, flags):
    assert rebuild(work, *flags.split(), "-w") == KEPT
    assert rebuild(work, *flags.split(), "-w") == REUSED
    work.write("header.h", HEADER + "int unused(void);\n")
    assert rebuild(work, *flags.split(), "-w") == KEPT


def test_checksums_of_files_that_are_equal_and_then_differ(work):
    body = "static int NAME(int x) { return x + 1; }\n"
    work.write("one.h", body)
    work.write("two.h", body)
    uses = '#define NAME f\n#include "one.h"\n#undef NAME\n#define NAME g\n#include "two.h"\n'
    write_project(work, uses + "int both(int x) { return f(x) * g(x); }")
    rebuild(work, "-g")
    work.write("two.h", body + "// Another text.\n")
    rebuild(work, "-g")
    work.write("one.h", body + "// A third.\n")
    assert rebuild(work, "-g") == REUSED


def test_the_checksum_for_a_type_that_has_no_place(work):
    write_project(work, "__builtin_va_list arguments;")
    assert [rebuild(work, "-g") for _ in range(2)] == [KEPT, REUSED]


def test_the_front_end_is_live(work):
    assert rebuild(work, "-MD") == KEPT
    work.write("more.h", "#warning from a new header\n")
    work.write("header.h", HEADER + '#include "more.h"\n')
    assert rebuild(work, "-MD") == REUSED


def test_options_that_the_ir_does_not_show(work):
    for flags in ([], ["-ffunction-sections"], ["-mllvm", "-inline-threshold=-500"], ["-O3"]):
        assert rebuild(work, *flags) == KEPT


def test_another_build_of_the_compiler(work):
    assert rebuild(work) == KEPT
    notes = work.run("llvm-readelf-22", "--notes", NEVERC).stdout
    build_id = bytes.fromhex(notes.partition("Build ID: ")[2].split()[0])
    other = shutil.copy(NEVERC, work / "neverc")
    resources = work.neverc("-print-resource-dir").stdout.strip()
    command = (other, *OPTIONS, "-resource-dir", resources, "-c", "main.c")
    work.run(*command)
    assert REUSED in work.run(*command).stderr
    with other.open("r+b") as file:
        file.seek(file.read(1 << 16).index(build_id))
        file.write(bytes(len(build_id)))
    assert KEPT in work.run(*command).stderr
    other.unlink()


@pytest.mark.parametrize("flag", ["-fstack-usage", "--coverage"])
def test_side_outputs_are_restored(work, flag):
    assert [rebuild(work, flag) for _ in range(2)] == [KEPT, REUSED]
    assert len(list((work / "out").iterdir())) == 2


@pytest.mark.parametrize(
    ("flags", "code", "reason"),
    [
        ("-Rpass=inline", "", "has a diagnostic"),
        (
            "-Wframe-larger-than=8",
            "void g(char *); void f(void) { char a[99]; g(a); }",
            "diagnostic",
        ),
        ("", 'void f(void) { __asm__(".warning \\"look\\""); }', "has a diagnostic"),
        ("", 'void f(void) { __asm__("nonsense"); }', "has a diagnostic"),
        ("", '__asm__(".print \\"hello\\"");', "prints or writes"),
        ("-mllvm -print-after=inline", "", "prints or writes"),
        ("-fsave-optimization-record", "", "-opt-record-file"),
    ],
)
def test_what_later_stages_say_is_said_each_time(work, flags, code, reason):
    write_project(work, code)
    rebuild(work, *flags.split())
    assert reason in rebuild(work, *flags.split())


def test_a_warning_that_a_pragma_had_turned_off(work):
    code = '[[gnu::warning("avoid it")]] void bad(void);\nvoid f(void) { bad(); }\n'
    work.write("main.c", '#pragma clang diagnostic ignored "-Wattribute-warning"\n' + code)
    rebuild(work)
    work.write("main.c", code)
    assert "has a diagnostic" in rebuild(work)


@pytest.mark.parametrize("directive", [".incbin", ".include"])
def test_files_that_assembly_includes(work, directive):
    write_project(work, f'__asm__("{directive} \\"data\\"");')
    # The last one hides the other.
    for path, value in (("lib/data", 1), ("lib/data", 2), ("data", 3)):
        work.write(path, f".byte {value}\n")
        assert [rebuild(work, "-Ilib") for _ in range(2)] == [KEPT, REUSED]


def test_assembly_that_includes_a_device(work):
    write_project(work, '__asm__(".incbin \\"/dev/null\\"");')
    assert "includes a pipe or a device" in rebuild(work)


def test_files_that_options_name(work):
    flags = ("-fsanitize-coverage=trace-pc", "-fsanitize-coverage-ignorelist=list")
    for name, expected in (("sum", KEPT), ("opaque", KEPT), ("sum", REUSED)):
        work.write("list", f"fun:{name}\n")
        assert rebuild(work, *flags) == expected


def test_a_profile(work):
    for count, expected in ((0, KEPT), (9000, KEPT), (0, REUSED)):
        work.write("samples", f"sum:{count}:{count}\n 1: {count}\n 3: {count}\n")
        assert rebuild(work, "-fprofile-sample-use=samples", "-w") == expected


def test_a_list_that_is_no_regular_file(work):
    assert "not a regular file" in rebuild(
        work, "-fsanitize=address", "-fsanitize-ignorelist=/dev/null"
    )


def test_a_program_of_several_files(work):
    work.write("main.c", SOURCE)
    work.write(
        "run.c",
        '#include "header.h"\nint sum(struct range *), printf(const char *, ...);\n'
        'int main(void) { printf("%d", sum(&(struct range){1, 4})); }',
    )
    for expected in (KEPT, REUSED):
        report = work.neverc(*OPTIONS, "-O2", "-g", "main.c", "run.c").stderr
        assert report == f"neverc: remark: main.c: {expected}\nneverc: remark: run.c: {expected}\n"
        assert work.execute() == "17"
