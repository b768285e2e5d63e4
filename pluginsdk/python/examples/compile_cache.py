"""A compile cache: a job whose command and files are unchanged is not run again.

    neverc -fplugin=compile_cache.py --cache-dir ~/.cache/my-project --cache-report -c input.c

The compiler reports every path that a job read or merely looked for, so a hit needs no
preprocessing, and a new header that hides an old one is still a miss. Jobs that warn are not
stored, so that their warnings appear every time.
"""

import base64
import hashlib
import json
import re
import tempfile
import time
from pathlib import Path

from neverc_plugin import Plugin
from neverc_plugin.domains import driver
from neverc_plugin.objects import Context, Frame, Job

READS_THE_CLOCK = re.compile(rb"__(DATE|TIME|TIMESTAMP)__")


def state_of(path: Path) -> str | None:
    """What a compile could learn from this path, or None if it may differ next time."""
    if not path.exists():
        return "missing"
    if path.is_dir():
        return "folder"
    if not path.is_file() or READS_THE_CLOCK.search(content := path.read_bytes()):
        return None
    return hashlib.sha256(content).hexdigest()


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
    for path, content in zip(staged_files(job), stored["outputs"], strict=True):
        path.write_bytes(base64.b64decode(content))
    return True


def run_and_store(job: Job, entry: Path) -> None:
    planned, started = staged_files(job), time.time_ns()
    if not job.run() or job.warning_count or "-" in job.inputs:
        return
    # Outputs that other plugins add, or that the compiler leaves out, could not be restored.
    if staged_files(job) != planned or not all(path.exists() for path in planned):
        return
    paths = [Path(path) for path in job.files_consulted]
    files = {str(path): state_of(path) for path in paths}
    edited_meanwhile = any(path.is_file() and path.stat().st_mtime_ns > started for path in paths)
    if edited_meanwhile or None in files.values() or READS_THE_CLOCK.search(b"%a" % [job.command]):
        return
    outputs = [base64.b64encode(path.read_bytes()).decode() for path in planned]
    entry.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=entry.parent, delete=False) as file:
        json.dump({"files": files, "outputs": outputs}, file)
    Path(file.name).replace(entry)


@Plugin(id="org.neverc.compile-cache", name="Compile cache", version="1.0.0")
class CompileCache:
    def register(self, ctx: Context) -> None:
        ctx.option("--cache-dir", kind="separate", value_type="path", help="Where results are kept")
        ctx.option("--cache-report", help="Say whether each compile was a hit")
        ctx.provider(driver.EXECUTE_JOB, fn=self.compile, only="compile")

    def compile(self, frame: Frame) -> None:
        job = frame.job
        assert job is not None
        if not job.outputs:
            job.run()
            return
        entry = Path(frame.option_value("--cache-dir", ".neverc-cache")) / key_of(frame, job)
        hit = restore(job, entry)
        if not hit:
            run_and_store(job, entry)
        if frame.option_value("--cache-report"):
            frame.emit_remark(f"cache {'hit' if hit else 'miss'}: {frame.task_name}")
