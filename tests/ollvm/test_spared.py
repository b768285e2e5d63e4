"""Flattening is right around any choice of spared blocks, and adds nothing to them."""

import re
import shutil

import pytest

from tests.formats.test_funclets import CATCHES, MSVC
from tests.ollvm.test_meaning import CASES, check_case
from tests.support import EXAMPLES
from tests.support.csmith import CSMITH_FLAGS, random_program

AT_RANDOM = """
def spare_hot_blocks(unit, percent):
    for code in unit.functions.values():
        blocks = code.function.blocks
        code.spared = {each for each in blocks if code.random.random() < percent / 100}
"""


@pytest.fixture(scope="module")
def at_random(module_work):
    """The example with a budget that is the share of blocks to spare."""
    copy = shutil.copytree(EXAMPLES / "ollvm", module_work.path / "ollvm")
    (copy / "ollvm_budget.py").write_text(AT_RANDOM)
    return f"-fplugin={copy / 'ollvm_plugin.py'}", "--ollvm-bcf", "--ollvm-fla", "--ollvm-budget=60"


@pytest.mark.parametrize(
    "case", [each for each in CASES if each.stem != "huge_function"], ids=lambda case: case.stem
)
def test_cases(work, at_random, case):
    check_case(work, case, ["-O2", "-g", *at_random])


def test_a_value_lives_through_nested_spared_loops(work, at_random):
    source = """
        int printf(const char *, ...);
        int main(int argc, char **argv) {
          if (argc > 5) printf("many");
          int kept = printf("x");
          for (int i = 0; i < kept + 1; i++)
            for (int j = 0; j < argc + 1; j++)
              if (printf("%d", i + j) > argc) printf("%d", kept);
          printf("%d", kept);
        }
    """
    for seed in range(4):
        options = "-O1", *at_random, "--ollvm-budget=90", f"--ollvm-seed={seed}"
        assert work.compile_and_run(source, *options) == "x01121"


@pytest.mark.parametrize("target", [MSVC, "--target=x86_64-linux-gnu"])
def test_exceptions_compile(work, at_random, target):
    work.write("a.cpp", CATCHES)
    for seed in range(3):
        work.neverc(target, "-O2", "-S", "-emit-llvm", "a.cpp", *at_random, f"--ollvm-seed={seed}")
        work.run("opt-22", "-passes=verify", "-disable-output", "a.ll")


@pytest.mark.campaign
@pytest.mark.parametrize("index", range(60))
def test_random_programs(work, at_random, index):
    expected = random_program(work, index)
    at_random += (f"--ollvm-budget={40 + index}",)
    work.neverc(
        "random.c", *CSMITH_FLAGS, "-O1", *at_random, "--ollvm-sub", f"--ollvm-seed={index}"
    )
    assert work.execute() == expected


def test_a_hot_loop_with_a_cold_path_keeps_its_registers(work, plugin):
    work.write(
        "a.c",
        """
        int rare(int);
        int sum(const int *p, int total) {
          for (; *p; p++)
            if (__builtin_expect_with_probability(*p < 0, 1, 0.00001))
              total = rare(total) ? rare(1) : total;
            else
              total += *p;
          return total;
        }
        """,
    )
    work.neverc("-O2", "-S", "-emit-llvm", "a.c", plugin, "--ollvm-fla", "--ollvm-budget=25")
    blocks = work.read("a.ll").split("\n\n")
    assert any(" switch " in block for block in blocks)
    hot = [block for block in blocks if "!tbaa" in block and " phi " in block]
    assert hot
    for block in hot:
        assert all("!tbaa" in line for line in re.findall(r".*\b(?:load|store) .*", block))
