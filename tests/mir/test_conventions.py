"""Calling conventions for internal functions."""

import re
from textwrap import dedent, indent

import pytest

from tests.mir.machine import HEADER, build, disassemble, is_arm

PROGRAM = """
    #include <stdio.h>
    #define INTERNAL static __attribute__((noinline))
    struct big { long cells[6]; };
    volatile int one = 1;
    INTERNAL long mix(char a, long b, double c, int d, float e) {
      return a * 10000 + b * 1000 + c * 100 + d * 10 + e;
    }
    INTERNAL int down(int n, int sum) { return n ? down(n - 1, sum + n) - one : sum; }
    INTERNAL int hop(int a, int b) { return down(b, a); }
    INTERNAL struct big spread(long a, long b, long c, long d, long e, long f, long g,
                               long h, long i) {
      _Alignas(128) volatile char page[9000];
      page[i] = a;
      return (struct big){{page[i], b + c, d + e, f + g, h, i}};
    }
    int main(void) {
      int n = one;
      struct big all = spread(n, n + 1, n + 2, n + 3, n + 4, n + 5, n + 6, n + 7, n + 8);
      printf("%ld %d %ld %ld %ld\\n", mix(n, n + 1, n + 2, n + 3, n + 4), hop(n, n + 3),
             all.cells[0],
             all.cells[1], all.cells[5]);
    }
"""
OUTPUT = "12345 7 1 5 9\n"


def module_pass(work, body, phase="PRE_CODEGEN"):
    method = (
        "def run(self, frame, module):\n"
        '    arm = frame.target.architecture == "aarch64"\n'
        f"{indent(dedent(body), '    ')}\n"
        '    print("ran")\n'
    )
    return work.plugin(
        f"ctx.module_pass(phases.IR_PASS_{phase}, fn=self.run)", method, header=HEADER
    )


ASSIGN = """
    mix, down, hop, spread = map(module.function, ("mix", "down", "hop", "spread"))
    usual = ("X0", "X1", "D0", "X2", "S1") if arm else ("RDI", "RSI", "XMM0", "RDX", "XMM1")
    assert mix.argument_registers == usual and mix.convention_obstacle is None
    chosen = ("X12", "X0", "D20", "X1", "S0") if arm else ("R10", "RDI", "XMM9", "RSI", "XMM0")
    mix.assign_argument_registers(chosen)
    assert mix.argument_registers == chosen
    down.assign_argument_registers(down.argument_registers[::-1])
    hop.assign_argument_registers(["", "x15" if arm else "rax"])
    spread.assign_argument_registers(["X10", "X11"] if arm else ["R10", "RAX"])
    assert spread.argument_registers[-1] == ""
"""


@pytest.mark.parametrize("flags", ["-O0", "-O0 -g", "-O2 -g", "-Oz -fstack-clash-protection"])
def test_arguments_travel_in_their_assigned_registers(work, target, flags):
    result = build(work, target, *flags.split(), module_pass(work, ASSIGN), source=PROGRAM)
    assert result.stderr == ""
    assert work.execute() == OUTPUT
    code = " ".join(disassemble(work, "mix"))
    assert re.search(r"[wx]12" if is_arm(target) else "%r10", code)
    assert re.search(r"d20" if is_arm(target) else "%xmm9", code)


def test_an_early_assignment_survives_optimisation(work, target):
    build(work, target, "-O2", module_pass(work, ASSIGN, "PRE_OPT"), source=PROGRAM)
    assert work.execute() == OUTPUT
    assert ("d20" if is_arm(target) else "%xmm9") in " ".join(disassemble(work, "mix"))


def test_an_assignment_that_has_become_wrong_is_dropped_with_a_warning(work, target):
    body = """
        mix = module.function("mix")
        mix.assign_argument_registers(["X12" if arm else "R10"])
        with module.edit() as b:
            b.keep(mix)
    """
    result = build(work, target, module_pass(work, body), source=PROGRAM)
    assert "are not used: cannot change how 'mix' is called: its address is taken" in result.stderr
    assert work.execute() == OUTPUT


def test_choosing_a_convention(work, target):
    body = """
        for name, convention in (("mix", "preserve_none"), ("down", "preserve_most"),
                                 ("hop", "preserve_all")):
            function = module.function(name)
            assert function.convention == "c"
            function.set_convention(convention)
            assert function.convention == convention
        refused("need the convention 'c' or 'fast'", function.assign_argument_registers, [])
        refused("did you mean 'fast'", function.set_convention, "last")
    """
    build(work, target, module_pass(work, body), source=PROGRAM)
    assert work.execute() == OUTPUT
    assert ("x20" if is_arm(target) else "%r12") in " ".join(disassemble(work, "mix"))


def test_what_would_be_wrong_is_refused_with_the_reason(work, target):
    source = """
        int elsewhere(int);
        int exported(int a) { return a; }
        static int taken(int a) { return a; }
        static int variadic(int a, ...) { return a; }
        static int jumps(int a) { [[clang::musttail]] return elsewhere(a); }
        static int plain(int a, int b, double c, __int128 d) { return a + b + c + d; }
        static int many(int a, int b, int c, int d, int e, int f, int g, int h, int i) { return i; }
        int (*pointer)(int) = taken;
        int use(void) {
          return variadic(1) + jumps(2) + plain(1, 2, 3, 4) + many(0, 0, 0, 0, 0, 0, 0, 0, 0);
        }
    """
    body = """
        free, second, saved, vector = (
            ("X12", "W1", "X19", "D20") if arm else ("R10", "ESI", "RBX", "XMM9"))
        before = str(module)
        for name, reason in {
            "elsewhere": "it is defined elsewhere",
            "exported": "it has external linkage",
            "taken": "its address is taken",
            "variadic": "it is variadic",
            "jumps": "it makes a musttail call",
        }.items():
            function = module.function(name)
            assert function.convention_obstacle == reason
            refused(reason, function.assign_argument_registers, [free])
            refused(reason, function.set_convention, "fast")

        assign = module.function("plain").assign_argument_registers
        refused(f"parameters 0 and 1 would clash in {second}", assign, [second])
        refused("would clash", assign, [free, free])
        refused(f"{saved} is callee-saved", assign, [saved])
        refused("reserved", assign, ["X16" if arm else "RSP"])
        refused("needs a general register", assign, [vector])
        refused("needs a vector register", assign, ["", "", free])
        refused("parameter 3 takes several registers", assign, ["", "", "", free])
        refused("at most 4", assign, [""] * 5)
        refused("on the stack", module.function("many").assign_argument_registers,
                [""] * 8 + [free])
        with module.edit():
            refused("inside a transaction", assign, [free])
        assert str(module) == before
        assign([free])
        refused("has assigned argument registers", module.function("plain").set_convention,
                "preserve_all")
    """
    build(work, target, "-c", module_pass(work, body), source=source)


@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        ("-mcmodel=large", "large code model"),
        ("-pg -mfentry", "keeps only the standard argument registers"),
        ("-fstack-clash-protection", "stack probes use R11"),
    ],
)
def test_options_that_need_the_standard_registers(work, flags, reason):
    body = f'refused("{reason}", module.function("mix").assign_argument_registers, ["R11"])'
    plugin = module_pass(work, body)
    build(work, "--target=x86_64-linux-gnu", "-c", *flags.split(), plugin, source=PROGRAM)
