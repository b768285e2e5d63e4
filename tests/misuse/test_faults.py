"""Whatever goes wrong, and at whichever phase, no file is left that `make` would wrongly trust."""

import json
import os
import signal
import tempfile
from pathlib import Path

import pytest

from neverc_plugin.phases import ALL_PHASES
from tests.misuse.scenes import shared_scenes, snapshot
from tests.support import NEVERC, Workspace

LONG_AGO = 1_000_000_000

SABOTEUR = """
    import os, resource, signal
    from neverc_plugin import Plugin

    NOBODY = 65534

    def plugin_error(frame):
        raise ValueError("sabotage")

    def reported_error(frame):
        frame.emit_error("sabotage")

    def sigterm(frame):
        signal.raise_signal(signal.SIGTERM)

    def sigkill(frame):
        signal.raise_signal(signal.SIGKILL)

    def full_disk(frame):
        resource.setrlimit(resource.RLIMIT_FSIZE, (24, 24))

    def unwritable_folder(frame):
        if os.access(".", os.W_OK):
            os.chmod(".", 0o555)
        if os.getuid() == 0:
            os.setuid(NOBODY)

    @Plugin(id="test.saboteur", name="Saboteur", version="1.0.0")
    class Saboteur:
        def register(self, ctx):
            fault, phase, when = os.environ["SABOTAGE"].split()
            ctx.observer(phase, when=when, fn=globals()[fault])
"""
# A disk that fills up after the last write does no harm.
STATUSES = {
    "plugin_error": {1},
    "reported_error": {1},
    "sigterm": {-signal.SIGTERM},
    "sigkill": {-signal.SIGKILL},
    "full_disk": {0, 1},
    "unwritable_folder": {0, 1},
}
# After these the compiler is unable to remove anything.
DISABLING = ("sigkill", "unwritable_folder")
# A failure has its report, and a compile that succeeded keeps its depfile and side outputs.
TRUE_AFTER_FAILURE = (".d", ".sarif", ".txt")


@pytest.fixture(scope="module")
def stage():
    # An unprivileged user cannot enter pytest's own folders.
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o755)
        saboteur = Workspace(name).python_plugin(SABOTEUR, "saboteur")
        yield saboteur, shared_scenes(Path(name))


def stale(content):
    return content + b"\n\n"


def is_whole(name, content, expected):
    if content is None:
        return False
    if name.endswith(".sarif"):
        return "runs" in json.loads(content)
    if name.endswith((".d", ".map")):
        # They name the plugins and temporary files.
        words, wanted = (each.replace(b"\\", b"").split() for each in (content, expected))
        return len(words) == len(wanted) and content.endswith(b"\n")
    return content == expected


def damage(scene, path, content, fault, status):
    """What is wrong with one file, if anything."""
    name, expected = path.name, scene.after.get(path.name)
    if expected is None:
        return None if fault in DISABLING else "a temporary file is left"
    if content == stale(expected):
        return None if status != 0 and path.stat().st_mtime == LONG_AGO else "stale, and trusted"
    if is_whole(name, content, expected):
        may_stay = status == 0 or fault in DISABLING or name.endswith(TRUE_AFTER_FAILURE)
        return None if may_stay or name in scene.before else "it outlives the failure"
    return None if status != 0 and content == scene.before.get(name) else "damaged or missing"


def sabotage(saboteur, scene, fault, phase, when):
    work = scene.set_up()
    (work / "tmp").mkdir()
    for name in scene.after.keys() - scene.before.keys():
        os.utime(work.write(name, stale(scene.after[name])), (LONG_AGO, LONG_AGO))
    settings = {"SABOTAGE": f"{fault} {phase} {when}", "TMPDIR": work / "tmp"}
    result = work.neverc(saboteur, *scene.arguments, status=None, env=settings)
    work.path.chmod(0o755)
    found = dict.fromkeys(scene.after) | snapshot(work)
    problems = [
        f"{name}: {problem}"
        for name, content in found.items()
        if (problem := damage(scene, work / name, content, fault, result.returncode))
    ]
    if result.returncode not in STATUSES[fault]:
        problems.append(f"exit status {result.returncode}")
    if result.returncode == 1 and "error" not in result.stderr:
        problems.append("no message")
    where = f"{fault} {when} {phase} in {' '.join(scene.arguments[1:])}"
    return [f"{where}: {', '.join(problems)}\n{result.stderr[-300:]}"] if problems else []


def scenes_with(phase, scenes):
    found = [scene for scene in scenes if phase.name in scene.phases]
    assert found, f"no scenario makes {phase} fire"
    return found


def test_one_fault_at_each_phase(stage):
    saboteur, scenes = stage
    problems = []
    for index, phase in enumerate(ALL_PHASES):
        turn, fault = divmod(index, len(STATUSES))
        scene, when = scenes_with(phase, scenes)[0], ("before", "after")[turn % 2]
        problems += sabotage(saboteur, scene, list(STATUSES)[fault], phase, when)
    assert not problems, "\n".join(problems)


@pytest.mark.campaign
@pytest.mark.parametrize("fault", STATUSES)
def test_each_fault_at_each_phase(stage, fault):
    saboteur, scenes = stage
    problems = []
    for phase in ALL_PHASES:
        found = scenes_with(phase, scenes)
        problems += sabotage(saboteur, found[0], fault, phase, "before")
        problems += sabotage(saboteur, found[-1], fault, phase, "after")
    assert not problems, "\n".join(problems)


@pytest.mark.campaign
@pytest.mark.parametrize("flags", ["-c", "-O1", "-flto"])
def test_a_disk_that_is_really_full(work, flags):
    """Unlike a limit on sizes, it lets a file be sparse. The mount needs user namespaces."""
    work.write("main.c", "char data[9000] = {[0 ... 8999] = 1};\nint main(void) { return 0; }\n")
    (work / "disk").mkdir()
    script = 'mount -t tmpfs -o size=4k none disk; "$@"; echo $?; ls -A disk'
    isolated = ("unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh")
    result = work.run(*isolated, NEVERC, flags, "main.c", "-o", "disk/out")
    assert "No space left on device" in result.stderr
    assert result.stdout == "1\n"
