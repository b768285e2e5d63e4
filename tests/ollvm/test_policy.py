"""The user's own Python file chooses the passes."""

import re

import pytest

from tests.ollvm.test_promises import annotated
from tests.ollvm.test_protection import source

POLICY = """
    from words import SECRET

    def choose(function, passes):
        if function.name.startswith(SECRET):
            return ["bcf", *passes]
        return passes if function.name == "usual" else []
"""


def test_the_file_chooses_and_annotations_add(work, plugin):
    policy = work.write("my rules/选择.py", POLICY)
    work.write("my rules/words.py", "SECRET = 'check_'")
    work.write("a.c", source("check_key", "usual", "other") + annotated("fla", "asks"))
    options = "--ollvm-sub", f"--ollvm-policy={policy}", "--ollvm-report", "-MD"
    report = work.neverc(plugin, *options, "-c", "a.c").stderr
    assert [re.sub(r" \d+", "", each) for each in re.findall(r"\d: remark: (.*) \[", report)] == [
        "protected 'check_key': sub, bcf",
        "protected 'usual': sub",
        "left 'other' alone: --ollvm-policy says so",
        "protected 'asks': fla",
    ]
    for name in ("选择.py", "words.py", "ollvm_sub.py"):
        assert name in work.read("a.d")


def test_an_edit_of_the_file_is_a_change(work, plugin):
    work.write("a.c", source("f"))
    command = plugin, "--ollvm-policy=p.py", "--incremental=store", "--incremental-report", "-c"
    for name, outcome in (("sub", "kept"), ("sub", "reused"), ("fla", "kept")):
        work.write("p.py", f"def choose(function, passes): return [{name!r}]")
        assert outcome in work.neverc(*command, "a.c").stderr


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "'p.py' must be an existing file"),
        ("def chose(function, passes): ...", "has no function choose(function, passes)"),
        ("def choose(function, passes): ...", "gave None for 'f'"),
        ("def choose(function, passes): return ['flat']", "gave ['flat'] for 'f'"),
        ("def choose(function, passes): return 1 / 0", 'p.py", line 1'),
    ],
)
def test_a_mistake_in_the_file_stops_the_build(work, plugin, text, message):
    work.write("a.c", source("f"))
    if text:
        work.write("p.py", text)
    assert message in work.neverc_error(plugin, "--ollvm-policy=p.py", "-c", "a.c")
