"""Validates an unpacked CPython and copies the part of it that plugins can use."""

import re
import shutil
from pathlib import Path

from tools.elf import needed_libraries, strip_debug_info
from tools.project import ToolError, run, sha256

VERSION = "3.12.10"
INTERPRETER = "bin/python3.12"
LIBRARY = "lib/libpython3.12.so.1.0"
HEADERS = "include/python3.12"
STDLIB = "lib/python3.12"
LICENCES = "share/licenses"
COMPILE_BYTECODE = Path(__file__).with_name("compile_bytecode.py")

# Whatever was staged by other code is staged again.
RECIPE = Path(__file__).read_bytes() + COMPILE_BYTECODE.read_bytes()

# ensurepip and venv stay: they make the environments that plugins take packages from.
LEFT_OUT = shutil.ignore_patterns(
    *("site-packages", "config-3.12*", "*.opt-?.pyc", "*.orig", "lib2to3", "pydoc_data"),
    *("test", "_test*", "_ctypes_test.*", "_xx*", "xx*", "__phello__"),
    *("tkinter", "_tkinter.*", "idlelib", "turtle.*", "turtledemo"),
    *("curses", "_curses*", "readline.*"),
    *("crypt.*", "_crypt.*", "nis.*", "spwd.*", "ossaudiodev.*"),
)


def validate(root: Path) -> None:
    if not (root / INTERPRETER).is_file():
        others = sorted(path.name for path in root.glob("bin/python3.*[0-9]"))
        found = f"it has {others[-1]}" if others else f"it has no {INTERPRETER}"
        raise ToolError(f"{root} is not an unpacked CPython {VERSION}: {found}")
    for header in ("Python.h", "pyconfig.h", "patchlevel.h"):
        if not (root / HEADERS / header).is_file():
            raise ToolError(f"{root} lacks the development headers: no {HEADERS}/{header}")
    patchlevel = (root / HEADERS / "patchlevel.h").read_text()
    if (version := "".join(re.findall(r'define PY_VERSION\s+"(.*)"', patchlevel))) != VERSION:
        raise ToolError(f"{root} holds CPython {version}, but neverc needs exactly {VERSION}")
    if not (root / LIBRARY).is_file():
        raise ToolError(f"{root} has no {LIBRARY}: CPython must be built with --enable-shared")
    if not (root / STDLIB / "os.py").is_file():
        raise ToolError(f"{root} has no standard library in {STDLIB}")


def stage(root: Path, destination: Path) -> None:
    root, destination = root.resolve(), destination.resolve()
    if root.is_relative_to(destination) or destination.is_relative_to(root):
        raise ToolError(f"{root} would be modified by staging it in {destination}: move it")
    validate(root)
    stamp = destination / ".staged"
    identity = sha256(RECIPE, bytes(root), (root / LIBRARY).read_bytes())
    if stamp.exists() and stamp.read_text() == identity:
        return
    shutil.rmtree(destination, ignore_errors=True)
    copy_files(root, destination)
    run(root / INTERPRETER, "-I", "-S", "-B", COMPILE_BYTECODE, destination / STDLIB)
    stamp.write_text(identity)


def copy_files(root: Path, destination: Path) -> None:
    shutil.copytree(root / STDLIB, destination / STDLIB, ignore=LEFT_OUT)
    shutil.copytree(root / HEADERS, destination / HEADERS)
    if (root / LICENCES).is_dir():
        shutil.copytree(root / LICENCES, destination / LICENCES)
    (destination / STDLIB / "site-packages").mkdir()
    (destination / "bin").mkdir()

    modules = sorted(destination.glob(f"{STDLIB}/lib-dynload/*.so"))
    binaries = [INTERPRETER, LIBRARY, *(str(path.relative_to(destination)) for path in modules)]
    for name, path in needed_libraries(root / binary for binary in binaries).items():
        if path.is_relative_to(root):
            shutil.copy2(path, destination / "lib" / name)
    for binary in (INTERPRETER, LIBRARY):
        shutil.copy2(root / binary, destination / binary)
    strip_debug_info(destination / binary for binary in binaries)

    (destination / "bin/python3").symlink_to(Path(INTERPRETER).name)
    (destination / "lib/libpython3.12.so").symlink_to(Path(LIBRARY).name)
