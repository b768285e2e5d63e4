"""What the passes add is still there after the optimiser has had another go."""

import re

import pytest

from tests.support import ROOT

PROGRAM = ROOT / "tests/ollvm/inputs/licence.c"
PASSES = ["sub", "bcf", "fla"]


def size(module):
    return len(re.findall(r"^  [%a-z]", module, re.MULTILINE))


def optimised_again(work, module):
    module = re.sub(r"\b(load|store) volatile", r"\1", module)
    module = re.sub(r"^(@\.ollvm\S* = .*?)\bglobal\b", r"\1constant", module, flags=re.MULTILINE)
    return work.run("opt-22", "-O3", "-enable-dfa-jump-thread", "-S", input=module).stdout


def share_kept(work, source, *options):
    plain, protected = (
        work.neverc("-O3", "-S", "-emit-llvm", "-o-", source, *each).stdout
        for each in ((), options)
    )
    kept = size(optimised_again(work, protected)) - size(optimised_again(work, plain))
    return kept / (size(protected) - size(plain))


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize("name", PASSES)
def test_each_pass_keeps_what_it_added(work, plugin, name, seed):
    assert share_kept(work, PROGRAM, plugin, f"--ollvm-{name}", f"--ollvm-seed={seed}") >= 0.8


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize(("name", "mark"), [("bcf", "  br i1 "), ("fla", "  switch ")])
def test_the_smallest_functions_keep_their_branches(work, plugin, level, name, mark):
    work.write("a.c", "void f(void), g(void); int pick(int x) { x ? f() : g(); return 1; }")
    options = (level, "-S", "-emit-llvm", "-o-", "-Xclang", "-disable-O0-optnone", "a.c")
    protected = work.neverc(*options, plugin, f"--ollvm-{name}").stdout
    assert optimised_again(work, protected).count(mark) >= protected.count(mark) > 0


def test_identities_and_predicates_hold_for_all_bytes(work, plugin):
    operations = [f"x {each} {y}" for each in "+-*&|^" for y in ("y", "y", "y", 1, 0x5A, 255)]
    operations += ["0 - x", "1 - x", "255 - x", "77 - x"]
    functions = "".join(
        f"byte f{index}(byte x, byte y) {{ return {each}; }}"
        for index, each in enumerate(operations)
    )
    work.write("a.c", f"typedef unsigned char byte; {functions}")
    checks = "".join(
        f"byte f{index}(byte, byte); if (f{index}(x, y) != (byte)({each})) return {index + 1};"
        for index, each in enumerate(operations)
    )
    loops = f"for (int x = 0; x < 256; x++) for (int y = 0; y < 256; y++) {{ {checks} }}"
    work.write("main.c", f"typedef unsigned char byte; int main(void) {{ {loops} }}")
    work.neverc("-O1", "-c", "a.c", plugin, "--ollvm-sub", "--ollvm-bcf")
    work.clang("main.c", "a.o")
    work.execute()


def test_wide_arithmetic_needs_no_library(work, plugin):
    work.write("a.c", "long long f(long long x, long long y) { return (x + y) ^ (x - 1); }")
    work.neverc("--target=thumbv6m-none-eabi", "-O2", "-c", "a.c", plugin, "--ollvm-sub")
    assert "mul" not in work.run("llvm-nm-22", "--undefined-only", "a.o").stdout


def test_msan_sees_no_branch_on_an_unset_value(work, protect):
    work.write(
        "a.c",
        """
        __attribute__((noinline)) int pick(int *p, int n) { return n > 1 ? p[n] + p[0] : p[1]; }
        int main(int argc, char **argv) { int some[4]; some[1] = 0; return pick(some, argc); }
        """,
    )
    work.neverc("-O2", "-fsanitize=memory", "a.c", *protect)
    work.execute()
