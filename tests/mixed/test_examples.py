"""The examples that change code, on the mixed project."""

import pytest

from tests.mixed.helpers import OLLVM, PRINTS, make
from tests.support import EXAMPLES

MACHINE_EDITORS = ("patchable_entries", "clear_scratch", "register_convention")


def example(name):
    return f"-fplugin={EXAMPLES}/{name}.py"


@pytest.mark.parametrize("level", ["-O0", "-O2", "-O2 -flto", "-O1 -flto=thin"])
def test_exceptions_pass_through_protected_code(work, level):
    make(work, *OLLVM, *map(example, MACHINE_EDITORS), level)
    assert work.execute("program") == PRINTS


@pytest.mark.parametrize("level", ["-O0", "-O2 -flto"])
def test_the_trace_keeps_its_depth_across_exceptions(work, level):
    make(work, example("trace_functions"), level)
    result = work.run("./program")
    assert result.stdout == PRINTS
    trace = result.stderr.splitlines()
    assert trace.count("  -> retry(int)") == trace.count("  <- retry(int)") == 4
    assert trace.count("      -> geo::checked(int)") == 4
    assert sum(line.endswith("-> next_ticket()") for line in trace) == 3


@pytest.mark.parametrize("level", ["-O0", "-O1"])
def test_coverage_adds_up_the_copies_of_an_inline_function(work, level):
    make(work, example("edge_coverage"), "-g", level)
    assert work.execute("program") == PRINTS
    counts = dict(
        line.rpartition("/")[2].split()[:2] for line in work.read("coverage.txt").splitlines()
    )

    def count(name, text):
        lines = work.read(name).splitlines()
        return int(counts[f"{name}:{next(n for n, line in enumerate(lines, 1) if text in line)}:"])

    assert count("shapes.h", "return tickets += 2") == 3
    assert count("shapes.h", "if (value > limit)") == 2
    assert count("shapes.cpp", "throw Refusal") == 3
    assert count("main.cpp", "throw;") == 1


def test_inlining_is_steered_by_qualified_names(work):
    flags = ("-O2", "--inline-never=clamp_*", "--inline-report")
    report = make(work, example("inline_advisor"), *flags).stderr
    assert "int clamp_to<int>(int, int) not inlined into main: --inline-never" in report
    assert work.execute("program") == PRINTS


def test_protection_is_chosen_by_qualified_names(work):
    choice = ("--ollvm-include=geo::*", "--ollvm-exclude=geo::Shape::*", "--ollvm-report")
    report = make(work, *OLLVM, *choice, "-O1").stderr
    assert "shapes.cpp:25:5: remark: protected 'geo::checked(int)'" in report
    assert "left 'geo::Shape::Shape(int)' alone: it matches --ollvm-exclude" in report
    assert "left 'main' alone" in report
    assert work.execute("program") == PRINTS


def test_budgets_and_reports_know_cxx_names(work):
    make(work, example("size_report"), "--size-html=size.html")
    assert "geo::checked(int)" in work.read("size.html")
    budget = (example("stack_depth"), "-flto", "--stack-budget=geo::checked=8")
    assert "bytes of stack, over 8" in make(work, *budget, status=2).stderr
