"""Configuring, building and installing the project from a test, without compiling it again."""

import json
import os
import shlex
import shutil
import sys
from pathlib import Path

from tests.support import BUILD, EXAMPLES, ROOT

CACHE_FILE = ROOT / "neverc/cmake/caches/NeverC.cmake"
STAGED_PYTHON = BUILD / "python"
WITHOUT_PYTHON = ("-DNEVERC_ENABLE_PYTHON_PLUGINS=OFF", "-DNEVERC_BUNDLE_PYTHON_RUNTIME=OFF")
OLLVM_PASSES = ("--ollvm-sub", "--ollvm-bcf", "--ollvm-fla")
OLLVM = (f"-fplugin={EXAMPLES}/ollvm/ollvm_plugin.py", *OLLVM_PASSES)

HELLO = """
    #include <stddef.h>
    #include <stdio.h>
    int main(void) { return puts("hello") < 0; }
"""

# Reports where its Python and its SDK came from.
WHERE_PLUGIN = """
    import ctypes, hashlib, sqlite3, sys, zlib
    import neverc_plugin

    @neverc_plugin.Plugin(id="test.where", name="Where", version="1.0.0")
    class Where:
        def register(self, ctx):
            print(sys.version.split()[0], sys.prefix, neverc_plugin.__file__, sep="\\n")
            with open("/proc/self/maps") as maps:
                print(next(line for line in maps if "libpython" in line).split(None, 5)[5], end="")
"""

NATIVE_PLUGIN = """
    #include <neverc/plugin.h>
    #include <stdio.h>

    static NevercStatus begin(void *data, NevercContext context) {
      (void)data, (void)context;
      puts("native plugin ran");
      return NEVERC_STATUS_OK;
    }

    const NevercPluginDescriptor *neverc_plugin_entry(const NevercCoreAPI *core) {
      static const NevercPluginDescriptor plugin = {
          NEVERC_PLUGIN_HEADER, .Id = "test.native", .Name = "Native", .Version = "1.0.0",
          .OnSessionBegin = begin};
      (void)core;
      return &plugin;
    }
"""


def tool(work, module, *arguments, **options):
    """Runs `python3 -m MODULE` in the workspace."""
    env = {"PYTHONPATH": ROOT} | options.pop("env", {})
    return work.run(sys.executable, "-m", module, *arguments, env=env, **options)


def configure(work, *options, **keywords):
    command = ("cmake", "-S", ROOT / "llvm", "-B", "build", "-C", CACHE_FILE)
    return work.run(*command, *options, **keywords)


def one_line(message):
    """CMake wraps its messages."""
    return " ".join(message.split())


def compiled_objects(build):
    """Each object of a build, by a command that does not depend on the build's folder."""
    objects = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        key = tuple(word.replace(f"{build}/", "/") for word in words)
        objects[key] = Path(entry["directory"], words[words.index("-o") + 1])
    return objects


def build_and_install(work):
    """Builds the configured tree. Objects that the main build made alike are copied from it."""
    work.run("cmake", "--build", "build", "--target", "neverc-generate")
    made = compiled_objects(BUILD)
    for command, path in compiled_objects(work / "build").items():
        if command in made and made[command].exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(made[command], path)
    work.run("cmake", "--build", "build", "--target", "install", "--parallel", os.cpu_count())


def linked_copy(source, destination):
    """A copy made of symbolic links, whose files a test can remove or replace cheaply."""
    return shutil.copytree(source, destination, copy_function=os.symlink)


def snapshot(folder):
    return {path: path.lstat().st_mtime_ns for path in folder.rglob("*")}


def python_origins(work, compiler):
    """The version, home, SDK and library of the Python that runs the compiler's plugins."""
    plugin = work.python_plugin(WHERE_PLUGIN, "where")
    work.write("hello.c", HELLO)
    version, *paths = work.run("env", "-i", compiler, plugin, "hello.c").stdout.splitlines()
    assert work.execute() == "hello\n"
    return [version, *(Path(path).resolve() for path in paths)]


def origins_in(prefix, home):
    sdk = prefix / "pluginsdk/python/neverc_plugin/__init__.py"
    return ["3.12.10", home, sdk, home / "lib/libpython3.12.so.1.0"]
