"""Where the managed CPython comes from, and what is refused."""

import hashlib
import json
import os
import shutil
from pathlib import Path

from tests.build.helpers import (
    STAGED_PYTHON,
    WITHOUT_PYTHON,
    configure,
    linked_copy,
    one_line,
    snapshot,
    tool,
)
from tools.managed_python.fetch import ARCHIVE_SHA256, LOCK

PATCHLEVEL = "include/python3.12/patchlevel.h"


def stage(work, *options, env=None, **keywords):
    env = {"NEVERC_CACHE_DIR": work / "cache"} | (env or {})
    return tool(work, "tools.managed_python", "staged", *options, env=env, **keywords)


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.unlink()
    path.write_text(text.replace(old, new))


def test_staged_runtime_stands_alone_and_keeps_its_bytecode(work):
    copy = work / "a copy"
    shutil.copytree(STAGED_PYTHON, copy, symlinks=True, copy_function=shutil.copy)
    before = snapshot(copy)
    script = """
import bz2, ctypes, decimal, lzma, pdb, pyexpat, sqlite3, ssl, sys, uuid, venv, zlib
print(sys.version.split()[0], *{line.split(None, 5)[5].strip() for line in open("/proc/self/maps")
                                if ".so" in line}, sep="\\n")"""
    output = work.run("env", "-i", copy / "bin/python3", "-c", script).stdout
    version, *libraries = output.splitlines()
    assert version == "3.12.10"
    outside = {Path(name).name for name in libraries if not name.startswith(str(copy))}
    glibc = work.run("dpkg-query", "--listfiles", "libc6").stdout.split()
    assert outside <= {Path(name).name for name in glibc}
    assert snapshot(copy) == before
    assert not (copy / "lib/python3.12/tkinter").exists()


def test_offline_root_is_trimmed_compiled_and_left_unchanged(work):
    root = linked_copy(STAGED_PYTHON, work / "离线 root")
    work.write(root / "lib/python3.12/extra.py", "ANSWER = 42\n")
    work.write(root / "lib/python3.12/test/test_extra.py", "")
    before = snapshot(root)
    assert stage(work, "--root", root).stdout == f"{root}\n"
    assert snapshot(root) == before
    assert not (work / "cache").exists()
    assert (work / "staged/lib/python3.12/__pycache__/extra.cpython-312.pyc").exists()
    assert not (work / "staged/lib/python3.12/test").exists()

    staged = snapshot(work / "staged")
    stage(work, "--root", root)
    assert snapshot(work / "staged") == staged


def test_unfit_roots_are_refused(work):
    root = linked_copy(STAGED_PYTHON, work / "root")

    def refusal(folder=root):
        message = stage(work, "--root", folder, status=1).stderr
        assert not (work / "staged").exists()
        return message

    # In the reverse of the order in which they are checked.
    (root / "lib/python3.12/os.py").unlink()
    assert "has no standard library" in refusal()
    (root / "lib/libpython3.12.so.1.0").unlink()
    assert "must be built with --enable-shared" in refusal()
    edit(root / PATCHLEVEL, '"3.12.10"', '"3.12.9"')
    assert "holds CPython 3.12.9, but neverc needs exactly 3.12.10" in refusal()
    (root / "include/python3.12/Python.h").unlink()
    assert "lacks the development headers: no include/python3.12/Python.h" in refusal()
    (root / "bin/python3.12").rename(root / "bin/python3.11")
    assert "is not an unpacked CPython 3.12.10: it has python3.11" in refusal()
    assert "it has no bin/python3.12" in refusal(work / "missing")
    assert "would be modified" in refusal(work / "staged")
    assert "would be modified" in refusal(work.path)


def test_standalone_archive_is_verified_then_cached(work):
    archive = work / "cpython 3.12.tar.gz"
    work.run("tar", "-I", "gzip -1", "-cf", archive, "-C", STAGED_PYTHON.parent, "python")
    digest = hashlib.sha256(archive.read_bytes()).hexdigest()

    refusal = stage(work, "--archive", archive, status=1).stderr
    assert f"has SHA-256 {digest}, but {ARCHIVE_SHA256[os.uname().machine]} is pinned" in refusal
    assert not (work / "staged").exists()

    first = stage(work, "--archive", archive.as_uri(), "--sha256", digest).stdout
    assert work.run("staged/bin/python3", "-V").stdout == "Python 3.12.10\n"
    archive.unlink()
    assert stage(work, "--archive", archive, "--sha256", digest).stdout == first
    assert "-DNEVERC_MANAGED_PYTHON_ROOT" in stage(work, "--archive", archive, status=1).stderr


def test_conda_package_with_another_hash_is_refused(work):
    pinned = [line.split() for line in LOCK.read_text().splitlines() if not line.startswith("#")]
    for spec, digest in pinned:
        record = dict(zip(("name", "version", "build"), spec.split("="), strict=True))
        record["sha256"] = "0" * 64 if record["name"] == "python" else digest
        work.write(f"served/conda-meta/{record['name']}.json", json.dumps(record))
    client = f"""
        #!/bin/sh
        while [ "$1" != --prefix ]; do shift; done
        cp -r '{work / "served"}' "$2"
    """
    work.write("bin/micromamba", client).chmod(0o755)
    refusal = stage(work, status=1, env={"PATH": f"{work / 'bin'}:{os.environ['PATH']}"}).stderr
    assert f"python=3.12.10=h9e4cc4f_0_cpython has SHA-256 {'0' * 64}, but python.lock" in refusal
    assert not (work / "staged").exists()


def test_configuring_refuses_with_the_way_out(work):
    def refusal(*options):
        return one_line(configure(work, *options, status=1).stderr)

    message = refusal("-DNEVERC_ENABLE_PYTHON_PLUGINS=OFF")
    assert "NEVERC_BUNDLE_PYTHON_RUNTIME needs NEVERC_ENABLE_PYTHON_PLUGINS" in message

    root = linked_copy(STAGED_PYTHON, work / "root")
    options = ("-DNEVERC_ENABLE_PYTHON_PLUGINS=ON", f"-DNEVERC_MANAGED_PYTHON_ROOT={root}")
    edit(root / PATCHLEVEL, '"3.12.10"', '"3.12.11"')
    assert "holds CPython 3.12.11, but neverc needs exactly 3.12.10" in refusal(*options)

    edit(root / PATCHLEVEL, '"3.12.11"', '"3.12.10"')
    edit(root / PATCHLEVEL, "(PY_MICRO_VERSION <<", "(9 <<")
    assert "The Python ABI probe failed: the headers are those of" in refusal(*options)


def test_cross_build_with_python_is_refused(work):
    cross = ("-DCMAKE_SYSTEM_NAME=Linux", "-DCMAKE_SYSTEM_PROCESSOR=aarch64")
    message = one_line(configure(work, *cross, status=1).stderr)
    assert "Python plugins cannot be cross-built" in message
    assert " ".join(WITHOUT_PYTHON) in message
