"""Runs the generator: python3 -m tools.generate --help."""

from __future__ import annotations

import argparse
import hashlib
import sys
from collections.abc import Mapping
from pathlib import Path

from . import schema
from .bridge import bridge_source
from .conveniences import check_python_names, read_conveniences
from .headers import read_headers
from .lock import abi_facts
from .model import NOTICE, DeclarationError
from .names import assign_name_sets, names_module
from .reference import reference_pages
from .sdk import sdk_files
from .stubs import Stubs
from .thunks import host_files

ROOT = Path(__file__).resolve().parents[2]
INCLUDE = ROOT / "pluginsdk/include"
SDK = ROOT / "pluginsdk/python"
PACKAGE = SDK / "neverc_plugin"
LITTER = {"__pycache__", "build", ".mypy_cache", "neverc_plugin.egg-info"}


def write(folder: Path, files: Mapping[str, str]) -> None:
    """Leaves unchanged files alone, so that nothing is rebuilt for them."""
    for name, text in files.items():
        path = folder / name
        if not path.exists() or path.read_text() != text:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)


def read(folder: Path) -> dict[str, str]:
    paths = [path.relative_to(folder) for path in folder.rglob("*") if path.is_file()]
    return {str(path): (folder / path).read_text() for path in paths if not LITTER & {*path.parts}}


def mirror(folder: Path, files: Mapping[str, str]) -> None:
    write(folder, files)
    for stale in read(folder).keys() - files.keys():
        (folder / stale).unlink()


def generate(build: Path | None, *, refresh: bool, lock: bool) -> None:
    abi = read_headers(INCLUDE)
    abi.conveniences = read_conveniences(PACKAGE / "_conveniences")
    check_python_names(abi)
    phases = schema.read_schema(ROOT / "neverc/schema")
    schema.check_frames(abi, phases)
    facts = "".join(f"{fact}\n" for fact in abi_facts(abi, phases))
    digest = hashlib.sha256(facts.encode()).hexdigest()[:16]
    assign_name_sets(abi)
    python = {**sdk_files(abi, phases, digest), "objects.pyi": Stubs(abi, phases).text()}
    if refresh:
        # The names come from all over the sources, so a build takes them as they are checked in.
        write(PACKAGE, {**python, "names.py": names_module(abi)})
    if lock:
        write(ROOT, {"pluginsdk/abi.lock": f"# {NOTICE}\n{facts}"})
    if not build:
        return
    native = {
        **host_files(abi),
        "schema/phase_ids.h": schema.phase_ids(phases),
        "schema/phase_infos.c": schema.phase_table(phases),
        "python/abi_infos.c": bridge_source(abi, digest),
        "abi_facts.txt": facts,
    }
    mirror(build / "generated", native)
    mirror(build / "include", {**read(INCLUDE), "neverc/phases.h": schema.public_header(phases)})
    mirror(build / "share/doc/neverc/reference", reference_pages(abi, phases))
    staged = {f"neverc_plugin/{name}": text for name, text in python.items()}
    mirror(build / "pluginsdk/python", {**read(SDK), **staged})


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m tools.generate")
    parser.add_argument("--build", type=Path, help="write everything into this build folder")
    parser.add_argument("--refresh", action="store_true", help="rewrite the checked-in files")
    parser.add_argument("--lock", action="store_true", help="record the ABI as released")
    arguments = parser.parse_args()
    try:
        generate(arguments.build, refresh=arguments.refresh, lock=arguments.lock)
    except DeclarationError as error:
        sys.exit(f"error: {error}")


main()
