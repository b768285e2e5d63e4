"""-fplugin-arg-ID-OPTION, the spelling that Clang's own tools let pass."""

import json

import pytest

from tests.support import NEVERC
from tests.support.probes import notes, probe

OPTIONS = """
ctx.option("--strict")
ctx.option("-max-depth", kind="separate", value_type="int")
ctx.option("--ban=", kind="joined", value_type="string", multiplicity="append")
ctx.option("--pair", kind="multi_arg", value_type="string", argument_count=2)
"""
SHOW = """
def on_session_begin(self, ctx):
    note(*map(ctx.option_values, ("--strict", "-max-depth", "--ban", "--pair")))
"""
ARGUMENTS = [
    f"-fplugin-arg-test.my-lint-{each}"
    for each in ("strict", "max-depth=0x10", "ban=a,b", "--ban=c", "pair=x,y,z")
]


@pytest.fixture
def plugin(work):
    work.write("in.c", "int x;\n")
    return probe(work, OPTIONS, SHOW, name="my-lint")


def test_every_kind_of_option_can_be_given(work, plugin):
    other = work.plugin("ctx.option('--other')", name="my")
    result = work.neverc(other, *ARGUMENTS, plugin, "--ban=d", "-c", "in.c", "-Werror")
    assert notes(result) == [(("true",), ("16",), ("a,b", "c", "d"), ("x", "y,z"))]


@pytest.mark.parametrize(
    ("argument", "words"),
    [
        ("test.my-lint-strikt", "has no option '--strikt'; did you mean '--strict'?"),
        ("test.my-lint-max-depth", "is missing"),
        ("test.my-lint-max-depth=x", "invalid value"),
        ("test.lint-strict", "names no plugin that is loaded"),
    ],
)
def test_mistakes_are_reported(work, plugin, argument, words):
    assert words in work.neverc_error(plugin, f"-fplugin-arg-{argument}", "-c", "in.c", "-Werror")


def test_clangd_and_clang_tidy_take_the_command(work, plugin):
    command = [str(NEVERC), plugin, *ARGUMENTS, "-Werror", "-c", "in.c"]
    entry = {"directory": str(work / ""), "file": "in.c", "arguments": command}
    work.write("compile_commands.json", json.dumps([entry]))
    assert "All checks completed, 0 errors" in work.run("clangd-22", "--check=in.c").stderr
    assert work.run("clang-tidy-22", "--checks=-*,cert-err34-c", "-p", ".", "in.c").stdout == ""
