"""Links in the functions that take over LLVM's (NEVERC_WRAP), and checks that LLVM calls each.

A wrapper whose function has gone, or is no longer called, would otherwise just never run.
"""

import argparse
from pathlib import Path

from tools.project import ToolError, run, run_tool, sha256

PREFIX = "__wrap_"
WRAP_OPTION = "-Wl,--wrap="


def write_options(nm: Path, objects: list[Path], options: Path) -> None:
    """Naming the wrapper as undefined keeps it, so the linker must find the function it calls."""
    names = run(nm, "--defined-only", "--just-symbol-name", *objects).split()
    wrappers = [name for name in names if name.startswith(PREFIX)]
    options.write_text(
        "".join(f"{WRAP_OPTION}{name.removeprefix(PREFIX)}\n-Wl,-u,{name}\n" for name in wrappers)
    )


def wrapped_symbols(options: Path) -> set[str]:
    lines = options.read_text().splitlines()
    return {line.removeprefix(WRAP_OPTION) for line in lines if line.startswith(WRAP_OPTION)}


def linked_members(extractions: Path) -> set[tuple[str, str]]:
    """Each archive and member in LLD's --why-extract report, which lies where the link ran."""
    rows = [line.split("\t") for line in extractions.read_text().splitlines()[1:]]
    parts = [extracted.removesuffix(")").rpartition("(") for _, extracted, _ in rows]
    return {(str(extractions.parent / archive), member) for archive, _, member in parts}


def called_symbols(nm: Path, members: set[tuple[str, str]]) -> set[str]:
    archives = sorted({archive for archive, _ in members})
    listing = run(nm, "--undefined-only", "--just-symbol-name", "--print-file-name", *archives)
    places = {f"{archive}:{member}:" for archive, member in members}
    rows = (line.rpartition(" ") for line in listing.splitlines())
    return {symbol for place, _, symbol in rows if place.rstrip() in places}


def check_calls(nm: Path, options: Path, extractions: Path) -> None:
    wrapped = wrapped_symbols(options)
    members = linked_members(extractions)
    # Reading the archives takes seconds, and most links change neither them nor the wrappers.
    versions = {(archive, Path(archive).stat().st_mtime_ns) for archive, _ in members}
    state = sha256(repr([sorted(wrapped), sorted(members), sorted(versions)]).encode())
    stamp = options.with_suffix(".checked")
    if stamp.exists() and stamp.read_text() == state:
        return
    if uncalled := sorted(wrapped - called_symbols(nm, members)):
        names = run(nm.with_name("llvm-cxxfilt"), *uncalled)
        raise ToolError(
            "neverc wraps these functions, but nothing that it links from LLVM calls them:\n"
            f"{names}docs/seams.md says what each wrapper is for."
        )
    stamp.write_text(state)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nm", type=Path, required=True, help="LLVM's llvm-nm")
    parser.add_argument("--options", type=Path, required=True, help="the linker's response file")
    step = parser.add_mutually_exclusive_group(required=True)
    step.add_argument("--objects", type=Path, nargs="+", help="write the options for these")
    step.add_argument("--check", type=Path, help="check the link that gave this --why-extract file")
    arguments = parser.parse_args()
    if arguments.objects:
        write_options(arguments.nm, arguments.objects, arguments.options)
    else:
        check_calls(arguments.nm, arguments.options, arguments.check)


if __name__ == "__main__":
    run_tool(main)
