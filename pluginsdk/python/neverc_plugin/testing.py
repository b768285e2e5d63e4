"""Test a plugin through the real compiler, with pytest.

    cc = plugin_fixture("lint.py")

    def test_atoi(cc):
        cc.verify('int atoi(char *); int f(void) { return atoi("1"); } // warning: atoi')

Every helper takes C text, and raises AssertionError with the compiler's output if a step fails.
"""

from __future__ import annotations

import os
import platform
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from textwrap import dedent
from typing import Any, TypeAlias

from neverc_plugin._compiler import find_compiler

__all__ = ["Diagnostic", "Workspace", "parse_diagnostics", "plugin_fixture"]

_Path: TypeAlias = str | os.PathLike[str]

_SOURCE = "main.c"
_HANG_SECONDS = 600
# By ELF's machine and class: QEMU's name, and the folder of Debian's cross libraries.
_ELF_MACHINES = {
    (3, 1): ("i386", "i686-linux-gnu"),
    (40, 1): ("arm", "arm-linux-gnueabihf"),
    (62, 2): ("x86_64", "x86_64-linux-gnu"),
    (183, 2): ("aarch64", "aarch64-linux-gnu"),
    (243, 1): ("riscv32", "riscv32-linux-gnu"),
    (243, 2): ("riscv64", "riscv64-linux-gnu"),
}
_SEVERITY = "(?P<severity>note|remark|warning|error)"
_DIAGNOSTIC = re.compile(
    r"^(?! *\d* \| )(?:[\w.-]+: |(?P<file>.+?):(?P<line>\d+):(?:(?P<column>\d+):)? )??"
    rf"(?:fatal )?{_SEVERITY}: (?P<message>.*?)(?: \[(?P<rule>-[WR]\S+|[\w.-]+\.\S+)\])?$",
    re.MULTILINE,
)
_EXPECTATION = re.compile(rf"// {_SEVERITY}: *(?P<words>.*?) *(?=// \w+:|$)")


@dataclass(frozen=True)
class Diagnostic:
    """One message of the compiler. `rule` is what stood in brackets, as "com.example.lint:12"."""

    severity: str
    message: str
    file: str | None = None
    line: int | None = None
    column: int | None = None
    rule: str | None = None

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line, self.column) if part)
        return f"{place or 'neverc'}: {self.severity}: {self.message}"


def parse_diagnostics(text: str) -> list[Diagnostic]:
    """The diagnostics in the compiler's standard error, each with the first line of its message."""
    found = []
    for match in _DIAGNOSTIC.finditer(text):
        line, column = (number and int(number) for number in match.group("line", "column"))
        severity, message, file, rule = match.group("severity", "message", "file", "rule")
        found.append(Diagnostic(severity, message, file, line or None, column or None, rule))
    return found


def _library_path(triple: str, options: dict[str, Any]) -> str:
    given = (os.environ | (options.get("env") or {})).get("LD_LIBRARY_PATH")
    return f"{given}:/usr/{triple}/lib" if given else f"/usr/{triple}/lib"


class Workspace:
    """A folder in which to write files and run programs. Each compile gets `flags` first."""

    def __init__(self, path: _Path, *flags: _Path) -> None:
        self.path = Path(path)
        self.flags = flags

    def __truediv__(self, name: _Path) -> Path:
        return self.path / name

    def write(self, name: _Path, content: str | bytes) -> Path:
        """Writes bytes as they are, or text without its common indent and leading newline."""
        path = self / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            content = dedent(content).removeprefix("\n").encode()
        path.write_bytes(content)
        return path

    def read(self, name: _Path) -> str:
        return (self / name).read_text()

    def read_bytes(self, name: _Path) -> bytes:
        return (self / name).read_bytes()

    def files(self) -> set[str]:
        """The names of all files, hidden ones included, without Python's caches."""
        found = (path for path in self.path.rglob("*") if path.is_file())
        return {str(path.relative_to(self.path)) for path in found if path.suffix != ".pyc"}

    def start(
        self, *command: object, env: dict[str, object] | None = None, **options: Any
    ) -> subprocess.Popen[str]:
        """Starts a program with its streams on pipes. `env` adds to the environment."""
        # The make that runs the tests is not the parent that the compiler should listen to.
        inherited = {name: value for name, value in os.environ.items() if name != "MAKEFLAGS"}
        added = {name: str(value) for name, value in (env or {}).items()}
        defaults: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        defaults |= {"cwd": self.path, "encoding": "utf-8", "errors": "surrogateescape"}
        return subprocess.Popen(
            list(map(str, command)), env=inherited | added, **defaults | options
        )

    def run(
        self, *command: object, status: int | None = 0, input: str | None = None, **options: Any
    ) -> subprocess.CompletedProcess[str]:
        """Runs a program and checks its exit status, unless `status` is None."""
        __tracebackhide__ = True
        with self.start(*command, **options) as process:
            try:
                stdout, stderr = process.communicate(input, timeout=_HANG_SECONDS)
            finally:
                process.kill()
        if status not in (None, process.returncode):
            words = " ".join(map(str, command))
            raise AssertionError(f"{words}\nexited with {process.returncode}\n{stdout}{stderr}")
        return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)

    def neverc(self, *arguments: object, **options: Any) -> subprocess.CompletedProcess[str]:
        """Runs the compiler, with the options of `run`."""
        __tracebackhide__ = True
        return self.run(find_compiler(), *self.flags, *arguments, **options)

    def neverc_error(self, *arguments: object, **options: Any) -> str:
        """Expects the compiler to exit with 1, and returns its standard error."""
        __tracebackhide__ = True
        return self.neverc(*arguments, status=1, **options).stderr

    def execute(self, program: _Path = "a.out", *arguments: object, **options: Any) -> str:
        """Runs a built program, under QEMU if it is for another machine. Returns its output."""
        __tracebackhide__ = True
        path = self / program
        header = path.read_bytes()
        machine, triple = _ELF_MACHINES[header[18], header[4]]
        # Without the path, the loader could take a library of the host's for the same machine.
        libraries = [
            "-L",
            f"/usr/{triple}",
            "-E",
            f"LD_LIBRARY_PATH={_library_path(triple, options)}",
        ]
        emulator = [f"qemu-{machine}", *libraries]
        prefix = [] if machine == platform.machine() else emulator
        return self.run(*prefix, path, *arguments, **options).stdout

    def compile_and_run(self, source: str, *flags: object) -> str:
        """Builds the text as main.c, and returns what the program printed. It must exit with 0."""
        __tracebackhide__ = True
        self.write(_SOURCE, source)
        self.neverc(_SOURCE, *flags)
        return self.execute()

    def ir(self, source: str, *flags: object) -> str:
        """The final LLVM IR of the text."""
        __tracebackhide__ = True
        return self.assembly(source, "-emit-llvm", *flags)

    def assembly(self, source: str, *flags: object) -> str:
        """The assembly of the text."""
        __tracebackhide__ = True
        self.write(_SOURCE, source)
        return self.neverc("-S", _SOURCE, "-o", "-", *flags).stdout

    def fixed(self, source: str, *flags: object) -> str:
        """The text after the fix-its and source edits."""
        __tracebackhide__ = True
        self.write(_SOURCE, source)
        self.neverc("-c", _SOURCE, "--apply-fixes", *flags)
        return self.read(_SOURCE)

    def diagnostics(self, source: str, *flags: object) -> list[Diagnostic]:
        """What compiling the text reports. A crash, or an exception in the plugin, is a failure."""
        __tracebackhide__ = True
        self.write(_SOURCE, source)
        result = self.neverc("-c", _SOURCE, *flags, status=None)
        if result.returncode not in (0, 1) or "Traceback (most recent call last)" in result.stderr:
            raise AssertionError(f"the compile broke off:\n{result.stderr}")
        return parse_diagnostics(result.stderr)

    def verify(self, source: str, *flags: object) -> None:
        """Checks that the diagnostics are exactly those that the text's comments expect.

        `// warning: WORDS` expects a warning on its line with those words in it, and likewise
        `error`, `remark` and `note`. A line can have several. Other notes are ignored.
        """
        __tracebackhide__ = True
        left = self.diagnostics(source, *flags)
        problems = []
        for number, line in enumerate(self.read(_SOURCE).split("\n"), 1):
            for severity, words in _EXPECTATION.findall(line):
                here = (each for each in left if (each.file, each.line) == (_SOURCE, number))
                met = [each for each in here if each.severity == severity and words in each.message]
                if met:
                    left.remove(met[0])
                else:
                    problems.append(f"missing: {_SOURCE}:{number}: {severity}: {words}")
        problems += [f"unexpected: {each}" for each in left if each.severity != "note"]
        if problems:
            raise AssertionError("\n".join(problems))


def plugin_fixture(plugin: _Path, *flags: _Path) -> Any:
    """A pytest fixture: an empty `Workspace` whose compiles load the plugin, with these flags.

    The fixture has the name that you assign it to, in a test module or in conftest.py.
    """
    import pytest

    option = f"-fplugin={Path(plugin).absolute()}"

    def workspace(tmp_path: Path) -> Workspace:
        return Workspace(tmp_path, option, *flags)

    return pytest.fixture(workspace)
