"""The ELF targets, each with what it takes to build a program that runs under qemu-user."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.support.paths import CLANG
from tests.support.workspace import Workspace


@dataclass(frozen=True)
class ElfTarget:
    """A target without an operating system names GCC's triple and its variant of the libraries."""

    name: str
    architecture: str
    options: str
    toolchain: str = ""
    variant: str = ""

    @property
    def is_bare(self):
        return bool(self.toolchain)

    def workspace(self, folder):
        """Both its `neverc` and its `clang` build for this target."""
        flags = self.options.split()
        linking = ["-fuse-ld=lld"]
        if self.is_bare:
            flags += ["-isystem", f"/usr/lib/picolibc/{self.toolchain}/include"]
            linking += self._bare_libraries(folder, flags)
        work = Workspace(folder, *flags, *linking, "-Qunused-arguments")
        work.target = self
        return work

    def _bare_libraries(self, folder, flags):
        runtime = folder / "bare_runtime.o"
        source = Path(__file__).parent / "inputs/bare_runtime.c"
        subprocess.run(
            [CLANG, *flags, "-std=gnu23", "-O1", "-c", source, "-o", runtime], check=True
        )
        (libgcc,) = Path("/usr/lib/gcc", self.toolchain).glob(f"*.*.*/{self.variant}/libgcc.a")
        libc = f"/usr/lib/picolibc/{self.toolchain}/lib/{self.variant}/libc.a"
        return ["-nostdlib", "-static", f"-Wl,{runtime},{libc},{libgcc}"]


ELF_TARGETS = (
    ElfTarget("x86_64", "x86_64", "--target=x86_64-linux-gnu"),
    ElfTarget("i386", "i386", "--target=i686-linux-gnu"),
    ElfTarget("aarch64", "aarch64", "--target=aarch64-linux-gnu"),
    ElfTarget("arm", "arm", "--target=armv7a-linux-gnueabihf"),
    ElfTarget("thumb2", "arm", "--target=armv7a-linux-gnueabihf -mthumb"),
    ElfTarget("thumb1", "arm", "--target=thumbv6m-none-eabi", "arm-none-eabi", "thumb/v6-m/nofp"),
    ElfTarget(
        "riscv32",
        "riscv32",
        "--target=riscv32-unknown-elf -march=rv32imac -mabi=ilp32",
        "riscv64-unknown-elf",
        "rv32imac/ilp32",
    ),
    ElfTarget("riscv64", "riscv64", "--target=riscv64-linux-gnu"),
)


def on_targets(*quick, among=ELF_TARGETS):
    """Runs a test for each target, as `cross`. Only the named ones are in `make test`."""
    assert "riscv32" not in quick, "only `make campaign` installs its C library, which takes 1 GB"
    cases = [
        pytest.param(each, id=each.name, marks=() if each.name in quick else pytest.mark.campaign)
        for each in among
    ]
    return pytest.mark.parametrize("cross", cases, indirect=True)


def of_architecture(*architectures):
    return [each for each in ELF_TARGETS if each.architecture in architectures]
