"""LLVM's own sources, configured as the installed libraries were."""

import json
import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from tools import debian
from tools.project import ToolError, cached, run

INSTALLED = Path("/usr/lib/llvm-22")
PACKAGES = ("llvm-22-dev", "libclang-22-dev", "liblld-22-dev")

# LLD is left out: its generated headers wait for most of LLVM to be built.
SETTINGS = (
    "CMAKE_BUILD_TYPE=Release",
    "CMAKE_C_COMPILER=clang-22",
    "CMAKE_CXX_COMPILER=clang++-22",
    "CMAKE_DISABLE_PRECOMPILE_HEADERS=ON",
    "CMAKE_EXPORT_COMPILE_COMMANDS=ON",
    "LLVM_ENABLE_PROJECTS=clang",
    "LLVM_TARGETS_TO_BUILD=AArch64;ARM;RISCV;X86",
    "LLVM_ENABLE_RTTI=ON",
    "LLVM_ENABLE_PIC=OFF",
    "LLVM_ENABLE_WARNINGS=OFF",
    "LLVM_INCLUDE_BENCHMARKS=OFF",
    "LLVM_INCLUDE_EXAMPLES=OFF",
    "LLVM_INCLUDE_TESTS=OFF",
    f"LLVM_TABLEGEN={INSTALLED}/bin/llvm-tblgen",
    f"LLVM_HEADERS_TABLEGEN={INSTALLED}/bin/llvm-tblgen",
    f"CLANG_TABLEGEN={INSTALLED}/bin/clang-tblgen",
)
# What configuring decides for the whole build. The installed ones take the place of ours.
CONFIGURATION = (
    ("include", "llvm/Config"),
    ("tools/clang/include", "clang/Config"),
)
# A difference in one of these changes the layout of LLVM's classes.
ABI_MACROS = re.compile(
    r"^#define (LLVM_VERSION_\w+|LLVM_ENABLE_ABI_BREAKING_CHECKS) (.*)$", re.MULTILINE
)


@dataclass(frozen=True)
class Unit:
    """One source file, and the archive member that Debian has made of it."""

    source: str
    flags: tuple[str, ...]
    target: str
    archive: str
    member: str


def origin() -> str:
    return debian.origin_of(*PACKAGES)


def abi_macros(folder: Path) -> dict[str, str]:
    headers = ("llvm-config.h", "abi-breaking.h")
    return dict(ABI_MACROS.findall("".join((folder / name).read_text() for name in headers)))


def check_same_release(configured: Path, installed: Path) -> None:
    ours, theirs = abi_macros(configured), abi_macros(installed)
    if differences := [name for name in theirs if ours.get(name) != theirs[name]]:
        name = differences[0]
        raise ToolError(
            f"LLVM's source package does not match the installed libraries: {name} is "
            f"{ours.get(name)} in the source, and {theirs[name]} in {installed}"
        )


def configure(source: Path, build: Path) -> None:
    print("Configuring LLVM's sources", flush=True)
    run("cmake", "-G", "Ninja", "-S", source / "llvm", "-B", build, *(f"-D{s}" for s in SETTINGS))
    check_same_release(build / "include/llvm/Config", INSTALLED / "include/llvm/Config")
    for parent, folder in CONFIGURATION:
        for header in (INSTALLED / "include" / folder).iterdir():
            (build / parent / folder / header.name).write_bytes(header.read_bytes())


class Sources:
    def __init__(self) -> None:
        self.root = debian.patched_source(origin())
        self.build = cached(
            f"tuning/{self.root.name}/configured", lambda b: configure(self.root, b)
        )

    def units(self) -> dict[str, Unit]:
        """By their path in the source package."""
        units = {}
        for entry in json.loads((self.build / "compile_commands.json").read_bytes()):
            words, file = shlex.split(entry["command"]), Path(entry["file"])
            output = words[words.index("-o") + 1]
            library = re.search(r"CMakeFiles/(?:obj\.)?(\w+)\.dir/", output)
            if library and file.suffix == ".cpp" and file.is_relative_to(self.root):
                source = str(file.relative_to(self.root))
                flags = tuple(words[1 : words.index("-o")])
                names = f"lib{library[1]}.a", Path(output).name
                units[source] = Unit(source, flags, output, *names)
        return units

    def generate_headers(self, units: list[Unit]) -> None:
        """Makes what the units need in order to compile, and nothing else."""
        prerequisites = set()
        for unit in units:
            library = re.findall(r"CMakeFiles/([\w.]+)\.dir/", unit.target)[0]
            prerequisites.add(f"cmake_object_order_depends_target_{library}")
        run("ninja", "-C", self.build, *sorted(prerequisites))
