"""Depfiles, make, configure scripts and distcc, with plugins in the flags."""

import os
import shutil
import signal
import socket
import tempfile

import pytest

from tests.support import NEVERC, Workspace

# Takes VALUE from a helper and a data file, in a way that preprocessing does not show.
STAMPER = """
    ctx.depend_on("data.txt")
    ctx.editor(phases.DRIVER_BUILD_JOBS, fn=self.stamp)
    """
STAMP = """
    def stamp(self, frame):
        value = helper.VALUE + int(open("data.txt").read())
        for job in frame.jobs:
            if "-emit-obj" in job.command:
                job.set_command([*job.command, f"-DVALUE={value}"])
    """


def stamper(work, helper=1, data=10):
    """Old enough for a later edit to be newer."""
    plugin = work.plugin(STAMPER, STAMP, header="import helper")
    work.write("helper.py", f"VALUE = {helper}")
    work.write("data.txt", str(data))
    for name in work.files():
        os.utime(work / name, (1e9, 1e9))
    return plugin


def test_a_depfile_is_clangs_and_then_the_plugins_files(work, main):
    plugin = stamper(work)
    work.clang("-MM", "-MP", "-include", work.write("a b#$.h", ""), main, "-o", "clangs")
    ours = work.neverc(plugin, "-MM", "-MP", "-include", work / "a b#$.h", main).stdout
    rule, phony = work.read("clangs").split(".h\n")
    assert ours.startswith(rule)
    assert phony in ours
    for name in ("plugin.py", "helper.py", "data.txt"):
        assert f"{name}:\n" in ours


def test_make_rebuilds_when_any_of_them_changes(work, main):
    plugin = stamper(work)
    work.write("Makefile", f"CC = {NEVERC}\nCFLAGS = -MD {plugin}\nmain.o:\n-include main.d\n")
    work.run("make")
    work.run("make", "-q")
    for name in ("plugin.py", "helper.py", "data.txt"):
        os.utime(work / name, (4e9, 4e9))
        work.run("make", "-q", status=1)
        os.utime(work / name, (1e9, 1e9))


def test_files_declared_after_the_compile_are_listed(work, main, at):
    work.write("late.txt", "")
    plugin = at("observer", "EXECUTE_JOB", 'frame.depend_on("late.txt")', 'when="after"')
    work.neverc(plugin, "-c", "-MD", main)
    assert "late.txt" in work.read("main.d")


def test_editing_the_dependencies(work, at):
    work.write("a.c", '#include "noise.h"\n#include "generated.h"')
    work.write("noise.h", "")
    body = """
        assert frame.dependencies[:3] == ("a.c", "noise.h", "generated.h")
        frame.remove_dependency("noise.h")
        frame.remove_dependency(frame.dependencies[-1])
        frame.add_dependency("my schema")
        """
    result = work.neverc(at("editor", "DEPENDENCIES", body), "-MM", "-MG", "a.c")
    assert result.stdout == "a.o: a.c generated.h my\\ schema\n"


def test_preprocessed_output_gains_only_line_markers(work, main):
    plugin = stamper(work)
    plain = work.neverc("-E", main).stdout
    added = work.neverc(plugin, "-E", main, "-o", "/dev/stdout").stdout.removeprefix(plain)
    assert [line[:5] for line in added.splitlines()] == ['# 1 "'] * 4
    for mode in ("-P", "-dM"):
        assert work.neverc(plugin, "-E", mode, main).stdout == work.neverc("-E", mode, main).stdout


def test_configure_reaches_the_same_conclusions(work):
    work.write(
        "configure.ac",
        """
        AC_INIT([probe], [1])
        AC_PROG_CC
        AC_CHECK_FUNCS([strlen no_such_function])
        AC_CHECK_SIZEOF([long])
        AC_EGREP_CPP([chatter], [], [AC_DEFINE([DISTURBED])])
        AC_DEFINE_UNQUOTED([MACHINE], [`$CC $CFLAGS -dumpmachine`])
        AC_CONFIG_FILES([result])
        AC_OUTPUT
        """,
    )
    work.write("result.in", "@DEFS@ @OBJEXT@\n")
    work.run("autoconf")
    plugin = work.plugin('print("chatter"); ctx.option("--loud", required=True)')
    results = []
    for flags in ("", f"{plugin} --loud"):
        work.run("./configure", f"CC={NEVERC} {flags}")
        results.append(work.read("result"))
    assert results[0] == results[1]
    assert "-DHAVE_STRLEN=1" in results[0]


@pytest.fixture
def worker():
    """A second installation, in a folder that distccd can read once it has given up being root."""
    with tempfile.TemporaryDirectory() as folder:
        worker = Workspace(folder)
        worker.path.chmod(0o755)
        shutil.copy(NEVERC, folder)
        yield worker


def test_distcc_workers_load_plugins_from_their_own_configuration(
    work, main, worker, native_editor
):
    worker.write("neverc.cfg", native_editor(worker, "-fsanitize=undefined"))
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    server_options = f"--listen 127.0.0.1 --allow 127.0.0.1 --port {port} --jobs 1".split()
    server_options += ["--daemon", "--no-detach", "--log-stderr", "--verbose"]
    allowed = {"DISTCC_CMDLIST": worker.write("allowed", f"{worker / 'neverc'}\n")}
    client = {"DISTCC_HOSTS": f"127.0.0.1:{port}", "DISTCC_FALLBACK": 0, "DISTCC_DIR": work.path}
    with worker.start("distccd", *server_options, env=allowed, process_group=0) as server:
        try:
            # It says "listening on" just before it does.
            assert any("daemon started" in line for line in server.stderr)
            work.run("distcc", NEVERC, '-DVALUE=2*puts("a")', "-c", main, env=client)
        finally:
            os.killpg(server.pid, signal.SIGKILL)
    assert b"__ubsan_handle_mul_overflow" in work.read_bytes("main.o")
    work.neverc("-fsanitize=undefined", "main.o")
    assert work.execute() == "a\n4"


@pytest.mark.parametrize("flags", [["-MM"], ["-MM", "-MG"]])
def test_virtual_headers_are_left_out(work, flags):
    work.write("a.c", '#include "made.h"')
    listed = work.neverc(work.plugin('ctx.virtual_file("made.h", "")'), *flags, "a.c").stdout
    assert "a.c" in listed
    assert "made.h" not in listed
