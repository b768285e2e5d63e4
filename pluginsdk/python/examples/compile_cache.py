"""A compile cache: a job whose command and files are unchanged is not run again.

    neverc -fplugin=compile_cache.py --cache-dir ~/.cache/my-project --cache-report -c input.c

The compiler reports every path that a job read or merely looked for, so a hit needs no
preprocessing, and a new header that hides an old one is still a miss. A hit writes the job's
outputs and prints its messages again. The compiler also says which jobs cannot be repeated so.
"""

import base64
import hashlib
import json
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from neverc_plugin import Plugin
from neverc_plugin.domains import driver
from neverc_plugin.objects import Context, Frame, Job

STDOUT, STDERR = 1, 2


def state_of(path: Path) -> str | None:
    """What a compile could learn from this path, or None if it may differ next time."""
    if not path.exists():
        return "missing"
    if path.is_dir():
        return "folder"
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else None


def key_of(frame: Frame, job: Job) -> str:
    compiler = Path(job.command[0]).stat()
    # The object that feeds a link has a new name every time.
    command = [word for word in job.command if word != job.outputs[0].path]
    identity = [command, Path.cwd(), frame.plugin_fingerprint, compiler.st_mtime_ns]
    return hashlib.sha256(ascii(identity).encode()).hexdigest()


def staged_files(job: Job) -> list[Path]:
    return [Path(output.staged_path or output.path) for output in job.outputs]


def restore(job: Job, entry: Path) -> bool:
    try:
        stored = json.loads(entry.read_bytes())
    except (OSError, ValueError):
        return False
    if any(state_of(Path(path)) != state for path, state in stored["files"].items()):
        return False
    printed, messages, *outputs = map(base64.b64decode, stored["results"])
    for path, content in zip(staged_files(job), outputs, strict=True):
        path.write_bytes(content)
    sys.stdout.flush()
    for descriptor, text in ((STDOUT, printed), (STDERR, messages)):
        with open(descriptor, "wb", closefd=False) as stream:
            stream.write(text)
    return True


@contextmanager
def copied(descriptor: int, copy: Path) -> Iterator[None]:
    """`tee` outlives a compiler that crashes, so the user still gets its last words."""
    sys.stdout.flush()
    original = os.dup(descriptor)
    source, sink = os.pipe()
    streams = [(os.POSIX_SPAWN_DUP2, source, 0), (os.POSIX_SPAWN_DUP2, original, 1)]
    tee = os.posix_spawnp("tee", ["tee", str(copy)], os.environ, file_actions=streams)
    os.dup2(sink, descriptor)
    try:
        yield
    finally:
        sys.stdout.flush()
        os.dup2(original, descriptor)
        for each in (original, source, sink):
            os.close(each)
        os.waitpid(tee, 0)


def run_and_store(job: Job, entry: Path, scratch: Path) -> None:
    started = scratch.stat().st_mtime_ns
    results = [scratch / "printed", scratch / "messages", *staged_files(job)]
    with copied(STDOUT, results[0]), copied(STDERR, results[1]):
        job.run()
    if not job.is_cacheable or not all(path.is_file() for path in results):
        return
    paths = [Path(path) for path in job.files_consulted]
    files = {str(path): state_of(path) for path in paths}
    edited_meanwhile = any(path.is_file() and path.stat().st_mtime_ns >= started for path in paths)
    if edited_meanwhile or None in files.values():
        return
    encoded = [base64.b64encode(path.read_bytes()).decode() for path in results]
    entry.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=entry.parent, delete=False) as file:
        json.dump({"files": files, "results": encoded}, file)
    Path(file.name).replace(entry)


@Plugin(id="org.neverc.compile-cache", name="Compile cache", version="1.0.0")
class CompileCache:
    def register(self, ctx: Context) -> None:
        ctx.option("--cache-dir", "separate", "path", "last_wins", help="Where results are kept")
        ctx.option("--cache-report", multiplicity="last_wins", help="Say which compiles were hits")
        ctx.provider(driver.EXECUTE_JOB, fn=self.compile, only="compile")

    def compile(self, frame: Frame) -> None:
        job = frame.job
        assert job is not None
        if not job.is_cacheable:
            job.run()
            return
        entry = Path(frame.option_value("--cache-dir", ".neverc-cache")) / key_of(frame, job)
        hit = restore(job, entry)
        if not hit:
            with tempfile.TemporaryDirectory() as scratch:
                run_and_store(job, entry, Path(scratch))
        if frame.option_value("--cache-report"):
            frame.emit_remark(f"cache {'hit' if hit else 'miss'}: {frame.task_name}")
