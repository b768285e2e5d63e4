"""Has the plugins check the project as a whole, from the facts that its compiles have written."""

from __future__ import annotations

import json
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from neverc_plugin._database import Unit, read_units
from neverc_plugin._merged_report import Outcome, new_log

OTHER_LANGUAGES = (".cc", ".cpp", ".cxx", ".m", ".s", ".S")


def facts_of(outcome: Outcome) -> str:
    """Those of a compile that has failed may be incomplete."""
    return "" if outcome.failed else outcome.facts


def _refusal(reason: str) -> Outcome:
    text = f"the whole project is not checked, since {reason}"
    result = {"ruleId": "compiler", "level": "error", "message": {"text": text}}
    return Outcome(True, "", f"neverc: error: {text}\n", new_log([result]))


def _files_of(facts: str) -> list[Path]:
    unit = json.loads(facts.split("\n", 2)[1])
    paths = ((unit["root"], each["path"]) for each in unit["files"])
    return [Path(*(unquote(x, errors="surrogateescape") for x in parts)) for parts in paths]


def _kept_to(
    only: Sequence[str], facts: Mapping[Unit, str], flags: Sequence[str], scratch: Path
) -> list[str]:
    """The flags, with one line filter that also leaves out the files that --only has."""
    filters = [each for each in flags if each.startswith("--line-filter=")]
    entries: list[dict[str, Any]] = [
        entry for each in filters for entry in json.loads(Path(each.partition("=")[2]).read_bytes())
    ]
    if not filters:
        files = {file for each in facts.values() for file in _files_of(each)}
        entries = [{"name": str(each)} for each in files]
    kept = [each for each in entries if any(text in each["name"] for text in only)]
    (scratch / "lines.json").write_text(json.dumps(kept))
    return [*(each for each in flags if each not in filters), f"--line-filter={scratch}/lines.json"]


def check(
    command: Sequence[str], facts: Mapping[Unit, str], only: Sequence[str], database: Path
) -> Outcome:
    if failed := [unit for unit in facts if not facts[unit]]:
        return _refusal(f"{failed[0].file} has errors")
    if "--whole-project" not in command and (others := read_units(database, OTHER_LANGUAGES)):
        return _refusal(f"{others[0].file} is not C; add '-- --whole-project' to go on without it")
    with tempfile.TemporaryDirectory(prefix="neverc-run-") as folder:
        joined, sarif = Path(folder, "all.facts"), Path(folder, "project.sarif")
        with joined.open("w", encoding="utf-8") as stream:
            stream.writelines(facts.values())
        if only:
            command = _kept_to(only, facts, command, Path(folder))
        done = subprocess.run(
            [*command, f"--facts-from={joined}", "--whole-project", f"--sarif={sarif}"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="surrogateescape",
            check=False,
        )
        log = json.loads(sarif.read_bytes()) if sarif.exists() else new_log()
    if done.returncode not in (0, 1):
        return _refusal(f"the compiler exited with {done.returncode}\n{done.stderr}".rstrip())
    # The report has them already, from the compiles.
    log["runs"][0].pop("properties", None)
    return Outcome(done.returncode != 0, done.stdout, done.stderr, log)
