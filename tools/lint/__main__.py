"""Runs clang-format, ruff, mypy, clang-tidy and the check of layers on files, or on everything."""

import argparse
import subprocess
import sys
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from tools import conda
from tools.lint import clang_tidy, layers
from tools.project import ROOT, run, run_tool

TYPED_FOLDERS = ("tools", "bench", "pluginsdk")


def project_files(paths: list[Path]) -> list[Path]:
    """The files under `paths` that git does not ignore, relative to the project's root."""
    command = ("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--")
    listing = run(*command, *(path.resolve(strict=True) for path in paths), cwd=ROOT)
    return sorted({Path(name) for name in listing.split("\0") if (ROOT / name).is_file()})


def passes(command: Sequence[str | Path], files: list[Path]) -> bool:
    return not files or subprocess.run([*command, *files], cwd=ROOT, check=False).returncode == 0


def is_in_compiler(path: Path) -> bool:
    return path.parts[0] in ("neverc", "llvm")


def typed_programs(python: list[Path]) -> list[list[Path]]:
    """Files for each run of mypy. A folder of scripts is a program with module names of its own."""
    programs = defaultdict(list)
    for path in python:
        is_source = any(map(path.is_relative_to, TYPED_FOLDERS))
        if is_source and not path.name.startswith("test_"):
            in_package = (ROOT / path.parent / "__init__.py").exists()
            has_stub = path.suffix == ".py" and (ROOT / path.with_suffix(".pyi")).exists()
            if not has_stub:
                programs[Path() if in_package else path.parent].append(path)
    return list(programs.values())


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m tools.lint", description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path)
    parser.add_argument("--format", action="store_true", help="rewrite the files instead")
    parser.add_argument("--build-dir", type=Path, default=ROOT / "build", help="a finished build")
    options = parser.parse_args()
    if missing := [str(path) for path in options.paths if not path.exists()]:
        parser.error(f"no such file: {', '.join(missing)}")

    files = project_files(options.paths)
    native = [path for path in files if path.suffix in (".c", ".cpp", ".h")]
    python = [path for path in files if path.suffix in (".py", ".pyi")]
    programs = conda.environment("lint") / "bin"
    ruff = (programs / "ruff", "--quiet")
    if options.format:
        results = [
            passes(["clang-format-22", "-i"], native),
            passes([*ruff, "check", "--force-exclude", "--fix-only"], python),
            passes([*ruff, "format", "--force-exclude"], python),
        ]
    else:
        mypy = (programs / "mypy", "--no-error-summary")
        results = [
            passes(["clang-format-22", "--dry-run", "--Werror"], native),
            passes([*ruff, "check", "--force-exclude", "--output-format=concise"], python),
            passes([*ruff, "format", "--force-exclude", "--diff"], python),
            *(passes(mypy, program) for program in typed_programs(python)),
            clang_tidy.check([path for path in native if path.suffix != ".h"], options.build_dir),
            not any(map(is_in_compiler, native)) or layers.check(options.build_dir),
        ]
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    run_tool(main)
