"""A program of two C++ files and a C file, and the two compilers that build it."""

import shutil
from pathlib import Path
from textwrap import dedent

from tests.support import BUILD, EXAMPLES, NEVERC

NEVERCXX = BUILD / "bin/neverc++"
CLANGXX = "clang++-22"
PROJECT = Path(__file__).with_name("inputs")
OLLVM = (f"-fplugin={EXAMPLES}/ollvm/ollvm_plugin.py", "--ollvm-sub", "--ollvm-bcf", "--ollvm-fla")

# The destructors show that each exception has passed through every frame.
PRINTS = (
    "+shared\n+early\n+thread\n"
    + "+retry\n+checked\n-checked\n-retry\n" * 4
    + "336 361 square\nshape 19 gone\n-thread\n-early\n-shared\n"
)


def copy_project(work):
    shutil.copytree(PROJECT, work.path, dirs_exist_ok=True)


def make(work, *flags, **options):
    """Builds the project with the same flags for both languages."""
    copy_project(work)
    words = " ".join(flags)
    variables = {"CC": NEVERC, "CXX": NEVERCXX, "CFLAGS": words, "CXXFLAGS": words}
    return work.run("make", "--silent", "--always-make", env=variables, **options)


def module_pass(work, phase, body, *, declaration="pass", only=()):
    """A plugin whose one pass runs `body` with `frame` and `module`."""
    lines = "".join(f"\n    {line}" for line in dedent(body).strip().splitlines())
    register = f"{declaration}; ctx.module_pass(phases.{phase}, fn=self.run, only={only!r})"
    return work.plugin(register, "def run(self, frame, module):" + lines)
