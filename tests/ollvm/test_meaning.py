"""Protected programs do what plain ones do."""

import re

import pytest

from tests.support import AARCH64, ROOT
from tests.support.csmith import CSMITH_FLAGS, random_program

CASES = sorted((ROOT / "tests/cases").glob("*.c"))
LEVELS = ["-O0", "-O2", "-O2 -g"]


def flags_of(case):
    found = re.findall("^// flags: (.*)", case.read_text(), re.MULTILINE)
    return ["-lm", *" ".join(found).split()]


def check_case(work, case, options):
    work.clang(case, *flags_of(case), "-o", "plain")
    work.neverc(case, *flags_of(case), *options)
    assert work.execute() == work.execute("plain")


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_cases(work, protect, case, level):
    check_case(work, case, [*level.split(), *protect])


@pytest.mark.parametrize("name", ["hazards", "cleanup_unwind", "computed_goto", "switch_forms"])
@pytest.mark.parametrize("extra", [f"--target={AARCH64}", "--ollvm-iterations=2"])
def test_other_settings(work, protect, name, extra):
    options = ["-O3", *protect, extra, "--ollvm-probability=60", "--ollvm-seed=7"]
    check_case(work, ROOT / f"tests/cases/{name}.c", options)


def test_every_identity_at_every_width(work, plugin):
    types = [f"unsigned _BitInt({width})" for width in (1, 2, 8, 13, 32, 64, 129)]
    types += ["unsigned char __attribute__((vector_size(8)))"]
    functions, calls = [], []
    for index, name in enumerate(types):
        # Eight uses of each operator are all but sure to draw each of its identities.
        steps = "".join(
            f"a = a {operator} b; b += (T{index})c; c -= a;" for operator in "+-*&|^" * 8
        )
        functions.append(
            f"typedef {name} T{index}; T{index} f{index}(T{index} a, T{index} b, T{index} c)"
            f"{{ {steps} return a ^ b ^ c; }}"
        )
        calls.append(
            f'printf("%llu\\n", (U)f{index}((T{index})x, (T{index})(x >> 7), (T{index})(x >> 19)));'
        )
    loop = f"for (U x = 1; x < 1ULL << 62; x = x * 3 + 1) {{ {''.join(calls)} }}"
    head = "#include <stdio.h>\ntypedef unsigned long long U;\n"
    source = f"{head}{''.join(functions)} int main(void) {{ {loop} }}"
    assert work.compile_and_run(source, plugin, "--ollvm-sub") == work.compile_and_run(source)


def check_random_program(work, protect, index):
    expected = random_program(work, index)
    for level in ("-O0", "-O2", "-O2 -g --ollvm-budget=50"):
        work.neverc("random.c", *CSMITH_FLAGS, *level.split(), *protect, f"--ollvm-seed={index}")
        assert work.execute() == expected, level


@pytest.mark.parametrize("index", range(2))
def test_random_programs(work, protect, index):
    check_random_program(work, protect, index)


@pytest.mark.campaign
@pytest.mark.parametrize("index", range(200))
def test_many_random_programs(work, protect, index):
    check_random_program(work, protect, index)
