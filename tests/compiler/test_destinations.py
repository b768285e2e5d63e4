"""Each kind of output, at each kind of destination, against Clang with LLD."""

import os
import shutil
import stat
import tempfile
from pathlib import Path

import pytest

from tests.support import CLANG, NEVERC, Workspace

NOBODY = 65534
UNPRIVILEGED = {"user": NOBODY, "group": NOBODY} if os.getuid() == 0 else {}
# A command, and the output that is looked at.
OUTPUTS = {
    "object": ("-c a.c -o out/x", "x"),
    "preprocessed": ("-E a.c -o out/x", "x"),
    "assembled": ("-c b.s -o out/x", "x"),
    "image": ("c.o -o out/x", "x"),
    "depfile": ("-c a.c -MD -MF out/x", "x"),
    "only depfile": ("-M a.c -o out/x", "x"),
    "map": ("c.o -Wl,-Map=out/x", "x"),
    "link depfile": ("c.o -Wl,--dependency-file=out/x", "x"),
    "dwo": ("-c a.c -g -gsplit-dwarf -o out/x.o", "x.dwo"),
    "saved": ("-S a.c -save-temps=obj -o out/x.o", "a.i"),
    "time trace": ("-c a.c -ftime-trace=out/x", "x"),
    "records": ("-c a.c -O1 -foptimization-record-file=out/x", "x"),
    "coverage notes": ("-c a.c --coverage -o out/x.o", "x.gcno"),
}
# Clang has neither. They go as its depfile does.
OWN_OUTPUTS = {"sarif": "-c a.c --sarif=out/x", "side output": "-c a.c -fplugin=plugin.py"}
DESTINATIONS = ("link", "dangling", "hard link", "read-only", "private", "closed folder", "full")
# What neverc does otherwise, as the status and the file's state.
DIFFERENCES = {
    # Clang removes the file, and reports success without a trace.
    ("assembled", "read-only"): (1, "old"),
    ("time trace", "read-only"): (1, "old"),
    ("time trace", "full"): (1, "device"),
    # LLD tries whether it could make a temporary file beside the map.
    ("map", "closed folder"): (0, "new"),
}
OLD = b"{old"


@pytest.fixture
def work():
    # An unprivileged user cannot enter pytest's own folders.
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o777)
        work = Workspace(name)
        work.write("a.c", "int main(void) { return 0; }\n")
        work.write("b.s", "nop\n")
        work.neverc("-c", "a.c", "-o", "c.o")
        work.plugin(methods="def on_task_end(self, ctx): ctx.write_output('out/x', 'new')")
        yield work


def write_old(path, mode=0o644):
    path.write_bytes(OLD)
    path.chmod(mode)
    if UNPRIVILEGED:
        os.chown(path, NOBODY, NOBODY)


def prepare(work, name, destination):
    folder, path, other = work / "out", work / "out" / name, work / "other"
    if folder.exists():
        folder.chmod(0o777)
        shutil.rmtree(folder)
    other.unlink(missing_ok=True)
    folder.mkdir()
    folder.chmod(0o777)
    if destination in ("link", "hard link"):
        write_old(other)
    match destination:
        case "link" | "dangling":
            path.symlink_to("../other")
        case "hard link":
            path.hardlink_to(other)
        case "read-only" | "private":
            write_old(path, 0o444 if destination == "read-only" else 0o600)
        case "closed folder":
            write_old(path)
            write_old(folder / "x.o")
            folder.chmod(0o555)
        case "full":
            path.symlink_to("/dev/full")


def state(path):
    if not path.is_file():
        return "device" if path.exists() else "absent"
    return "old" if path.read_bytes() == OLD else "new"


def outcome(work, command, name, destination):
    """The status, the file's state, the rest of what can be seen, and the messages."""
    prepare(work, name, destination)
    result = work.run(*command, status=None, **UNPRIVILEGED)
    path = work / "out" / name
    mode = stat.S_IMODE(path.stat().st_mode) if path.exists() else None
    rest = path.is_symlink(), state(work / "other"), mode
    return result.returncode, state(path), rest, result.stderr


@pytest.mark.parametrize("output", [*OUTPUTS, *OWN_OUTPUTS])
def test_destinations(work, output):
    arguments, name = OUTPUTS.get(output, OUTPUTS["depfile"])
    own = (NEVERC, *OWN_OUTPUTS.get(output, arguments).split())
    for destination in DESTINATIONS:
        *found, messages = outcome(work, own, name, destination)
        assert not list(work.path.rglob(".neverc-*"))
        assert found[0] == 0 or "out/" in messages or "coverage notes" in messages, destination
        assert ".neverc-" not in messages
        expected = (
            DIFFERENCES.get((output, destination))
            or outcome(work, (CLANG, "-fuse-ld=lld", *arguments.split()), name, destination)[:3]
        )
        assert tuple(found[: len(expected)]) == expected, destination


@pytest.mark.parametrize("output", ["depfile", "map", "records", "sarif", "side output"])
def test_a_pipe_is_written_once_and_stays(work, output):
    arguments, name = OUTPUTS.get(output) or (OWN_OUTPUTS[output], "x")
    (work / "out").mkdir()
    os.mkfifo(work / "out" / name)
    with work.start(NEVERC, *arguments.split()) as compiler:
        assert work.read_bytes(f"out/{name}")
        assert compiler.wait(timeout=30) == 0
    assert (work / "out" / name).is_fifo()


@pytest.mark.parametrize("output", ["object", "image", "depfile"])
def test_a_failure_leaves_a_read_only_file_alone(work, output):
    prepare(work, "x", "read-only")
    work.write("a.c", "oops")
    work.write("c.o", "oops")
    work.neverc_error(*OUTPUTS[output][0].split(), **UNPRIVILEGED)
    assert state(work / "out/x") == "old"


def test_a_failure_keeps_the_link_and_removes_what_is_stale(work):
    prepare(work, "x", "link")
    work.write("a.c", "oops")
    work.neverc_error(*OUTPUTS["depfile"][0].split())
    assert ((work / "out/x").is_symlink(), state(work / "other")) == (True, "absent")


def test_a_late_failure_outdates_what_it_cannot_remove(work):
    prepare(work, "x", "closed folder")
    plugin = work.plugin(methods="def on_session_end(self, ctx): 1 / 0")
    work.neverc_error(plugin, "-c", "a.c", "-o", "out/x", **UNPRIVILEGED)
    assert work.read("out/x") == ""
    assert (work / "out/x").stat().st_mtime < (work / "a.c").stat().st_mtime


def test_a_link_to_a_source_file_is_refused(work):
    (work / "a.d").symlink_to("a.c")
    assert "would replace a source file" in work.neverc_error("-c", "a.c", "-MD")
    assert "main" in work.read("a.c")


@pytest.mark.parametrize("way", ["plain", "watched", "outside", "unheard"])
def test_the_map_of_an_overflowing_link_stays(work, way):
    work.write("big.c", "const char big[4096] = {1};\nvoid _start(void) {}\n")
    work.write(
        "small.ld",
        """
        MEMORY { ROM : ORIGIN = 0x1000, LENGTH = 1K }
        SECTIONS { .text : { *(.text*) *(.rodata*) } > ROM }
        """,
    )
    watcher = work.plugin("ctx.observer(phases.LINK_LAYOUT, when='after', fn=lambda frame: None)")
    flags = {"watched": [watcher], "outside": ["-fuse-ld=bfd"]}.get(way, [])
    link = ("-nostdlib", "-static", "-T", "small.ld", "-Wl,-Map=map,--build-id=none", *flags)
    reader, writer = os.pipe()
    os.close(reader)
    work.neverc(*link, "big.c", status=1, **({"stderr": writer} if way == "unheard" else {}))
    os.close(writer)
    assert "big" in work.read("map")
    assert "a.out" not in work.files()
    work.neverc_error(*link, "c.o", "-Wl,--no-such-option")
    assert "map" not in work.files()
