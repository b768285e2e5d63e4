"""A folder in which a test writes files and runs programs."""

import os
import platform
import subprocess
from pathlib import Path
from textwrap import dedent, indent

from tests.support.paths import BUILD, CLANG, NEVERC

X86_64 = "x86_64-linux-gnu"
AARCH64 = "aarch64-linux-gnu"
TARGETS = (X86_64, AARCH64)

ELF_MACHINES = {62: "x86_64", 183: "aarch64"}
HANG_SECONDS = 600

PLUGIN = """\
from neverc_plugin import Plugin, phases
{header}

@Plugin(id="test.{name}", name="{name}", version="1.0.0"{keywords})
class TestPlugin:
    def register(self, ctx):
{register}

{methods}
"""


class Workspace:
    def __init__(self, path):
        self.path = Path(path)

    def __truediv__(self, name):
        return self.path / name

    def write(self, name, content):
        """Writes bytes as they are, or text without its common indent and leading newline."""
        path = self / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            content = dedent(content).removeprefix("\n").encode()
        path.write_bytes(content)
        return path

    def read(self, name):
        return (self / name).read_text()

    def read_bytes(self, name):
        return (self / name).read_bytes()

    def files(self):
        """The names of all files, hidden ones included, without Python's caches."""
        found = (path for path in self.path.rglob("*") if path.is_file())
        return {str(path.relative_to(self.path)) for path in found if path.suffix != ".pyc"}

    def start(self, *command, env=None, **options):
        """Starts a program with its streams on pipes. `env` adds to the environment."""
        # The make that runs the tests is not the parent that the compiler should listen to.
        inherited = {name: value for name, value in os.environ.items() if name != "MAKEFLAGS"}
        added = {name: str(value) for name, value in (env or {}).items()}
        defaults = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE) | {
            "cwd": self.path,
            "encoding": "utf-8",
            "errors": "surrogateescape",
        }
        arguments = [str(argument) for argument in command]
        return subprocess.Popen(arguments, env=inherited | added, **defaults | options)

    def run(self, *command, status=0, input=None, **options):
        """Runs a program and checks its exit status, unless `status` is None."""
        with self.start(*command, **options) as process:
            try:
                stdout, stderr = process.communicate(input, timeout=HANG_SECONDS)
            finally:
                process.kill()
        assert status in (None, process.returncode), (
            f"{' '.join(process.args)}\nexited with {process.returncode}\n{stdout}{stderr}"
        )
        return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)

    def neverc(self, *arguments, **options):
        return self.run(NEVERC, *arguments, **options)

    def neverc_error(self, *arguments, **options):
        """Expects the compiler to exit with 1, and returns its standard error."""
        return self.neverc(*arguments, status=1, **options).stderr

    def clang(self, *arguments, **options):
        return self.run(CLANG, *arguments, **options)

    def execute(self, program="a.out", *arguments, **options):
        """Runs a built program, emulated if it is for another machine. Returns what it printed."""
        path = self / program
        machine = ELF_MACHINES[path.read_bytes()[18]]
        emulator = [f"qemu-{machine}", "-L", f"/usr/{machine}-linux-gnu"]
        prefix = [] if machine == platform.machine() else emulator
        return self.run(*prefix, path, *arguments, **options).stdout

    def compile_and_run(self, source, *arguments):
        """Builds C text as main.c, and returns what the program printed."""
        self.write("main.c", source)
        self.neverc("main.c", *arguments)
        return self.execute()

    def python_plugin(self, source, name="plugin"):
        """Writes a whole Python plugin, and returns the option that loads it."""
        return f"-fplugin={self.write(f'{name}.py', source)}"

    def plugin(self, register="pass", methods="", *, header="", name="plugin", **declaration):
        """Writes the plugin test.NAME from the body of `register` and its other methods.

        `header` goes at module level, and further keywords go to `@Plugin`. Returns the option
        that loads it.
        """
        source = PLUGIN.format(
            header=dedent(header),
            name=name,
            keywords="".join(f", {key}={value!r}" for key, value in declaration.items()),
            register=indent(dedent(register), " " * 8),
            methods=indent(dedent(methods), " " * 4),
        )
        return self.python_plugin(source, name)

    def c_plugin(self, source, *flags, name="plugin"):
        """Builds a native plugin from C text, and returns the option that loads it."""
        library = self / f"{name}.so"
        path = self.write(f"{name}.c", source)
        include = f"-I{BUILD / 'include'}"
        self.run("cc", "-shared", "-fPIC", "-Wall", "-Werror", include, path, *flags, "-o", library)
        return f"-fplugin={library}"
