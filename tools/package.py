"""Packs a build into an archive that runs wherever it is unpacked."""

import argparse
import platform
import re
import shutil
import sys
import tempfile
from pathlib import Path

from tools.project import ROOT, run, run_tool

SDK = ROOT / "pluginsdk/python"


def linked_archives(build: Path) -> list[Path]:
    """Debian's. The build's own holds files of LLVM, whose notice comes with LLVM's libraries."""
    words = (build / "link-inputs.d").read_text().split()
    archives = [Path(word).resolve() for word in words if re.fullmatch(r"/.*\.a", word)]
    return [archive for archive in archives if not archive.is_relative_to(build.resolve())]


def copy_licences(files: list[Path], folder: Path) -> None:
    """Copies the notices of the Debian packages that the files come from."""
    owners = run("dpkg-query", "--search", *files)
    for package in {line.partition(":")[0] for line in owners.splitlines()}:
        (folder / package).mkdir(parents=True)
        shutil.copy(f"/usr/share/doc/{package}/copyright", folder / package)
    # The notices refer to these texts by name.
    shutil.copytree("/usr/share/common-licenses", folder / "common-licenses", symlinks=True)


def build_wheel(folder: Path) -> None:
    pip = (sys.executable, "-B", "-m", "pip", "--disable-pip-version-check")
    run(*pip, "wheel", "--no-index", "--wheel-dir", folder, SDK)


def assemble(build: Path, prefix: Path) -> None:
    """Fills `prefix` with all that the archive holds."""
    run("cmake", "--install", build, "--prefix", prefix)
    resources = (build / "lib/clang/22").resolve()
    shipped = [
        *linked_archives(build),
        resources / "include/stddef.h",
        *resources.glob("lib/*/*builtins*.a"),
        *(file.resolve() for file in build.glob("lib/neverc/runtimes/**/*") if file.is_symlink()),
    ]
    copy_licences(shipped, prefix / "share/licenses")
    build_wheel(prefix / "pluginsdk")


def pack(build: Path, output: Path) -> Path:
    """Writes the archive and the SDK's wheel into the folder `output`, and returns the archive."""
    (version,) = re.findall(r"^neverc (\S+)$", run(build / "bin/neverc", "--version"), re.MULTILINE)
    name = f"neverc-{version}-linux-{platform.machine()}"
    output.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=output) as scratch:
        assemble(build, Path(scratch, name))
        shutil.copy(next(Path(scratch, name).glob("pluginsdk/*.whl")), output)
        neutral = (
            "--sort=name",
            "--owner=0",
            "--group=0",
            "--numeric-owner",
            "--mode=u+w,go=rX,a-s",
        )
        run("tar", "--create", "--gzip", *neutral, f"--file={name}.tar.gz", name, cwd=scratch)
        return Path(scratch, f"{name}.tar.gz").replace(output / f"{name}.tar.gz")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m tools.package", description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("output", type=Path, help="folder for the archive and the wheel")
    options = parser.parse_args()
    print(pack(options.build.resolve(), options.output.resolve()))


if __name__ == "__main__":
    run_tool(main)
