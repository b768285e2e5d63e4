"""The build backend of neverc-plugin. It needs only the standard library, and so no network.

pip calls it with the folder of pyproject.toml as the working directory.
"""

import base64
import hashlib
import io
import tarfile
import tomllib
import zipfile
from pathlib import Path

PROJECT = tomllib.loads(Path("pyproject.toml").read_text())["project"]
STEM = f"neverc_plugin-{PROJECT['version']}"
METADATA = f"""\
Metadata-Version: 2.2
Name: {PROJECT["name"]}
Version: {PROJECT["version"]}
Summary: {PROJECT["description"]}
Requires-Python: {PROJECT["requires-python"]}
"""
WHEEL = "Wheel-Version: 1.0\nGenerator: wheel_builder\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def files_in(folder: str) -> list[Path]:
    found = sorted(Path(folder).rglob("*"))
    return [path for path in found if path.is_file() and "__pycache__" not in path.parts]


def record_line(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
    return f"{name},sha256={digest},{len(content)}\n"


def write_wheel(folder: str, files: dict[str, bytes]) -> str:
    info = f"{STEM}.dist-info"
    files |= {f"{info}/METADATA": METADATA.encode(), f"{info}/WHEEL": WHEEL.encode()}
    record = "".join(record_line(*file) for file in files.items()) + f"{info}/RECORD,,\n"
    files[f"{info}/RECORD"] = record.encode()
    wheel_name = f"{STEM}-py3-none-any.whl"
    with zipfile.ZipFile(Path(folder, wheel_name), "w") as wheel:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            wheel.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return wheel_name


def build_wheel(wheel_directory: str, *_: object, **__: object) -> str:
    files = {path.as_posix(): path.read_bytes() for path in files_in("neverc_plugin")}
    return write_wheel(wheel_directory, files)


def build_editable(wheel_directory: str, *_: object, **__: object) -> str:
    return write_wheel(wheel_directory, {"neverc_plugin.pth": bytes(Path.cwd()) + b"\n"})


def build_sdist(sdist_directory: str, *_: object, **__: object) -> str:
    with tarfile.open(Path(sdist_directory, f"{STEM}.tar.gz"), "w:gz") as archive:
        for path in (
            Path("pyproject.toml"),
            *files_in("build-backend"),
            *files_in("neverc_plugin"),
        ):
            archive.add(path, f"{STEM}/{path}")
        entry = tarfile.TarInfo(f"{STEM}/PKG-INFO")
        entry.size = len(METADATA.encode())
        archive.addfile(entry, io.BytesIO(METADATA.encode()))
    return f"{STEM}.tar.gz"
