"""Building for Windows, Apple and WebAssembly, and running what can be run here."""

import os
import subprocess
from contextlib import contextmanager

MINGW = ("--target=x86_64-w64-mingw32",)
# Debian installs wasi-libc under the target's older name.
WASI = (
    "--target=wasm32-wasip1",
    *("-isystem", "/usr/include/wasm32-wasi"),
    *("-B", "/usr/lib/wasm32-wasi", "-L", "/usr/lib/wasm32-wasi"),
)

# Links without a C library, whose images depend on nothing but their inputs and start at `start`.
_MINGW_BARE = ("-Wl,-e,start,--no-insert-timestamp",)
_MSVC_BARE = ("-Wl,-entry:start,-subsystem:console,-brepro",)
BARE_LINKS = {
    "x86_64-w64-mingw32": _MINGW_BARE,
    "aarch64-w64-mingw32": _MINGW_BARE,
    "x86_64-pc-windows-msvc": _MSVC_BARE,
    "aarch64-pc-windows-msvc": _MSVC_BARE,
    "x86_64-apple-macos13": ("-Wl,-e,_start", "-fno-stack-protector"),
    "arm64-apple-macos13": ("-Wl,-e,_start", "-fno-stack-protector"),
    "arm64-apple-ios16": ("-Wl,-e,_start", "-fno-stack-protector"),
    "wasm32-wasip1": ("-Wl,--entry=start",),
}
# One target for each of LLD's drivers.
FLAVORS = ("x86_64-w64-mingw32", "x86_64-pc-windows-msvc", "arm64-apple-macos13", "wasm32-wasip1")

_WASI_RUNNER = """
const settings = {version: "preview1", returnOnExit: true, args: process.argv.slice(1)};
settings.preopens = {"/": "."};
const wasi = new (require("node:wasi").WASI)(settings);
const module = new WebAssembly.Module(require("node:fs").readFileSync(process.argv[1]));
const imports = {wasi_snapshot_preview1: wasi.wasiImport};
process.exitCode = wasi.start(new WebAssembly.Instance(module, imports));
"""


def bare_link(triple):
    return (f"--target={triple}", "-nostdlib", *BARE_LINKS[triple])


def run_wasi(work, program="a.out", **options):
    """Runs the program in Node, and returns its output."""
    flags = ("--no-warnings", "--experimental-wasi-unstable-preview1")
    return work.run("node", *flags, "-e", _WASI_RUNNER, program, **options).stdout


@contextmanager
def wine(prefix):
    """Keeps a Wine server of its own running. Gives a function like `run_wasi`."""
    settings = {"WINEPREFIX": str(prefix), "WINEDEBUG": "-all"}
    settings["WINEDLLOVERRIDES"] = "mscoree,mshtml,winedbg.exe=d"

    def control(*command):
        # Wine's services inherit the streams, and would keep a pipe open.
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        subprocess.run(command, env=os.environ | settings, check=True, **streams)

    def run(work, program="a.exe", **options):
        # A randomly placed heap now and then covers a page that Wine needs, and Wine exits with 1.
        return work.run("setarch", "-R", "wine", work / program, env=settings, **options).stdout

    control("wineserver", "--persistent")
    try:
        control("wine", "wineboot", "--init")
        yield run
    finally:
        control("wineserver", "--kill")
