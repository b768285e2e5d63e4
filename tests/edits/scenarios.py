"""A small program, an edit to it, and what it must print afterwards."""

from dataclasses import dataclass, field
from textwrap import dedent, indent

PRELUDE = """
int printf(const char *, ...);
#define NOINLINE __attribute__((noinline))
void show(long), hook(void);
extern int calls;
"""
# Built without the plugin.
RUNTIME = """
#include <stdio.h>
int calls;
void show(long x) { printf("%ld ", x); }
void hook(void) { calls++; }
"""
HELPERS = """
def count(b):
    calls = b.declare_variable("calls", "i32")
    b.store(b.add(b.load("i32", calls), 1), calls)

def show(b, value):
    b.call(b.declare_function("show", "void (i64)"), b.convert(value, "i64", True))

def calls_of(function, name):
    return [call for call in function.calls if call.callee and call.callee.name == name]
"""


@dataclass
class Scenario:
    """`edit` has `b` at the start of the function `f`, which `at` names, and `module`."""

    main: str
    at: str
    edit: str
    prints: str
    other: str = ""
    runtime: str = ""
    flags: list[str] = field(default_factory=list)

    def arguments(self, work, phase, declaration="pass"):
        work.write("runtime.c", RUNTIME + dedent(self.runtime))
        work.neverc("-O2", "-c", "runtime.c")
        work.write("main.c", PRELUDE + dedent(self.main))
        work.write("other.c", PRELUDE + dedent(self.other))
        body = f"""
            f = module.function("{self.at}")
            if not f or f.is_declaration:
                return
            with module.edit() as b:
                b.position_before(f.blocks[0].first_insertion_point)
        """
        method = "def run(self, frame, module):" + indent(dedent(body), " " * 4)
        plugin = work.plugin(
            f"{declaration}; ctx.module_pass(phases.{phase}, fn=self.run)",
            method + indent(dedent(self.edit).strip(), " " * 8),
            header=HELPERS,
        )
        return [plugin, "-O2", "-w", *self.flags, "main.c", "other.c", "runtime.o"]

    def check(self, work, phase, *flags, declaration="pass"):
        work.neverc(*self.arguments(work, phase, declaration), *flags)
        assert work.execute().strip() == self.prints
