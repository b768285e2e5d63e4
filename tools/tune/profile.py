"""Records which way the compiler's branches go on the training workload."""

import os
import struct
from collections import Counter
from pathlib import Path

from tools.project import run
from tools.tune.workload import Arguments

BOLT = "/usr/lib/llvm-22/bin/llvm-bolt"
MERGE = "/usr/lib/llvm-22/bin/merge-fdata"

# `struct function` in census.c.
CENSUS_RECORD = struct.Struct("=QII")


def run_workload(compiler: Path, workload: list[Arguments], preload: str, scratch: Path) -> None:
    library = scratch / f"{preload}.so"
    source = Path(__file__).with_name(f"{preload}.c")
    run("clang-22", "-std=gnu23", "-O2", "-shared", "-fPIC", source, "-o", library)
    # The loader splits LD_PRELOAD at spaces, so the path is relative.
    settings = {"LD_PRELOAD": f"./{library.name}", "NEVERC_CENSUS": "census"}
    for arguments in workload:
        run(compiler, *arguments, cwd=scratch, env=os.environ | settings)


def function_names(compiler: Path) -> dict[int, list[str]]:
    """By address, as BOLT spells them: it numbers the local symbols that share a name."""
    names: dict[int, list[str]] = {}
    local_count: Counter[str] = Counter()
    for line in run("llvm-readelf-22", "--symbols", compiler).splitlines():
        match line.split():
            case [_, address, size, "FUNC", binding, _, _, name] if size != "0":
                if binding == "LOCAL":
                    local_count[name] += 1
                    name = f"{name}/{local_count[name]}"
                names.setdefault(int(address, 16), []).append(name)
    return names


def functions_that_run(compiler: Path, workload: list[Arguments], scratch: Path) -> list[str]:
    names = function_names(compiler)
    census = scratch / "census"
    census.write_bytes(b"".join(CENSUS_RECORD.pack(address, 0, 0) for address in sorted(names)))
    run_workload(compiler, workload, "census", scratch)
    records = CENSUS_RECORD.iter_unpack(census.read_bytes())
    return [name for address, _, ran in records if ran for name in names[address]]


def record(compiler: Path, workload: list[Arguments], scratch: Path) -> Path:
    """`scratch` must lie beside the compiler's folder, for the copy in it to find its files."""
    # Instrumenting all of Clang takes 16 GB, and most of it never runs on C.
    print("Finding the functions that run", flush=True)
    chosen = scratch / "functions.txt"
    chosen.write_text("\n".join(functions_that_run(compiler, workload, scratch)) + "\n")

    print("Counting their branches", flush=True)
    instrumented = scratch / "neverc"
    run(
        *(BOLT, compiler, "-o", instrumented, "--instrument", f"--funcs-file-no-regex={chosen}"),
        *("--instrumentation-file=run", "--instrumentation-file-append-pid"),
    )
    run_workload(instrumented, workload, "write_profile", scratch)
    profile = scratch / "merged.fdata"
    run(MERGE, *scratch.glob("run.*.fdata"), "-o", profile)
    return profile
