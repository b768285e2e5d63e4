"""Programs go through every kind of job and then run."""

import json
import re
import shlex

import pytest

from tests.support import AARCH64, NEVERC

HELLO = '#include <stdio.h>\nint main(void) { puts("hello"); }\n'


@pytest.fixture
def hello(work):
    return work.write("hello.c", HELLO).name


def test_compiles_and_links(work, target):
    assert work.compile_and_run(HELLO, target) == "hello\n"
    assert work.files() == {"main.c", "a.out"}


@pytest.mark.parametrize("lto", ["-fno-lto", "-flto", "-flto=thin"])
def test_mixed_inputs_without_any_other_program(work, target, lto):
    work.write("one.c", "int one(void) { return 1; }")
    work.write("two.s", ".data\n.globl two\ntwo: .long 2\n")
    work.write("three.S", "#define N 3\n.data\n.globl three\nthree: .long N\n")
    work.write(
        "main.c",
        """
        #include <stdio.h>
        extern int one(void), two, three;
        int main(void) { printf("%d%d%d", one(), two, three); }
        """,
    )
    (work / "scratch").mkdir()
    environment = {"PATH": "/nonexistent", "TMPDIR": work / "scratch"}
    work.neverc(target, "-O2", lto, "main.c", "one.c", "two.s", "three.S", env=environment)
    assert work.execute() == "123"
    assert not list((work / "scratch").iterdir())


def test_standard_input_and_output(work):
    assembly = work.neverc("-xc", "-S", "-", "-o", "-", input=HELLO).stdout
    work.neverc("-xassembler", "-", input=assembly)
    assert work.execute() == "hello\n"
    assert work.neverc("-E", "-P", "-DX=4", "-", input="X").stdout.strip() == "4"


@pytest.mark.parametrize("debug", ["-g0", "-gmodules"])
def test_precompiled_header(work, debug):
    work.write("answer.h", "static inline int answer(void) { return 42; }\n")
    work.neverc(debug, "answer.h", "-o", "answer.pch")
    source = "int main(void) { return answer() != 42; }"
    assert work.compile_and_run(source, debug, "-include-pch", "answer.pch") == ""


@pytest.mark.parametrize(
    ("sanitizer", "complaint"),
    [("address", "global-buffer-overflow"), ("undefined", "index 4 out of bounds")],
)
def test_sanitizers(work, sanitizer, complaint):
    work.write("bad.c", "int a[4]; int main(int n, char **v) { return a[n + 3]; }")
    work.neverc(f"-fsanitize={sanitizer}", "-fno-sanitize-recover=all", "bad.c")
    options = {"ASAN_OPTIONS": "symbolize=0"}
    assert complaint in work.run("./a.out", status=1, env=options).stderr


@pytest.mark.parametrize(
    ("choice", "by_lld"),
    [("-O0", True), ("-fuse-ld=lld", True), ("-fuse-ld=bfd", False), ("--ld-path=ld.bfd", False)],
)
def test_choice_of_linker(work, choice, by_lld):
    assert work.compile_and_run(HELLO, choice) == "hello\n"
    assert (b"Linker: " in work.read_bytes("a.out")) == by_lld


def test_link_time_optimisation_in_an_outside_linker(work):
    assert work.compile_and_run(HELLO, "-O2", "-flto", "-fuse-ld=bfd") == "hello\n"


def test_a_version_script_may_name_absent_symbols(work):
    work.write("lib.c", "int present(void) { return 1; }")
    work.write("lib.map", "V1 { global: present; absent; local: *; };")
    link = ("-shared", "lib.c", "-Wl,--version-script=lib.map")
    work.neverc(*link)
    assert "present@@V1" in work.run("nm", "-D", "a.out").stdout
    assert "'absent'" in work.neverc_error(*link, "-Wl,--no-undefined-version")


def test_outside_assembler(work):
    assert work.compile_and_run(HELLO, "-fno-integrated-as") == "hello\n"


def test_outside_linker_with_a_command_line_too_long_for_the_system(work, hello):
    work.write("options", f"-L/{'x' * 200_000}\n")
    work.neverc("-fuse-ld=bfd", "@options", hello)
    assert work.execute() == "hello\n"


@pytest.mark.parametrize("linker", ["lld", "bfd"])
def test_failed_link(work, linker):
    work.write("main.c", "int missing(void); int main(void) { return missing(); }")
    errors = work.neverc_error(f"-fuse-ld={linker}", "main.c")
    assert "missing" in errors
    assert "neverc: error: linker command failed with exit code 1" in errors


def test_printed_commands_can_be_run(work, hello):
    listing = work.neverc("-###", "-save-temps", hello).stderr
    assert work.files() == {hello}
    commands = [shlex.split(line) for line in listing.splitlines() if line.startswith(' "')]
    assert {"-cc1", "-cc1as"} < {command[1] for command in commands}
    for command in commands:
        work.run(*command)
    assert work.execute() == "hello\n"


def test_verbose_shows_the_commands_and_search_paths(work, hello):
    log = work.neverc("-v", hello).stderr
    assert f' "{NEVERC}" -cc1 ' in log
    assert "#include <...> search starts here:" in log
    assert re.search(r'^ ".*/ld\.lld" .* -lc ', log, re.MULTILINE)


def test_version_is_clangs_and_then_ours(work):
    lines = work.neverc("--version").stdout.splitlines()
    assert lines[:3] == work.clang("--version").stdout.splitlines()[:3]
    assert re.fullmatch(r"neverc \d+\.\d+\.\d+", lines[-1])
    assert "LLD" in work.neverc("-Wl,--version").stdout


@pytest.mark.parametrize(
    "question",
    [
        "--autocomplete=-fsanitize-rec",
        "-dumpmachine",
        "-dumpversion",
        "-print-libgcc-file-name",
        "-print-supported-cpus",
        "-print-supported-extensions",
        "-print-enabled-extensions",
    ],
)
def test_questions_get_clangs_answers(work, question):
    arguments = (f"--target={AARCH64}", question)
    ours, clangs = work.neverc(*arguments), work.clang(*arguments)
    assert ours.stdout == clangs.stdout
    assert ours.stderr.splitlines()[4:] == clangs.stderr.splitlines()[4:]


def test_a_link_named_for_a_target_is_a_cross_compiler(work):
    (work / f"{AARCH64}-neverc").symlink_to(NEVERC)
    assert work.run(f"./{AARCH64}-neverc", "-dumpmachine").stdout.startswith("aarch64")


def test_compilation_database_entry(work, hello):
    work.neverc("-c", hello, "-MJ", "entry")
    assert json.loads(work.read("entry").rstrip(",\n"))["file"] == hello


def test_time_reports(work, hello):
    assert "Total Execution Time" in work.neverc("-c", "-ftime-report", hello).stderr
    work.neverc("-c", "-ftime-trace", "-ftime-trace-granularity=0", hello)
    events = json.loads(work.read("hello.json"))["traceEvents"]
    assert {"ExecuteCompiler", "Frontend", "Backend"} <= {event["name"] for event in events}


def test_nesting_too_deep_for_an_ordinary_stack(work):
    terms = " + ".join(["n"] * 40_000)
    work.write("a.c", f"int f(int n) {{ return {terms}; }}")
    work.write("b.c", work.read("a.c"))
    work.neverc("-S", "-emit-llvm", "a.c", "b.c")
    assert work.read("a.ll").count("add nsw") == work.read("b.ll").count("add nsw") == 39_999


def test_cmake_recognises_clang(work, hello):
    work.write(
        "CMakeLists.txt",
        """
        cmake_minimum_required(VERSION 3.25)
        project(hello C)
        message(STATUS "libraries: ${CMAKE_C_IMPLICIT_LINK_LIBRARIES}")
        add_executable(hello hello.c)
        """,
    )
    log = work.run("cmake", "-GNinja", "-Bout", f"-DCMAKE_C_COMPILER={NEVERC}").stdout
    assert "identification is Clang 22" in log
    assert re.search(r"libraries: .*;c;", log)
    work.run("ninja", "-Cout")
    assert work.execute("out/hello") == "hello\n"
