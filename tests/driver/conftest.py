import ast
from pathlib import Path
from textwrap import dedent, indent

import pytest


@pytest.fixture
def main(work):
    """A program that prints the macro VALUE."""
    work.write(
        "main.c",
        """
        #include <stdio.h>
        #ifndef VALUE
        #define VALUE 0
        #endif
        int main(void) { printf("%d", VALUE); }
        """,
    )
    return "main.c"


@pytest.fixture
def at(work):
    """Writes a plugin with one callback, from its role, the driver's phase and its body."""

    def write(role, phase, body, keywords="", **options):
        parameters = "frame, proceed" if role == "interceptor" else "frame"
        return work.plugin(
            f"ctx.{role}(phases.DRIVER_{phase}, fn=self.callback, {keywords})",
            f"def callback(self, {parameters}):\n" + indent(dedent(body), "    "),
            **options,
        )

    return write


@pytest.fixture
def printed(work):
    """Runs the compiler, and reads back the Python values that plugins printed, one per line."""

    def run(*arguments, **options):
        lines = work.neverc(*arguments, **options).stdout.splitlines()
        return [ast.literal_eval(line) for line in lines]

    return run


@pytest.fixture
def native_editor():
    """Builds, in a workspace, a C plugin that adds one argument."""
    source = (Path(__file__).parent / "inputs/add_argument.c").read_bytes()
    return lambda where, argument: where.c_plugin(source, f'-DADDED="{argument}"')
