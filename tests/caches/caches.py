"""The caches under test. A new one is one more entry of CACHES."""

import json
import os
import re
import shutil
import socket
import time
from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial

from tests.support import EXAMPLES, NEVERC

COMPILE = ("-c", "-MD", "main.c", "-o", "out/main.o")
THIN_LINK = ("-flto=thin", "-shared", "-nostdlib", "main.c", "-o", "out/main.so")


@dataclass
class Cache:
    """How to build through a cache. Without `launcher` and `options`, it is the plain build."""

    launcher: tuple = ()
    options: tuple = ()
    command: tuple = COMPILE
    env: dict = field(default_factory=dict)
    # How many builds it has served so far, if it keeps count.
    hits: Callable[[], int] | None = None
    # Takes out of standard error what the cache says of itself.
    without_report: Callable[[str], str] = str
    # It adds its own files to the depfile.
    extends_depfile: bool = False


@contextmanager
def ccache(work, mode):
    log = work.write("statistics", "")
    env = {"CCACHE_DIR": work / "store", "CCACHE_STATSLOG": log, "CCACHE_CONFIGPATH": os.devnull}
    # Only so that a test need not wait a second after each edit.
    env["CCACHE_SLOPPINESS"] = "include_file_ctime"
    wanted = "preprocessed_cache_hit" if "CCACHE_NODIRECT" in mode else "direct_cache_hit"
    yield Cache(
        launcher=("ccache",),
        env=env | mode,
        hits=lambda: log.read_text().count(wanted),
        extends_depfile="CCACHE_DEPEND" in mode,
    )


def wait_until_listening(server, port):
    while True:
        assert server.poll() is None, server.stderr.read()
        with socket.socket() as client:
            if client.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.005)


@contextmanager
def sccache(work):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    env = {"SCCACHE_DIR": work / "store", "SCCACHE_SERVER_PORT": port}

    def hits():
        report = work.run("sccache", "--show-stats", "--stats-format=json", env=env).stdout
        return sum(json.loads(report)["stats"]["cache_hits"]["counts"].values())

    # In the foreground, the server has no deadline to start by, and cannot outlive the test.
    foreground = {"SCCACHE_START_SERVER": 1, "SCCACHE_NO_DAEMON": 1}
    with work.start("sccache", env=env | foreground) as server:
        try:
            wait_until_listening(server, port)
            yield Cache(launcher=("sccache",), env=env, hits=hits)
        finally:
            server.kill()


@contextmanager
def compile_cache(work):
    options = (f"-fplugin={EXAMPLES / 'compile_cache.py'}", f"--cache-dir={work / 'store'}")
    yield Cache(options=options, extends_depfile=True)


@contextmanager
def thin_lto(work):
    yield Cache(options=(f"-Wl,--thinlto-cache-dir={work / 'store'}",), command=THIN_LINK)


@contextmanager
def incremental(work, *flags):
    reports = []

    def without_report(text):
        report = re.compile(r"neverc: remark: main\.c: .*\n")
        reports.extend(report.findall(text))
        return report.sub("", text)

    yield Cache(
        options=(f"--incremental={work / 'store'}", "--incremental-report"),
        command=("--declare", *flags, *COMPILE),
        hits=lambda: sum(report.endswith(": reused\n") for report in reports),
        without_report=without_report,
    )


CACHES = {
    "ccache-direct": partial(ccache, mode={}),
    "ccache-preprocessor": partial(ccache, mode={"CCACHE_NODIRECT": 1}),
    "ccache-depend": partial(ccache, mode={"CCACHE_DEPEND": 1}),
    "sccache": sccache,
    "compile_cache": compile_cache,
    "thinlto": thin_lto,
    "incremental": incremental,
    "incremental-split": lambda work: incremental(work, "-O2", "-g", "--split-compile=small-parts"),
}


def build(work, cache, *arguments, env=None, compiler=NEVERC):
    """Builds in an empty out/, and returns all that the user gets."""
    shutil.rmtree(work / "out", ignore_errors=True)
    (work / "out").mkdir()
    command = (*cache.launcher, compiler, *cache.options, *arguments, *cache.command)
    result = work.run(*command, env=cache.env | (env or {}), status=None)
    outputs = {name: work.read_bytes(name) for name in work.files() if name.startswith("out/")}
    if result.returncode:
        # sccache has the depfile written by its run with -E, before the compile can fail.
        outputs.pop("out/main.d", None)
    errors = cache.without_report(result.stderr)
    return outputs | {"status": result.returncode, "out": result.stdout, "err": errors}


def plain(cache):
    return Cache(command=cache.command)


def differences(cache, cached, expected):
    """The parts of two builds that differ, with both values."""
    if cache.extends_depfile and "out/main.d" in cached.keys() & expected.keys():
        listed, needed = (set(each["out/main.d"].split()) - {b"\\"} for each in (cached, expected))
        if needed <= listed:
            cached = cached | {"out/main.d": expected["out/main.d"]}
    parts = cached.keys() | expected.keys()
    pairs = {part: (cached.get(part), expected.get(part)) for part in parts}
    return {part: pair for part, pair in pairs.items() if pair[0] != pair[1]}


def write_old(work, name, content):
    """ccache does not trust a file that was modified in the second of the compile."""
    os.utime(work.write(name, content), (1e9, 1e9))
