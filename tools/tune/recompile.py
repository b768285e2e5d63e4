"""Compiles LLVM's hot files again, with a profile and for ThinLTO.

The results are kept in the cache. An archive of them goes ahead of Debian's on the link.
"""

import argparse
import os
import re
import tempfile
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path

from tools.project import cache_dir, cached, run, run_tool, sha256
from tools.tune import llvm_source, workload
from tools.tune.hot_files import LIST
from tools.wrappers import wrapped_symbols

# For each hot file, what has been made of it.
Files = dict[str, Path]

CLANG = "clang++-22"
HOT_FILES = [line for line in LIST.read_text().splitlines() if not line.startswith("#")]
# What a change in these would make the compiler do differently is trained and compiled afresh.
RECIPE = (LIST, Path(workload.__file__), *sorted(workload.INPUTS.iterdir()))

CODE = ("-O3", "-fno-pie", "-ffunction-sections", "-fdata-sections")
# Parsing is over half of the work, so both later steps start from its result.
PARSE = ("-emit-llvm", "-Xclang", "-disable-llvm-passes", "-flto=thin")


def make_each(folder: str, suffix: str, verb: str, make: Callable[[str, Path], object]) -> Files:
    """Makes a file from each hot one. A build that was interrupted goes on where it stopped."""
    kept = cache_dir() / folder
    kept.mkdir(parents=True, exist_ok=True)
    files = {source: kept / (source.replace("/", "-") + suffix) for source in HOT_FILES}
    # Clang gives an output its name only once it is whole.
    if missing := [source for source in HOT_FILES if not files[source].exists()]:
        print(f"{verb} {len(missing)} of LLVM's files", flush=True)
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            list(pool.map(lambda source: make(source, files[source]), missing))
    return files


class Recompilation:
    def __init__(self) -> None:
        settings = (llvm_source.origin(), *llvm_source.SETTINGS, *CODE, *PARSE)
        self.release = f"tuning/{sha256(*map(str.encode, settings))[:12]}"
        self.trained = f"{self.release}/{sha256(*map(Path.read_bytes, RECIPE))[:12]}"

    @cached_property
    def parsed(self) -> Files:
        sources = llvm_source.Sources()
        units = sources.units()
        sources.generate_headers([units[source] for source in HOT_FILES])
        # The path would otherwise end up in messages, and in the names of static functions.
        prefix = f"-ffile-prefix-map={sources.root}/="

        def parse(source: str, output: Path) -> None:
            flags = (*units[source].flags, *CODE, *PARSE, prefix)
            run(CLANG, *flags, "-c", source, "-o", output, cwd=sources.root)

        return make_each(f"{self.release}/parsed", ".bc", "Parsing", parse)

    def compile(self, verb: str, folder: str, *flags: str) -> Files:
        parsed = self.parsed

        def compile_file(source: str, output: Path) -> None:
            run(CLANG, *CODE, *flags, "-c", parsed[source], "-o", output)

        return make_each(folder, ".o", verb, compile_file)

    def instrumented(self) -> Files:
        # Counters go in after the first inlining, which is the same at every level from -O2 up.
        return self.compile("Instrumenting", f"{self.release}/instrumented", "-fprofile-generate")

    def profile(self, trainee: Path) -> Path:
        def train(folder: Path) -> None:
            print("Training them", flush=True)
            folder.mkdir()
            python = (trainee.parents[1] / "lib/neverc/python-bridge.so").exists()
            with tempfile.TemporaryDirectory() as scratch:
                settings = os.environ | {"LLVM_PROFILE_FILE": f"{scratch}/%m.profraw"}
                for arguments in workload.commands(python=python):
                    run(trainee, *arguments, cwd=scratch, env=settings)
                counts = Path(scratch).glob("*.profraw")
                run("llvm-profdata-22", "merge", *counts, "-o", folder / "llvm.profdata")

        return cached(f"{self.trained}/profile", train) / "llvm.profdata"

    def optimised(self, trainee: Path) -> Files:
        flags = ("-flto=thin", f"-fprofile-use={self.profile(trainee)}")
        return self.compile("Optimising", f"{self.trained}/optimised", *flags)

    @property
    def is_trained(self) -> bool:
        return (cache_dir() / f"{self.trained}/profile.complete").exists()


def uses_any(bitcode: Path, defined: list[str]) -> bool:
    text = run("llvm-dis-22", bitcode, "-o", "-")
    return any(len(re.findall(rf"@{symbol}\b", text)) > 1 for symbol in defined)


def write_archive(objects: Files, parsed: Files, wrap_options: Path, archive: Path) -> None:
    """A file that uses a wrapped function of its own stays Debian's, so that the same calls of it
    are inlined. The linker keeps ThinLTO from inlining one into other files."""
    wrapped = wrapped_symbols(wrap_options)
    listing = run("llvm-nm-22", "--defined-only", "--just-symbol-name", "-A", *objects.values())
    defined = defaultdict(list)
    for line in listing.splitlines():
        file, _, symbol = line.rpartition(": ")
        if symbol.strip() in wrapped:
            defined[Path(file)].append(symbol.strip())
    members = [
        member
        for source, member in objects.items()
        if not (member in defined and uses_any(parsed[source], defined[member]))
    ]
    archive.unlink(missing_ok=True)
    run("llvm-ar-22", "qc", archive, *sorted(members))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m tools.tune.recompile", description=__doc__)
    steps = parser.add_subparsers(dest="step", required=True)
    steps.add_parser("state", help="print whether there is a profile, and a folder for ThinLTO")
    for name in ("instrumented", "optimised"):
        step = steps.add_parser(name, help=f"write an archive of the {name} files")
        step.add_argument("archive", type=Path)
        step.add_argument("--wrap-options", type=Path, required=True)
        step.add_argument("--trainee", type=Path, help="the compiler with the instrumented files")
    options = parser.parse_args()
    work = Recompilation()
    if options.step == "state":
        print(f"{work.is_trained};{cache_dir() / work.trained / 'thinlto'}")
        return
    counting = options.step == "instrumented"
    objects = work.instrumented() if counting else work.optimised(options.trainee)
    write_archive(objects, work.parsed, options.wrap_options, options.archive)


if __name__ == "__main__":
    run_tool(main)
