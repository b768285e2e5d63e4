"""Checks that calls between the compiler's folders go down only.

It reads the objects' symbols, because includes do not show every call: a domain's functions are
also declared in the generated headers and in neverc/engine.
"""

import json
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tools.project import ROOT, run

DOMAINS = (
    *("core", "architecture", "source", "ast", "sema", "paths", "prep"),
    *("ir", "target", "mc", "mir", "object", "incremental", "split", "link", "lto", "diagnostics"),
    *("patterns", "project"),
)
# Lowest first. A folder may use the ones before it.
LAYERS = (
    "neverc/host",
    "neverc/job",
    *(f"neverc/domains/{domain}" for domain in DOMAINS),
    "neverc/driver",
)
ADAPTER_PREFIX = "engine_"


@dataclass
class Unit:
    """A source file, and the global symbols of its object."""

    source: Path
    defines: set[str]
    uses: set[str]

    @property
    def is_adapter(self) -> bool:
        return self.source.is_relative_to("llvm")

    @property
    def layer(self) -> int | None:
        return next((i for i, each in enumerate(LAYERS) if self.source.is_relative_to(each)), None)


def read_unit(source: Path, object_file: Path) -> Unit:
    listing = run("llvm-nm-22", "--extern-only", "--portability", object_file)
    kinds = dict(line.split()[:2] for line in listing.splitlines())
    uses = {name for name, kind in kinds.items() if kind in "Uwv"}
    return Unit(source, kinds.keys() - uses, uses)


def read_units(build: Path, root: Path) -> Iterator[Unit]:
    """The hand-written parts of the compiler. Generated code may call any of them."""
    for entry in json.loads((build / "compile_commands.json").read_bytes()):
        words = shlex.split(entry["command"])
        object_file = Path(words[words.index("-o") + 1])
        if {"neverc.dir", "neverc-engine.dir"} & set(object_file.parts):
            source = Path(entry["file"]).resolve().relative_to(root)
            yield read_unit(source, entry["directory"] / object_file)


def fault_of_use(user: Unit, symbol: str, owner: Unit, declared: set[str]) -> str | None:
    if user.is_adapter != owner.is_adapter:
        if symbol not in declared:
            return "which no header in neverc/engine declares"
        if symbol.startswith(ADAPTER_PREFIX) != owner.is_adapter:
            return f"but the names of adapters, and no others, start with {ADAPTER_PREFIX}"
    elif user.layer is not None and owner.layer is not None and user.layer < owner.layer:
        return "which is in a higher layer"
    return None


def find_faults(build: Path, root: Path = ROOT) -> Iterator[str]:
    units = list(read_units(build, root))
    headers = (root / "neverc/engine").glob("*.h")
    declared = {word for header in headers for word in re.findall(r"\w+", header.read_text())}
    owners = {symbol: unit for unit in units for symbol in unit.defines}
    for user in units:
        if not user.is_adapter and user.layer is None:
            yield f"{user.source}: error: its folder has no place in tools/lint/layers.py"
        for symbol in sorted(user.uses & owners.keys()):
            if fault := fault_of_use(user, symbol, owners[symbol], declared):
                yield f"{user.source}: error: uses {symbol} of {owners[symbol].source}, {fault}"


def check(build: Path) -> bool:
    faults = list(find_faults(build))
    for fault in faults:
        print(fault)
    return not faults
