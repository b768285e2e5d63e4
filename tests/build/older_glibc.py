"""The oldest system that the archive runs on, made of conda-forge's sysroot for glibc 2.34."""

import re

from tools import conda
from tools.project import run

# Those of RHEL 9. Ubuntu 22.04 has the same or later.
OLDEST = {"GLIBC": (2, 34), "GLIBCXX": (3, 4, 29), "CXXABI": (1, 3, 13), "GCC": (7, 0, 0)}


def sysroot():
    return conda.environment("glibc") / "x86_64-conda-linux-gnu/sysroot"


def cxx_libraries():
    """Debian's libstdc++ and libgcc_s need Debian's glibc."""
    return conda.environment("glibc") / "lib"


def loader(*, cxx_runtime=False):
    """The command that runs a program on the sysroot's libraries, and binds every symbol first."""
    folders = [sysroot() / "lib64", *([cxx_libraries()] if cxx_runtime else [])]
    search = ("--inhibit-cache", "--library-path", ":".join(map(str, folders)))
    return ("env", "-i", "LD_BIND_NOW=1", sysroot() / "lib64/ld-linux-x86-64.so.2", *search)


def link_options():
    """The sysroot has the C library alone, so GCC's start files are still the system's."""
    return (f"--sysroot={sysroot()}", "--gcc-toolchain=/usr", f"-L{cxx_libraries()}")


def is_too_new(version):
    family, _, number = version.partition("_")
    if family not in OLDEST:
        return False
    # Such as GLIBC_ABI_DT_RELR.
    if not re.fullmatch(r"[\d.]+", number):
        return True
    return tuple(map(int, number.split("."))) > OLDEST[family]


def needed_versions(*binaries):
    return set(re.findall(r"Name: (\S+) +Flags:", run("llvm-readelf-22", "-V", *binaries)))


def is_elf(path):
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"
