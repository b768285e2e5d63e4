"""The example of git's rules, against git's own semantic patches."""

import re
from pathlib import Path

from tools import debian
from tools.project import ROOT

EXAMPLE = ROOT / "pluginsdk/python/examples/git_rules.py"
PLANTED = (Path(__file__).parent / "inputs/planted.c").read_text()
PATCHES = ("array", "free", "swap", "strbuf", "xstrdup_or_null")


def statements(text):
    """Layout is no part of an edit."""
    return re.sub(r"\s+", "", text).split(";")


def test_the_edits_are_those_of_spatch(work):
    work.write("theirs.c", PLANTED)
    for name in PATCHES:
        patch = debian.source_package("git") / f"contrib/coccinelle/{name}.cocci"
        work.run("spatch", "--very-quiet", "--in-place", "--sp-file", patch, "theirs.c")
    theirs = statements(work.read("theirs.c"))
    assert len(set(theirs) - set(statements(PLANTED))) > 20
    assert statements(work.fixed(PLANTED, f"-fplugin={EXAMPLE}")) == theirs


def test_a_swap_stays_if_its_variable_is_read_later(work):
    source = f"{PLANTED[: PLANTED.index('void copies')]}\n"
    source += "int f(int a, int b) { int spare = a; a = b; b = spare; return spare; }\n"
    assert work.fixed(source, f"-fplugin={EXAMPLE}") == source


def test_the_rules_are_short():
    assert len(EXAMPLE.read_text().splitlines()) <= 60
