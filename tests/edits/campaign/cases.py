"""A program is a row of cases. They share no symbol, so each can be judged or left out alone."""

import re
from dataclasses import dataclass, field

UNITS = ("a.c", "b.c", "c.c")
# What runtime.c passes to each case.
SEED = 5

PRELUDE = """\
#ifdef NO_PROMISES
#define CONST
#define PURE
#else
#define CONST __attribute__((const))
#define PURE __attribute__((pure))
#endif
#define NOINLINE __attribute__((noinline))
#define LOOP for (unsigned i = 0; i < rounds; i++)
typedef unsigned vector __attribute__((vector_size(16)));
extern const unsigned rounds;
extern unsigned counter;
extern char text[];
__SIZE_TYPE__ strlen(const char *);
void show(unsigned long long), tick(void), write_remembered(void);
"""


@dataclass
class Case:
    number: int
    lines: dict = field(default_factory=lambda: {unit: [] for unit in UNITS})
    # Each has a `kind`, the `host` function that it edits, and what that kind needs.
    edits: list = field(default_factory=list)
    # What the case prints after its edit, where the generator knows that.
    expected: list | None = None

    def name(self, word):
        return f"c{self.number:02}_{word}"

    def add(self, unit, text):
        """Adds C text, in which `$word` is one of the case's own symbols."""
        self.lines[unit].append(text.replace("$", self.name("")))

    def declare(self, text):
        for unit in UNITS:
            self.add(unit, text)

    def plan(self, kind, host, **details):
        name = f"{self.number}{'abc'[len(self.edits)]}"
        self.edits.append(
            {"name": name, "prefix": self.name(""), "kind": kind, "host": host, **details}
        )


def case_number(symbol):
    """The case that a symbol belongs to, also one that LLVM has derived from another."""
    found = re.search(r"c(\d\d)_", symbol)
    return int(found[1]) if found else None


def source(cases, unit):
    return PRELUDE + "".join(f"{line}\n" for case in cases for line in case.lines[unit])
