"""The archive and the README, in Debian roots that hold nothing else. These need root."""

import shutil

import pytest

from tests.build.helpers import HELLO, NATIVE_PLUGIN, OLLVM_PASSES, STAGED_PYTHON
from tests.support import BUILD, ROOT, Workspace
from tools import debian, package
from tools.project import cached, run

pytestmark = pytest.mark.campaign


class System(Workspace):
    """A fresh minimal Debian, plus the named packages."""

    def __init__(self, work, *packages):
        def bootstrap(folder):
            options = ("--variant=minbase", f"--include={','.join(packages)}")
            run(
                "unshare", "--mount", "debootstrap", *options, debian.SUITE, folder, debian.mirror()
            )

        original = cached(f"debian/{debian.SUITE}/roots/{'+'.join(packages)}", bootstrap)
        run("cp", "--archive", original, work / "root")
        super().__init__(work / "root")

    def inside(self, *command, folder="/"):
        """Runs a program with an empty environment. Its mounts and children end with it."""
        isolated = ("unshare", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc")
        place = (f"--root={self.path}", f"--wd={folder}")
        terminals = ("/bin/sh", "-c", '/bin/mount -t devpts devpts /dev/pts && exec "$@"', "sh")
        return run(*isolated, *place, *terminals, "/usr/bin/env", "--ignore-environment", *command)


def test_archive_needs_only_the_c_library(work):
    system = System(work, "libc6-dev", "libgcc-12-dev")
    assert not [
        path
        for name in ("python", "clang", "ld", "gcc")
        for path in system.path.glob(f"usr/bin/{name}")
    ]
    archive = package.pack(BUILD, work / "dist")
    (system / "opt/my tools").mkdir()
    system.run("tar", "-xf", archive, "-C", "opt/my tools", "--strip-components=1")

    neverc = "/opt/my tools/bin/neverc"
    example = "/opt/my tools/pluginsdk/python/examples/ollvm"
    system.inside(neverc, f"{example}/demo.c", "-o", "plain")
    system.inside(neverc, f"-fplugin={example}/ollvm_plugin.py", *OLLVM_PASSES, f"{example}/demo.c")
    assert system.inside("/a.out") == system.inside("/plain")
    assert system.read_bytes("a.out") != system.read_bytes("plain")

    system.write("native.c", NATIVE_PLUGIN)
    system.write("hello.c", HELLO)
    system.inside(
        neverc, "-shared", "-fPIC", "-I/opt/my tools/include", "native.c", "-o", "native.so"
    )
    output = system.inside(
        neverc, "-fplugin=/native.so", "-flto", "-fsanitize=undefined", "hello.c"
    )
    assert output == "native plugin ran\n"
    assert system.inside("/a.out") == "hello\n"


def test_readme_commands(work):
    system = System(work, "make")
    security = f"deb {debian.mirror('Debian-Security')} {debian.SUITE}-security main\n"
    system.write("etc/apt/sources.list.d/security.list", security)
    shutil.copytree(STAGED_PYTHON, system / "opt/python", symlinks=True)
    # The tests of earlier releases need the history, and the files are those of the work tree.
    run("git", "clone", "--quiet", "--no-checkout", "--no-hardlinks", ROOT, system / "source")
    run("git", "read-tree", "HEAD", cwd=system / "source")
    for name in run("git", "ls-files", "-z", cwd=ROOT).split("\0")[:-1]:
        system.write(f"source/{name}", (ROOT / name).read_bytes()).chmod(
            (ROOT / name).stat().st_mode
        )

    make = ("PATH=/usr/local/bin:/usr/sbin:/usr/bin", "HOME=/root", "make")
    offline = "CMAKE_FLAGS=-DNEVERC_MANAGED_PYTHON_ROOT=/opt/python"
    assert "printed the same" in system.inside(*make, "demo", offline, folder="/source")
    assert " passed" in system.inside(*make, "test", folder="/source")
