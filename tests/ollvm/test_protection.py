"""What the passes do to a program, and the options that choose it."""

import re

import pytest

from tests.support import ROOT

FUNCTION = """
int {name}(int x, int y) {{
  for (int i = 0; i < y; i++)
    x = x & 1 ? consume(x * 3 + y) : x ^ consume(i);
  return x;
}}
"""


def source(*names):
    return "int consume(int);" + "".join(FUNCTION.format(name=name) for name in names)


def bodies(work, text, *options):
    """The IR of each function."""
    module = work.neverc("-xc", "-", "-S", "-emit-llvm", "-o", "-", *options, input=text).stdout
    found = re.findall(r"^define .*? @(\w+)\(.*?\{\n(.*?)^}", module, re.MULTILINE | re.DOTALL)
    return {name: re.sub(r"[!#]\d+|(?<=ollvm.targets)\.\d+", "", body) for name, body in found}


@pytest.mark.parametrize("level", ["-O0", "-O3"])
@pytest.mark.parametrize(
    ("name", "mark"), [("sub", " freeze "), ("bcf", " inttoptr "), ("fla", " switch ")]
)
def test_each_pass_is_in_the_final_ir(work, plugin, level, name, mark):
    assert mark not in bodies(work, source("f"), level, plugin)["f"]
    assert mark in bodies(work, source("f"), level, plugin, f"--ollvm-{name}")["f"]


def test_the_seed_alone_decides(work, protect):
    first = bodies(work, source("f", "g"), "-O2", *protect)
    assert bodies(work, source("g", "f"), "-O2", *protect, "--ollvm-seed=0") == first
    assert bodies(work, source("f", "g"), "-O2", *protect, "--ollvm-seed=1")["f"] != first["f"]


def test_threads_give_the_same_objects(work, protect):
    names = [work.write(f"{name}.c", source(name)).stem for name in "abcd"]
    work.neverc("-O2", "-c", *protect, *(f"{name}.c" for name in names))
    for name in names:
        work.neverc("-O2", "-c", *protect, f"{name}.c", "-o", "alone.o")
        assert work.read_bytes("alone.o") == work.read_bytes(f"{name}.o")


def test_probability_and_iterations_set_the_amount(work, plugin, protect):
    def size(*options):
        return len(bodies(work, source("f"), *options)["f"])

    assert size(plugin) == size(*protect, "--ollvm-probability", "0")
    assert size(plugin) < size(*protect, "--ollvm-probability=40") < size(*protect)
    assert size(*protect) < size(*protect, "--ollvm-iterations=2")
    for option in ("--ollvm-probability=101", "--ollvm-iterations=0", "--ollvm-iterations=99"):
        assert "must be from" in work.neverc_error(*protect, option, "-xc", "-c", "-", input="")


def test_the_report_explains_the_selection(work, plugin):
    text = source("kept", "kept_out", "other")
    text += f'__attribute__((annotate("sub"))) {FUNCTION.format(name="asked")}'
    text += f'__attribute__((annotate("nofla"))) {FUNCTION.format(name="kept_plain")}'
    work.write("a.c", text + "int kept_flat(void) { return 1; }")
    options = ("--ollvm-fla", "--ollvm-include=kept*", "--ollvm-exclude", "*_out", "--ollvm-report")
    report = work.neverc("a.c", "-c", plugin, *options).stderr
    assert re.findall(r"^a.c:\d+:\d+: remark: (.*?) ?\d* \[", report, re.MULTILINE) == [
        "protected 'kept': fla",
        "left 'kept_out' alone: it matches --ollvm-exclude",
        "left 'other' alone: it does not match --ollvm-include",
        "protected 'asked': sub",
        "left 'kept_plain' alone: its annotations say so",
        "left 'kept_flat' alone: nothing in it was eligible and chosen",
    ]


def test_the_report_names_what_was_stepped_around(work, protect):
    report = work.neverc(ROOT / "tests/cases/hazards.c", "-c", *protect, "--ollvm-report").stderr
    assert "left 'seven' alone: it is naked" in report
    assert re.search("protected 'immediate'.*left alone: blocks with assembly", report)
    assert re.search("protected 'leap'.*left alone: the edges of computed goto, asm goto", report)


def test_a_chosen_function_is_not_inlined_into_plain_code(work, plugin):
    text = "static int secret(int x) { return x ^ 1234; } int open(int x) { return secret(x); }"
    found = bodies(work, text, "-O2", plugin, "--ollvm-sub", "--ollvm-include=secret")
    assert "1234" not in found["open"]
    assert " mul " in found["secret"]
