"""Symbols and constructors that are added while LLVM goes from function to function."""

import pytest

SOURCE = """
int puts(const char *);
int f(int x) { while (x < puts("f")) x++; return x; }
int main(void) { return 0; }
"""
REGISTER = """
@ctx.function_pass(phases.IR_PASS_{point})
def add(frame, function):
    with function.edit() as b:
        b.keep(b.add_variable(f"mark.{{function.name}}", "i32"))
        b.add_constructor(b.declare_function("outside", "void ()"))
"""


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("point", ["PEEPHOLE", "LOOP_END", "VECTORIZER_END"])
def test_they_reach_the_module_s_lists(work, point, level):
    work.write("a.c", SOURCE)
    plugin = work.plugin(REGISTER.format(point=point))
    text = work.neverc(plugin, level, "-S", "-emit-llvm", "-o-", "a.c").stdout
    lists = {line.split()[0]: line for line in text.splitlines() if line.startswith("@llvm.")}
    assert set(lists) == {"@llvm.used", "@llvm.global_ctors"}
    assert "@mark.f" in lists["@llvm.used"]
    assert lists["@llvm.global_ctors"].count("@outside") == 1
