"""--ollvm-budget spares the hottest blocks, and no others."""

import re

import pytest

from tests.ollvm.test_protection import bodies

HOT = """
    int consume(int);
    int hot(int x, int n) {
      if (n < 0)
        return consume(x ^ 4321) - 9;
    #pragma nounroll
      for (int i = 0; i < n; i++)
        x = consume(x * 1234567 + i);
      return x;
    }
"""
COOL = """
    int consume(int);
    int cool(int x, int n) {
    #pragma nounroll
      for (int i = 0; i < n; i++)
        x = consume(x * 7654321 + i);
      return x;
    }
"""
MAIN = """
    int hot(int, int), cool(int, int), printf(const char *, ...);
    __attribute__((noinline)) int consume(int x) { return x & 0xff; }
    int main(int argc, char **argv) { printf("%d %d", hot(argc, 1000000), cool(argc, 50)); }
"""
# With each operand and the next instruction as the optimiser left them.
PLAIN_LOOP = r"= phi i32 .*\n.*= mul nsw i32 %\w+, 1234567\n.*= add nsw .*\n.*call i32 @consume"


def spared(report):
    lines = re.findall(r"remark: (?:protected|left) '(\w+)'(.*)", report)
    return {name for name, rest in lines if "are hot" in rest or "spares all" in rest}


@pytest.fixture(scope="module")
def profile(module_work):
    files = [module_work.write(f"{n}.c", text) for n, text in enumerate((HOT, COOL, MAIN))]
    module_work.neverc("-O2", "-fprofile-generate", *files)
    printed = module_work.run("./a.out", env={"LLVM_PROFILE_FILE": "a.profraw"}).stdout
    module_work.run("llvm-profdata-22", "merge", "a.profraw", "-o", "a.profdata")
    return files, f"-fprofile-use={module_work.path / 'a.profdata'}", printed


def test_each_file_is_judged_by_the_whole_programs_profile(work, protect, profile):
    files, use, printed = profile
    options = "-O2", "-Werror", use, *protect, "--ollvm-budget=25", "--ollvm-report"
    report = "".join(work.neverc(*options, "-c", file).stderr for file in files)
    assert spared(report) == {"hot", "consume"}
    work.neverc(*(f"{file.stem}.o" for file in files))
    assert work.execute() == printed
    hot = bodies(work, HOT, *options)["hot"]
    assert re.search(PLAIN_LOOP, hot)
    assert not re.search(r"xor i32 %\w+, 4321\n.*call i32 @consume", hot)


def test_estimates_spare_loops_until_the_budget_is_large(work, protect):
    work.write("a.c", HOT + "int once(int x) { return x > 3 ? consume(x + 1) * 3 : 0; }")
    options = "-O2", *protect, "--ollvm-report", "-c", "a.c"
    assert spared(work.neverc(*options, "--ollvm-budget=0").stderr) == {"hot"}
    assert spared(work.neverc(*options, "--ollvm-budget=25").stderr) == {"hot"}
    assert spared(work.neverc(*options, "--ollvm-budget=100000").stderr) == set()
    generous = work.read_bytes("a.o")
    work.neverc(*options)
    assert work.read_bytes("a.o") == generous


def test_a_function_that_asks_is_never_spared(work, protect):
    work.write("a.c", HOT.replace("int hot", '__attribute__((annotate("sub"))) int hot'))
    report = work.neverc("-O2", *protect, "--ollvm-budget=0", "--ollvm-report", "-c", "a.c").stderr
    assert "protected 'hot'" in report
    assert not spared(report)
