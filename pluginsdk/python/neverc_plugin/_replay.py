"""Keeps the results of compiles, and gives them again while their inputs are the same."""

from __future__ import annotations

import contextlib
import os
import re
import time
from pathlib import Path

from neverc_plugin._inputs import Lookups, Snapshot, Witness, digest_of
from neverc_plugin._process import Command, Receipt, Result, read_text
from neverc_plugin._store import Store, cache_folder, write_whole

# Those that can change a compile. A plugin that can read others is not replayed. The whole
# environment would not do, since a CI system changes it with each commit.
VARIABLES = re.compile(
    r"(?!NEVERC_(UNITS_DIR|RUNS_DIR|SUMMARIES|SLOT_LOG)$)"
    r"((NEVERC|CLANG|CCC|LLVM|LC|LD|RC)_.*|PYTHON.*|.*(INCLUDE_PATH|_DEPLOYMENT_TARGET)"
    r"|C?PATH|COMPILER_PATH|INCLUDE|LANG|LANGUAGE|TZ|HOME|SDKROOT|SOURCE_DATE_EPOCH|VIRTUAL_ENV|CONDA_PREFIX)"
)
# Results are stored in batches, so that one look at a header serves many.
BATCH_SECONDS = 5
# Linux has it, but `time` has no name for it.
CLOCK_REALTIME_COARSE = 5


def describe_tools(probe: Receipt) -> str:
    """The compiler, both SDKs, the environment, and the modules that the plugins' imports found."""
    prefix = Path(probe["program"][0]).parents[1]
    sdks = {Path(__file__).resolve().parent, (prefix / "pluginsdk/python/neverc_plugin").resolve()}
    files = sorted(each for sdk in sdks for each in sdk.rglob("*.py"))
    files.append(prefix / "lib/neverc/python-bridge.so")
    snapshot = Snapshot()
    return digest_of(
        [
            *probe["build"],
            *(str(snapshot.file(str(each)).state) for each in files),
            *sorted(f"{k}={v}" for k, v in os.environ.items() if VARIABLES.fullmatch(k)),
            *(each.partition(" ")[2] for each in probe.get("file", ())),
        ]
    )


def restore_record(name: str, text: str) -> None:
    """As the compile would have left it in the unit store, whose pruning goes by a file's time."""
    path = cache_folder("NEVERC_UNITS_DIR", "units") / name
    with contextlib.suppress(OSError):
        if path.exists() and read_text(path) == text:
            path.touch()
        else:
            write_whole(path, text.encode())


class Replay:
    def __init__(self, store: Store, probe: Receipt, scratch: Path, *, needs_records: bool) -> None:
        """`needs_records` says whether the unit records that reports name are going to be read."""
        self.store, self.build, self.scratch = store, probe["build"], str(scratch)
        self.tools = describe_tools(probe)
        # By the clock that dates files, which lags behind the usual one.
        self.began = time.clock_gettime_ns(CLOCK_REALTIME_COARSE)
        self.snapshot = Snapshot()
        self.waiting: list[tuple[Command, Result, Lookups]] = []
        self.stored_at = time.monotonic()
        self.needs_records = needs_records

    def key(self, command: Command) -> str:
        words = "\0".join([*command.arguments, *command.variables]).replace(self.scratch, "")
        return digest_of([self.tools, str(command.directory), command.label, words])

    def find(self, command: Command, lookups: Lookups) -> Result | None:
        entry = self.store.get(self.key(command))
        if not entry:
            return None
        if entry["digest"] != self.snapshot.digest(entry["inputs"], command.directory, lookups):
            return None
        for name, text in entry["records"].items() if self.needs_records else ():
            restore_record(name, text)
        return Result(0, entry["stdout"], entry["stderr"], entry["files"], entry["inputs"])

    def keep(self, command: Command, result: Result, lookups: Lookups) -> None:
        """A failure may be the machine's, such as a full disk, so it is always tried again."""
        receipt = result.receipt
        is_repeatable = receipt.get("build") == self.build and "unrepeatable" not in receipt
        if result.status == 0 and is_repeatable:
            self.waiting.append((command, result, lookups))
        if time.monotonic() > self.stored_at + BATCH_SECONDS:
            self.flush()

    def flush(self) -> None:
        witness = Witness(self.began)
        while self.waiting:
            self._store(*self.waiting.pop(), witness)
        self.store.trim()
        self.stored_at = time.monotonic()

    def _store(self, command: Command, result: Result, lookups: Lookups, witness: Witness) -> None:
        # The run's own file is the line filter, which other items cover.
        items = (each for each in result.receipt["file"] if self.scratch not in each)
        paths = witness.paths(items, command.directory)
        if paths is None:
            return
        inputs = {kind: sorted(set(result.receipt.get(kind, ()))) for kind in lookups}
        inputs["file"] = paths
        units = cache_folder("NEVERC_UNITS_DIR", "units")
        try:
            records = {name: read_text(units / name) for name in result.receipt.get("record", ())}
        except OSError:
            return
        entry = {
            "inputs": inputs,
            "digest": witness.snapshot.digest(inputs, command.directory, lookups),
            "stdout": result.stdout,
            "stderr": result.stderr,
            "files": result.files,
            "records": records,
        }
        self.store.put(self.key(command), entry)
