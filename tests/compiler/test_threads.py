"""Several inputs compile at once, with the results of compiling them in turn."""

import os
from pathlib import Path

import pytest

from tests.support import NEVERC

NAMES = [f"unit{number}" for number in range(8)]


def write_units(work):
    """The first takes longest, so that the later ones finish before it."""
    for number, name in enumerate(NAMES):
        filler = "".join(f"int f{n}(int x) {{ return x * {n}; }}\n" for n in range(60 >> number))
        work.write(f"{name}.c", f"{filler}int {name}(void) {{ int unused; }}\n")
    return [f"{name}.c" for name in NAMES]


@pytest.mark.parametrize("flags", ["-fcolor-diagnostics", "-mllvm -inline-threshold=1"])
def test_objects_and_diagnostics_equal_clangs(work, flags):
    arguments = ("-c", "-O1", "-Wall", *flags.split(), *write_units(work))
    expected = work.clang(*arguments).stderr
    objects = [work.read_bytes(f"{name}.o") for name in NAMES]
    assert work.neverc(*arguments).stderr == expected
    assert [work.read_bytes(f"{name}.o") for name in NAMES] == objects


def test_standard_output_keeps_its_order(work):
    sources = write_units(work)
    assert work.neverc("-E", *sources).stdout == work.clang("-E", *sources).stdout


def test_the_last_input_wins_a_shared_output(work):
    work.write("a/x.c", "int first;\n" + "int f(void);\n" * 20_000)
    work.write("b/x.c", "int second;\n")
    work.neverc("-S", "a/x.c", "b/x.c")
    assert "second" in work.read("x.s")


def test_a_bad_llvm_option_is_reported_once(work):
    errors = work.neverc_error("-c", "-mllvm", "-no-such-option", *write_units(work))
    assert errors.count("Unknown command line argument") == 1


def threads_used(work, **options):
    """Counts the compiler's threads while it waits in the first of two inputs."""
    for name in "ab":
        work.write(f"{name}.c", f'#include "{name}.pipe"\n')
        os.mkfifo(work / f"{name}.pipe")
    with work.start(NEVERC, "-c", "a.c", "b.c", **options) as compiler:
        with (work / "a.pipe").open("w"):
            count = len(list(Path(f"/proc/{compiler.pid}/task").iterdir()))
        work.write("b.pipe", "")
    assert compiler.returncode == 0
    return count


TWO_AT_MOST = min(2, len(os.sched_getaffinity(0)))


def test_uses_the_processors(work):
    assert threads_used(work) == TWO_AT_MOST


@pytest.mark.parametrize("tokens", [b"", b"xy"])
@pytest.mark.parametrize("style", ["fifo:{path}", "{end},{end}"])
def test_takes_tokens_from_make_and_returns_them(work, tokens, style):
    os.mkfifo(work / "tokens")
    end = os.open(work / "tokens", os.O_RDWR)
    os.write(end, tokens)
    flags = "-j3 --jobserver-auth=" + style.format(path=work / "tokens", end=end)
    count = threads_used(work, env={"MAKEFLAGS": flags}, pass_fds=[end])
    assert count == (TWO_AT_MOST if tokens else 1)
    os.write(end, b"z")
    assert bytes(sorted(os.read(end, 10))) == tokens + b"z"
    os.close(end)


def test_one_thread_when_make_withholds_its_jobserver(work):
    assert threads_used(work, env={"MAKEFLAGS": "-j3 --jobserver-auth=3,4"}) == 1


@pytest.mark.parametrize("case", ["one end", "two pipes", "swapped", "variable"])
def test_descriptors_that_are_not_makes_are_not_touched(work, case):
    reader, writer = os.pipe()
    other_reader, other_writer = os.pipe()
    flags = {
        "one end": f"--jobserver-auth={reader},99",
        "two pipes": f"--jobserver-auth={reader},{other_writer}",
        "swapped": f"--jobserver-auth={writer},{reader}",
        "variable": f"-- TEXT=--jobserver-auth={reader},{writer}",
    }[case]
    os.write(writer, b"HELLO")
    ends = [reader, writer, other_reader, other_writer]
    work.neverc("-c", *write_units(work)[-2:], env={"MAKEFLAGS": f"-j3 {flags}"}, pass_fds=ends)
    assert os.read(reader, 10) == b"HELLO"
    for end in ends:
        os.close(end)
