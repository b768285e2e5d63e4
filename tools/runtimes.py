"""Bundles the run-time libraries of neverc/runtimes.ini, as far as this system has them."""

import argparse
import configparser
import shutil
from collections.abc import Iterator
from pathlib import Path

from tools.project import ROOT, run, run_tool

INDEX = ROOT / "neverc/runtimes.ini"


def system_files(family: configparser.SectionProxy) -> Iterator[tuple[Path, Path]]:
    """Each file's place in the family's folder, and the system's file."""
    versions = sorted(Path("/").glob(family["source"].removeprefix("/")))
    variants = [key.removeprefix("variant.") for key in family if key.startswith("variant.")]
    for variant in (variants or ["."]) if versions else ():
        for pattern in family["files"].split():
            for file in (versions[-1] / variant).glob(pattern):
                yield Path(variant, file.name), file.resolve()


def bundle(folder: Path, objcopy: Path | None) -> None:
    """Links to the system's files, or with `objcopy` copies them without debug information."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    shutil.copy(INDEX, folder)
    families = configparser.ConfigParser(delimiters="=", interpolation=None)
    families.read(INDEX)
    for name, family in families.items():
        for place, file in system_files(family) if "source" in family else ():
            bundled = folder / name / place
            bundled.parent.mkdir(parents=True, exist_ok=True)
            if not objcopy:
                bundled.symlink_to(file)
            elif file.suffix == ".a":
                run(objcopy, "--strip-debug", file, bundled)
            else:
                shutil.copy(file, bundled)
            bundled.with_name("libgcc_s.a").write_text(family["libgcc_s"] + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m tools.runtimes", description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--copy-with", type=Path, metavar="OBJCOPY", help="copy, do not link")
    options = parser.parse_args()
    bundle(options.folder, options.copy_with)


if __name__ == "__main__":
    run_tool(main)
