"""No failure leaves a partial, stale or temporary file."""

import os
import re
import resource
import signal

import pytest

from tests.support import NEVERC

GOOD = "int main(void) { return 0; }\n"
SIDE_OUTPUTS = ("-MD", "-g", "-gsplit-dwarf", "--coverage", "-fstack-usage")


def test_an_error_removes_the_outputs_of_an_earlier_success(work):
    work.write("a.c", GOOD)
    work.neverc("-c", "a.c", *SIDE_OUTPUTS)
    assert work.files() == {"a.c", "a.o", "a.d", "a.dwo", "a.gcno", "a.su"}
    work.write("a.c", "oops")
    work.neverc_error("-c", "a.c", *SIDE_OUTPUTS)
    assert work.files() == {"a.c"}


@pytest.mark.parametrize("source", ["oops", "int f(void); int main(void) { return f(); }"])
def test_an_error_removes_the_earlier_program(work, source):
    work.compile_and_run(GOOD)
    work.write("main.c", source)
    work.neverc_error("main.c", env={"TMPDIR": work.path})
    assert work.files() == {"main.c"}


def test_a_mistyped_command_line_removes_nothing(work):
    work.write("a.c", GOOD)
    assert "no input files" in work.neverc_error("-o", "a.c")
    assert work.read("a.c") == GOOD


@pytest.mark.parametrize("arguments", ["-o ./a.c", "-c -MD -MF a.c", "-o a.c --nonsense"])
def test_a_source_file_is_never_an_output(work, arguments):
    work.write("a.c", GOOD)
    work.neverc_error("a.c", *arguments.split())
    assert work.read("a.c") == GOOD


def test_intermediate_files_of_an_earlier_run_are_no_sources(work):
    for _ in range(2):
        assert work.compile_and_run(GOOD, "-save-temps") == ""


def test_one_bad_input_leaves_the_others_objects(work):
    work.write("good.c", GOOD)
    work.write("bad.s", "oops\n")
    assert "bad.s:1:1: error:" in work.neverc_error("-c", "bad.s", "good.c")
    assert work.files() == {"good.c", "bad.s", "good.o"}


def test_an_output_replaces_the_old_file_and_does_not_write_into_it(work):
    work.write("a.c", GOOD)
    os.link(work.write("a.o", "old"), work / "cached")
    work.neverc("-c", "a.c")
    assert work.read("cached") == "old"


@pytest.mark.parametrize("mode", [["-c"], []])
def test_streams_are_written_directly(work, mode):
    work.write("a.c", GOOD)
    work.neverc(*mode, "a.c", "-o", "expected")
    work.neverc(*mode, "a.c", "-o", "/dev/null")
    os.mkfifo(work / "pipe")
    with work.start(NEVERC, *mode, "a.c", "-o", "pipe") as compiler:
        assert work.read_bytes("pipe") == work.read_bytes("expected")
    assert compiler.returncode == 0
    assert (work / "pipe").is_fifo()


def test_standard_output_by_its_path(work):
    with (work / "captured").open("w") as captured:
        work.neverc("-E", "-", "-o", "/dev/fd/1", input="word", stdout=captured)
    assert "word" in work.read("captured")


@pytest.mark.parametrize("arguments", ["-c -o absent/a.o", "-o absent/a", "-c -MD -MF absent/a.d"])
def test_a_folder_that_cannot_be_written(work, arguments):
    work.write("a.c", GOOD)
    errors = work.neverc_error("a.c", *arguments.split())
    assert f"unable to open output file '{arguments.split()[-1]}'" in errors
    assert work.files() == {"a.c"}


def limit_file_size():
    resource.setrlimit(resource.RLIMIT_FSIZE, (400, 400))


@pytest.mark.parametrize(
    "arguments", ["-c a.c", "-E a.c -o a.i", "-M a.c -MF a.d", "-c b.s", "b.o"]
)
def test_running_out_of_space(work, arguments):
    work.write("a.c", "#include <stdio.h>\n" + GOOD)
    work.neverc("-S", "a.c", "-o", "b.s")
    work.neverc("-c", "a.c", "-o", "b.o")
    if "b.s" in arguments:
        (work / "b.o").unlink()
    before = work.files()
    messages = work.neverc_error(*arguments.split(), preexec_fn=limit_file_size)
    assert re.search(r"\b[ab]\.(o|i|d|out)\b.*File too large", messages)
    assert work.files() == before


def test_a_full_standard_output(work):
    with open("/dev/full", "w") as full:  # noqa: PTH123
        assert "error" in work.neverc_error("-E", "-", input="word", stdout=full)
        assert "error" in work.neverc_error("--version", stdout=full)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
@pytest.mark.parametrize("mode", [["-c", "-MD"], []])
def test_a_signal_removes_everything(work, number, mode):
    work.write("a.c", GOOD)
    work.write("b.c", '#include "pipe"\n')
    os.mkfifo(work / "pipe")
    # Opening the pipe returns when the compiler is in the middle of b.c.
    with (
        work.start(NEVERC, *mode, "-v", "a.c", "b.c", env={"TMPDIR": work.path}) as compiler,
        (work / "pipe").open("w"),
    ):
        compiler.send_signal(number)
        assert compiler.wait() == -number
    assert work.files() == {"a.c", "b.c"}


def test_an_ignored_signal_stays_ignored(work):
    work.write("a.c", '#include "pipe"\n')
    os.mkfifo(work / "pipe")
    with work.start("nohup", NEVERC, "-c", "a.c") as compiler, (work / "pipe").open("w"):
        compiler.send_signal(signal.SIGHUP)
    assert compiler.returncode == 0


@pytest.mark.parametrize("others", [[], ["b.c"]])
def test_a_crash_is_reported(work, others):
    work.write("a.c", "#warning before\n#pragma clang __debug parser_crash\n")
    work.write("a.o", "stale")
    work.write("b.c", GOOD)
    result = work.neverc("-c", *others, "a.c", status=None, env={"LLVM_DISABLE_SYMBOLIZATION": 1})
    assert result.returncode < 0
    for part in ("warning: before", "the compiler crashed", "-main-file-name a.c", "a.c:2:"):
        assert part in result.stderr
    assert "a.o" not in work.files()


def test_a_fatal_error_of_llvm(work):
    work.write("a.c", "#pragma clang __debug llvm_fatal_error\n")
    assert "neverc: error: #pragma clang __debug" in work.neverc_error("-c", "a.c")
    assert work.files() == {"a.c"}
    work.neverc_error("-c", "a.c", "--sarif=found.sarif")
    assert "#pragma clang __debug" in work.read("found.sarif")
