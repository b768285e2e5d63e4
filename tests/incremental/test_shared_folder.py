"""The folder is shared, stays within its limit, and is never misread."""

import fcntl
import os
import random
import time

import pytest

from tests.incremental.support import KEPT, OPTIONS, REUSED, entries, rebuild, write_project
from tests.support import NEVERC

BLOCK = 4096


def compile_value(work, value, *flags):
    work.write("value.c", f"int value = {value};")
    return work.neverc(*OPTIONS, *flags, "-c", "value.c").stderr


def test_damaged_entries_are_replaced(work):
    compile_value(work, 1)
    (other,) = entries(work)
    write_project(work)
    rebuild(work)
    (entry,) = set(entries(work)) - {other}
    sound = entry.read_bytes()
    flipped = sound[:200] + bytes([sound[200] ^ 1]) + sound[201:]
    for damaged in (b"", sound[:-1], sound + b"x", flipped, other.read_bytes()):
        entry.write_bytes(damaged)
        assert rebuild(work) == KEPT
    entry.unlink()
    os.mkfifo(entry)
    assert [rebuild(work) for _ in range(2)] == [KEPT, REUSED]


def test_the_least_recently_used_entries_make_room(work):
    work.write("store/notes.txt", "mine")
    abandoned = work.write(f"store/{'0' * 64}.neverc.AB12CD", "half an entry")
    for value in range(1, 12):
        compile_value(work, value, "--incremental-size=20K")
        assert (REUSED if value > 1 else KEPT) in compile_value(work, 0, "--incremental-size=20K")
        assert len(entries(work)) * BLOCK <= 20 * 1024
        if value == 6:
            work.write("store/usage.neverc", bytes(16))
    assert work.read("store/notes.txt") == "mine"
    assert not abandoned.exists()


def test_empty_files_of_killed_writers_count_towards_the_limit(work):
    for number in range(8):
        work.write(f"store/{number:064x}.neverc.AAAAAA", "")
    work.write("a.c", "int a;")
    work.neverc("--incremental=store", "--incremental-size=16K", "-c", "a.c")
    assert len(list((work / "store").iterdir())) <= 1 + 16 * 1024 // BLOCK


def test_an_entry_larger_than_the_limit(work):
    assert "not kept" in compile_value(work, 1, "--incremental-size=1K")
    assert not entries(work)


def test_no_room_for_the_entry(work):
    compile_value(work, 1)
    size = (work / "value.o").stat().st_size
    (before,) = entries(work)
    work.write("value.c", "int value = 2;")
    result = work.run("prlimit", f"--fsize={size}", NEVERC, "--incremental=store", "-c", "value.c")
    assert result.stderr == ""
    assert entries(work) == [before]
    assert (work / "value.o").stat().st_size == size


@pytest.mark.campaign
def test_a_disk_that_is_really_full(work):
    work.write("main.c", "char data[9000] = {[0 ... 8999] = 1};")
    (work / "store").mkdir()
    script = 'mount -t tmpfs -o size=8k none store && "$@" && ls store'
    isolated = ("unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh")
    result = work.run(*isolated, NEVERC, *OPTIONS, "-c", "main.c")
    assert "not kept: No space left on device" in result.stderr
    assert result.stdout == "usage.neverc\n"


def test_a_folder_that_cannot_be_made(work):
    work.write("store", "a file")
    assert "warning: cannot keep compiled code in 'store'" in compile_value(work, 1, "-Werror")


@pytest.mark.parametrize(
    "value", ["=", "-size=", "-size=5", "-size=0G", "-size=1.5G", "-size=9999999T"]
)
def test_bad_values(work, value):
    work.write("main.c", "")
    assert "needs" in work.neverc_error(f"--incremental{value}", "-c", "main.c")


@pytest.mark.parametrize("rounds", [2, pytest.param(100, marks=pytest.mark.campaign)])
def test_many_compilers_of_which_some_are_killed(work, rounds):
    rng = random.Random(rounds)
    names = [f"unit{number}" for number in range(6)]
    for name in names:
        work.write(f"{name}.c", f"int {name}(int x) {{ return x * x; }}")
    work.clang("-O2", "-c", *(f"{name}.c" for name in names))
    flags = ("--incremental=共享 folder", "--incremental-size=16K", "-O2", "-c")
    for _ in range(rounds):
        chosen = list(enumerate(rng.choices(names, k=10)))
        started = [work.start(NEVERC, *flags, f"{name}.c", "-o", f"{i}.o") for i, name in chosen]
        for victim in started[:4]:
            time.sleep(rng.uniform(0, 0.005))
            victim.kill()
        for process in started:
            process.communicate()
        for i, name in chosen[4:]:
            assert started[i].returncode == 0
            assert work.read_bytes(f"{i}.o") == work.read_bytes(f"{name}.o")
        assert len(list((work / "共享 folder").iterdir())) <= 1 + 16 * 1024 // BLOCK


def test_a_suspended_writer_holds_up_no_other(work):
    compile_value(work, 1)
    with (work / "store/usage.neverc").open() as usage:
        fcntl.flock(usage, fcntl.LOCK_EX)
        for value in 2, 3:
            assert KEPT in compile_value(work, value, "--incremental-size=8K")
    assert len(entries(work)) == 2
