"""Real packages, built and tested by their own build systems with plugins in CFLAGS."""

import re

import pytest

from tests.build.helpers import OLLVM
from tests.support import NEVERC, Workspace
from tools import debian

pytestmark = pytest.mark.campaign

MARK = b"built with plugins"


@pytest.fixture
def flags(work):
    """The OLLVM example, and a plugin that leaves MARK in each object."""
    marker = work.plugin(
        "ctx.object_pass(fn=self.mark)",
        f"""
        def mark(self, frame, obj):
            with obj.edit() as b:
                b.add_section(".mark", {MARK!r})
        """,
        name="marker",
    )
    return f"-O2 {' '.join(OLLVM)} {marker}"


class Package(Workspace):
    def __init__(self, name, parent, flags):
        super().__init__(debian.source_copy(name, parent))
        self.settings = {"CC": NEVERC, "CFLAGS": flags}

    def shell(self, command):
        return self.run("sh", "-ec", command, env=self.settings).stdout

    def is_marked(self, pattern):
        return MARK in next(self.path.glob(pattern)).read_bytes()


def test_make(work, flags):
    bzip2 = Package("bzip2", work.path, flags)
    bzip2.shell('make -j2 CC="$CC" CFLAGS="$CFLAGS" test')
    assert bzip2.is_marked("bzip2")


def test_autoconf_with_libtool(work, flags):
    jansson = Package("jansson", work.path, flags)
    # It passes --default-symver, which only GNU ld has, without a check.
    jansson.shell("sed -i s/-Wl,--default-symver// configure.ac")
    jansson.shell("autoreconf --install --force; mkdir plain protected")
    plain = jansson.shell("cd plain; CFLAGS=-O2 ../configure")
    protected = jansson.shell("cd protected; ../configure")
    assert protected == plain

    report = jansson.shell("cd protected; make -j2 check")
    assert re.search(r"# PASS: +[1-9]", report)
    assert jansson.is_marked("protected/src/.libs/libjansson.so")

    (work / "marker.py").touch()
    assert "hashtable.c" in jansson.shell("make -C protected/src V=1 hashtable.lo")


def test_cmake_with_ninja(work, flags):
    cjson = Package("cjson", work.path, flags)
    plain = cjson.shell("CFLAGS=-O2 cmake -G Ninja -B plain")
    assert cjson.shell("cmake -G Ninja -B protected") == plain.replace("/plain", "/protected")

    assert "100% tests passed" in cjson.shell("cd protected; ninja; ctest")
    assert cjson.is_marked("protected/libcjson.so")

    assert "no work to do" in cjson.shell("ninja -C protected")
    (work / "marker.py").touch()
    assert "cJSON.c.o" in cjson.shell("ninja -C protected cjson")


def test_meson(work, flags):
    def checks(log):
        return re.findall(r"^(?:Has|Checking|Header|Compiler for C) .*", log, re.MULTILINE)

    lz4 = Package("lz4", work.path, flags)
    setup = "meson setup -Dprograms=true -Dtests=true --buildtype=debugoptimized"
    plain = checks(lz4.shell(f"CFLAGS=-O2 {setup} plain contrib/meson"))
    assert plain
    assert checks(lz4.shell(f"{setup} protected contrib/meson")) == plain

    lz4.shell("cd protected; ninja meson/tests/frametest; meson/tests/frametest -s1 -i20")
    assert lz4.is_marked("protected/meson/tests/frametest")
