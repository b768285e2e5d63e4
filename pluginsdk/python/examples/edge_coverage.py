"""Counts how often each line runs and each branch is taken.

    neverc -fplugin=edge_coverage.py -g main.c util.c -o program && ./program

At exit the program writes coverage.txt, or the file that COVERAGE_REPORT names:

    main.c:7: 10 (branches 4 6)
    main.c:9: 0
"""

from __future__ import annotations

from collections.abc import Iterator

from neverc_plugin import Plugin, phases
from neverc_plugin.objects import (
    Context,
    Frame,
    IRBlock,
    IRBuilder,
    IRCall,
    IRFunction,
    IRInstruction,
    IRModule,
    IRValue,
)

SITE = "{ ptr, i32, i32, ptr, ptr }"

RUNTIME = r"""
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct site {
  const char *file;
  int line;
  int branch; // 0 for a block that has code on the line, else the number of an edge.
  const unsigned long long *count, *function;
};

static struct site *sites;
static size_t total;

void __coverage_register(const struct site *more, size_t count) {
  if (!(sites = realloc(sites, (total + count) * sizeof *sites)))
    abort();
  memcpy(sites + total, more, count * sizeof *sites);
  total += count;
}

static int by_line(const struct site *a, const struct site *b) {
  return strcmp(a->file, b->file) ?: a->line - b->line;
}

static int in_order(const void *left, const void *right) {
  const struct site *a = left, *b = right;
  return by_line(a, b) ?: (a->function > b->function) - (a->function < b->function)
                       ?: a->branch - b->branch;
}

// A line ran as often as its busiest block, summed over the functions that have a copy of it.
static void print_line(FILE *out, const struct site *first, const struct site *end) {
  unsigned long long sum = 0, most = 0;
  for (const struct site *site = first; site < end; site++) {
    if (site > first && site->function != site[-1].function)
      sum += most, most = 0;
    if (!site->branch && *site->count > most)
      most = *site->count;
  }
  fprintf(out, "%s:%d: %llu", first->file, first->line, sum + most);
  int branches = 0;
  for (const struct site *site = first; site < end; site++)
    if (site->branch)
      fprintf(out, branches++ ? " %llu" : " (branches %llu", *site->count);
  fputs(branches ? ")\n" : "\n", out);
}

__attribute__((destructor(101))) static void report(void) {
  const char *path = getenv("COVERAGE_REPORT") ?: "coverage.txt";
  FILE *out = fopen(path, "w");
  if (!out)
    return perror(path);
  qsort(sites, total, sizeof *sites, in_order);
  for (size_t first = 0, end = 0; first < total; first = end) {
    while (end < total && by_line(&sites[first], &sites[end]) == 0)
      end++;
    print_line(out, sites + first, sites + end);
  }
  if (fclose(out) != 0)
    perror(path);
}
"""


def lines_of(*instructions: IRInstruction) -> list[tuple[str, int]]:
    places = (each.location for each in instructions)
    return sorted({(place.file, place.line) for place in places if place and place.line})


def is_marker(instruction: IRInstruction) -> bool:
    callee = instruction.callee if isinstance(instruction, IRCall) else None
    return callee is not None and callee.name.startswith("llvm.lifetime.")


def counted_blocks(
    b: IRBuilder, function: IRFunction
) -> Iterator[tuple[IRBlock, list[tuple[str, int]], bool]]:
    """Each block with its lines, and a new block on each edge of a branch with the branch's."""
    for block in function.blocks:
        *body, last = block.instructions
        # A plain jump or a clean-up often has the line of a brace or of the statement around it.
        code = [each for each in body if not is_marker(each)]
        is_jump = last.opcode == "br" and not last.condition
        yield block, lines_of(*code) if is_jump and code else lines_of(*code, last), False
        if last.condition:
            for index in range(len(last.successors)):
                yield b.split_edge(last, index), lines_of(last), True


@Plugin(id="org.neverc.edge-coverage", name="Edge coverage", version="1.0.0")
class EdgeCoverage:
    def register(self, ctx: Context) -> None:
        ctx.module_pass(phases.IR_PASS_PRE_OPT, fn=self.instrument)

    def instrument(self, frame: Frame, module: IRModule) -> None:
        if not module.named_metadata("llvm.dbg.cu"):
            frame.emit_error("coverage needs line numbers: add -g or -gline-tables-only")
            return
        with module.edit() as b:
            files: dict[str, IRValue] = {}
            sites = [
                site
                for function in module.functions
                if function.location and not function.is_declaration
                if not function.has_attribute("naked")
                for site in self.add_counters(b, function, files)
            ]
            array = f"[{len(sites)} x {SITE}]"
            table = b.add_variable("coverage.sites", array, b.aggregate(array, sites))
            announce = b.declare_function("__coverage_register", "void (ptr, i64)")
            b.add_constructor(b.add_function("coverage.start", "void ()"))
            b.call(announce, table, len(sites))
            b.ret()
        module.link_c(RUNTIME)

    def add_counters(
        self, b: IRBuilder, function: IRFunction, files: dict[str, IRValue]
    ) -> Iterator[IRValue]:
        blocks = list(counted_blocks(b, function))
        counters = b.add_variable("coverage.counters", f"[{len(blocks)} x i64]")
        for number, (block, lines, is_edge) in enumerate(blocks):
            counter = b.offset_address(counters, 8 * number)
            b.position_at_start(block)
            b.atomic_rmw("add", counter, b.constant("i64", 1), "monotonic")
            for file, line in lines:
                if file not in files:
                    files[file] = b.string(file)
                branch = number if is_edge else 0
                yield b.aggregate(SITE, [files[file], line, branch, counter, counters])
