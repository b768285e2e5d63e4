"""Runs clang-tidy in parallel, and remembers by content which files have passed."""

import functools
import json
import os
import re
import shlex
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tools.project import ROOT, cache_dir, run, sha256

PROGRAM = "clang-tidy-22"
INCLUDED_FILE = re.compile(r"^\.+ (.*)\n", re.MULTILINE)
# How a file that is not for the host says so.
OWN_FLAGS = re.compile(r"^// lint with: (.*)$", re.MULTILINE)

# The programs that tests compile are odd on purpose, so they only have to be valid C.
TEST_INPUT_FOLDERS = {"cases", "inputs"}
ONLY_ERRORS = "--checks=-clang-*,-bugprone-*,-misc-*,-performance-*,-readability-*"


def check(sources: list[Path], build: Path) -> bool:
    if not sources:
        return True
    build = build.resolve()
    version = run(PROGRAM, "--version")
    flags = flags_of_build(build)
    # For what is not part of the build: examples, the tests' plugins and the ABI probe.
    other_flags = ["-Wall", f"-I{build}/include", f"-isystem{build}/python/include/python3.12"]

    def check_one(source: Path) -> bool:
        standard = "-std=gnu23" if source.suffix == ".c" else "-std=gnu++17"
        own_flags = " ".join(OWN_FLAGS.findall((ROOT / source).read_text())).split()
        usual = [standard, *other_flags, *own_flags]
        return passes(source, flags.get(ROOT / source, usual), version)

    # The C++ files take longest, so they start first.
    ordered = sorted(sources, key=lambda source: source.suffix != ".cpp")
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return all(list(pool.map(check_one, ordered)))


def flags_of_build(build: Path) -> dict[Path, list[str]]:
    flags = {}
    for entry in json.loads((build / "compile_commands.json").read_bytes()):
        words = shlex.split(entry["command"])
        flags[Path(entry["file"]).resolve()] = words[1 : words.index("-o")]
    return flags


@functools.cache
def digest(path: Path) -> str:
    return sha256((ROOT / path).read_bytes()) if (ROOT / path).is_file() else ""


def passes(source: Path, flags: list[str], version: str) -> bool:
    # Paths are relative to the root, so that checkouts share their records.
    inputs = [source, *(folder / ".clang-tidy" for folder in source.parents)]
    settings = [version, str(source), shlex.join(flags).replace(str(ROOT), "")]
    record = (
        cache_dir() / "clang-tidy" / sha256(*map(str.encode, [*settings, *map(digest, inputs)]))
    )
    if record.exists():
        headers = json.loads(record.read_bytes())
        if all(digest(Path(header)) == known for header, known in headers.items()):
            return True

    checks = [ONLY_ERRORS] if TEST_INPUT_FOLDERS.intersection(source.parts) else []
    command = [PROGRAM, "--quiet", *checks, str(ROOT / source), "--", *flags, "-H"]
    result = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if result.returncode != 0:
        print(result.stdout or INCLUDED_FILE.sub("", result.stderr), end="", flush=True)
        return False

    included = {Path(os.path.normpath(name)) for name in INCLUDED_FILE.findall(result.stderr)}
    ours = [path.relative_to(ROOT) for path in included if path.is_relative_to(ROOT)]
    record.parent.mkdir(parents=True, exist_ok=True)
    draft = record.with_suffix(f".{os.getpid()}")
    draft.write_text(json.dumps({str(path): digest(path) for path in ours}))
    draft.replace(record)
    return True
