"""A small program in several files, and a plugin that reports on its link."""

from tests.support.probes import notes, probe

ODD = 'odd "name":(é) 名'
LIBRARY = "lib a:(b) 库.a"
MEMBER = f"{LIBRARY}(mem ber.o)"
PROGRAM = ["main.o", "first.o", "second.o", LIBRARY]

COMDAT = """
    __attribute__((selectany)) int choice = {};
    static int init(void) {{ return choice; }}
    int (*{}_init)(void) = init;
"""
SOURCES = {
    "main.c": """
        #include <stdio.h>
        extern int choice;
        int twin_a(int x) { return x * 3 + 1; }
        int twin_b(int x) { return x * 3 + 1; }
        int hook(void) { return 4; }
        int __attribute__((overloadable)) scale(int x) { return x + x; }
        int library(void);
        int main(void) { printf("%d %d\\n", library() + twin_a(1) + twin_b(scale(1)), choice); }
    """,
    "first.c": COMDAT.format(1, "first"),
    "second.c": COMDAT.format(2, "second"),
    "mem ber.c": r"""
        int odd(void) __asm__("odd \"name\":(é) 名");
        int odd(void) { return 30; }
        int library(void) { return odd() + 1; }
    """,
    "spare.c": "int spare(void) { return 9; }",
}


def compile_program(work, *options):
    """The program prints "42 1"."""
    for name, text in SOURCES.items():
        work.write(name, text)
    work.neverc("-c", "-fPIC", "-fms-extensions", "-ffunction-sections", *options, *SOURCES)
    work.run("llvm-ar-22", "rc", LIBRARY, "mem ber.o", "spare.o")


def link_plugin(work, phase, steer="pass", report=None, **options):
    """Runs the lines `steer` as a pass at link.PHASE, and then notes the expression `report`."""
    constant = f"phases.LINK_{phase.upper()}"
    register = f"ctx.link_pass({constant}, fn=self.steer)\n"
    if report:
        register += f"ctx.observer({constant}, when='after', fn=self.report)"
    methods = (
        f"def steer(self, frame, link):\n    {steer}\n"
        f"def report(self, frame):\n    link = frame.link\n    note({report})\n"
    )
    return probe(work, register, methods, **options)


def linked(work, phase, steer, report, *arguments):
    (note,) = notes(work.neverc(link_plugin(work, phase, steer, report), *arguments))
    return note


def addresses(work, image="a.out"):
    lines = work.run("llvm-nm-22", "--defined-only", image).stdout.splitlines()
    return {line[19:]: int(line[:16], 16) for line in lines}
