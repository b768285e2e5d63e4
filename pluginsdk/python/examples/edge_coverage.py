"""Counts how often each line runs and each branch is taken.

    neverc -fplugin=edge_coverage.py -g main.c util.c -o program && ./program
    genhtml --branch-coverage coverage.info -o pages

The program writes coverage.txt in the folder where it started, or the file that COVERAGE_REPORT
names:

    main.c:7: 10 (branches 4 6)
    main.c:9: 0

Beside it go coverage.info, an lcov tracefile, and coverage.counts, through which runs, processes
and libraries add up. A source file that has changed starts from zero; delete the report to start
all from zero. A process that a signal kills adds nothing, unless its handler calls
`void __coverage_write(void)`. Keep edge_coverage_runtime.c beside this file.
"""

from __future__ import annotations

import os
import re
import zlib
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from pathlib import Path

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

RUNTIME = Path(__file__).with_name("edge_coverage_runtime.c")
LINUX = ("linux", "android")
SECTIONS = {"windows": "coverage$m"}
RECORD = "{ ptr, ptr, i64 }"
JUMPS = (b"break", b"continue", b"goto", b"return")
# These end the program without running its destructors.
ABRUPT_ENDS = (
    *("_exit", "_Exit", "quick_exit", "abort", "__assert_fail", "daemon", "fexecve"),
    *("execl", "execle", "execlp", "execv", "execve", "execveat", "execvp", "execvpe"),
)

Line = tuple[str, int]
# A line, a kind and a name, and the instruction whose runs count for them.
Row = tuple[Line, str, str, IRInstruction]


@cache
def read_source(path: str) -> tuple[str, list[bytes]]:
    """The record that introduces a file to the run-time helper, and the file's lines."""
    text = Path(path).read_bytes() if Path(path).is_file() else b""
    name = os.path.realpath(path).replace("\n", "?")
    return f"S 0 {zlib.crc32(text)} {name}\n", text.splitlines()


def line_of(value: IRValue) -> Line | None:
    place = value.location
    return (value.source_path or place.file, place.line) if place and place.line else None


def word_at(instruction: IRInstruction, line: Line) -> bytes:
    """The word or brace of the source that an instruction stands for."""
    text = b"".join(read_source(line[0])[1][line[1] - 1 : line[1]])
    column = instruction.location.column if instruction.location else 0
    found = re.match(rb"\w+|}|", text[column - 1 :] if column else text.strip(b" \t}") or b"}")
    return found[0] if found else b""


def statements_of(function: IRFunction) -> dict[IRInstruction, Line]:
    """The instructions that the user wrote. Not checks, clean-ups or most plain jumps."""
    found, jumps = {}, {}
    for each in function.instructions:
        if (
            not (line := line_of(each))
            or each.opcode == "unreachable"
            or each.metadata("nosanitize")
        ):
            continue
        if each.opcode == "br" and not each.condition:
            jumps[each] = line
        elif each.opcode not in ("call", "load", "switch") or word_at(each, line) != b"}":
            found[each] = line
    busy = set(found.values())
    for jump, line in jumps.items():
        # Another word, on a line without other code, is a macro for one of those, or a loop.
        word = word_at(jump, line)
        if word in JUMPS or (word not in (b"", b"}") and line not in busy):
            found[jump] = line
    return found


def may_not_return_once(call: IRCall) -> bool:
    return not (call.callee and call.callee.is_intrinsic) and "musttail" not in call.flags


class Stretches:
    """A block, cut after each call, since that may exit, `longjmp` or `fork`."""

    def __init__(self, block: IRBlock, statements: dict[IRInstruction, Line]) -> None:
        self.first = self.last = block.first_insertion_point or block.instructions[0]
        # Where the stretch starts in which each line first comes up.
        self.lines: dict[Line, IRInstruction] = {}
        for each in block.instructions:
            if each in statements:
                self.lines.setdefault(statements[each], self.last)
            if isinstance(each, IRCall) and may_not_return_once(each):
                self.last = each.next or self.last


def dominators_first(function: IRFunction) -> Iterator[IRBlock]:
    pending = [*(block for block in function.blocks if not block.is_reachable), function.blocks[0]]
    while pending:
        yield (block := pending.pop())
        pending += block.dominated


def rows_of(b: IRBuilder, function: IRFunction, heading: Line) -> Iterator[Row]:
    """As in gcov, a line counts each time that it is entered, and each turn of a loop within it."""
    name = function.name.removeprefix("\1")
    statements = statements_of(function)
    blocks = {block: Stretches(block, statements) for block in function.blocks}
    entry = blocks[function.blocks[0]]
    entry.lines[heading] = entry.first
    yield heading, "F", name, entry.first

    lines_before = {block: each.lines for block, each in blocks.items()}
    numbers: dict[Line, int] = {}
    for jump in function.find("br", "switch"):
        for index in range(len(jump.successors) if jump.condition else 0):
            edge = b.split_edge(jump, index)
            blocks[edge], lines_before[edge] = Stretches(edge, {}), blocks[jump.block].lines
            if line := statements.get(jump):
                numbers[line] = numbers.get(line, 0) + 1
                yield line, "B", f"{name} {numbers[line]:06}", blocks[edge].first

    entered: dict[Line, IRBlock] = {}
    for block in dominators_first(function):
        sources = block.predecessors
        has_plain_edges = all(len(each.successors) == 1 for each in sources)
        turns = {each for each in sources if block.dominates(each)}
        for line, start in blocks[block].lines.items():
            if line in entered and entered[line].dominates(block):
                ways = [each for each in sources if each in turns and has_plain_edges]
            else:
                entered[line] = block
                ways = [each for each in sources if each in turns or line not in lines_before[each]]
                if len(ways) == len(sources) or not has_plain_edges:
                    yield line, "L", "", start
                    continue
            yield from ((line, "L", "", blocks[each].last) for each in ways)


@Plugin(id="org.neverc.edge-coverage", name="Edge coverage", version="1.0.0")
class EdgeCoverage:
    def register(self, ctx: Context) -> None:
        ctx.module_pass(phases.IR_PASS_PRE_OPT, fn=self.instrument)
        ctx.editor(phases.DRIVER_BUILD_JOBS, fn=self.adjust_jobs)

    def instrument(self, frame: Frame, module: IRModule) -> None:
        system, triple = frame.target.system, frame.target.triple
        if system not in (*LINUX, "wasi") and not triple.endswith("windows-gnu"):
            frame.emit_error(f"coverage writes files on Linux, MinGW and WASI, not on {triple}")
            return
        if not module.named_metadata("llvm.dbg.cu"):
            frame.emit_error("coverage needs line numbers: add -g or -gline-tables-only")
            return
        with module.edit() as b:
            for function in module.functions:
                if function.may_instrument(early_safe=True):
                    self.add_counters(b, function, SECTIONS.get(system, "coverage_functions"))
            for end in filter(None, map(module.function, ABRUPT_ENDS)):
                for call in end.call_sites if end.is_declaration else ():
                    if call.function and not call.function.is_helper:
                        b.position_before(call)
                        b.call(b.declare_function("__coverage_write", "void ()"))
            if system in LINUX:
                # A helper's variables are one for each library. This is one for the process.
                images = b.add_variable("__coverage_images", "ptr", linkage="weak")
                b.set_visibility(images, "default")
        module.link_c(frame.read_file(RUNTIME).decode())

    def add_counters(self, b: IRBuilder, function: IRFunction, section: str) -> None:
        heading = line_of(function)
        if not heading or function.has_attribute("noprofile"):
            return
        rows = sorted(rows_of(b, function, heading), key=lambda row: row[0])
        numbers = {start: n for n, start in enumerate(dict.fromkeys(row[3] for row in rows))}
        counters = b.add_variable("coverage.counters", f"[{len(numbers)} x i64]")
        b.set_alignment(counters, 8)  # More than i386 gives them, for atomic access.
        for start, number in numbers.items():
            b.position_before(start)
            counter = b.offset_address(counters, 8 * number)
            b.atomic_rmw("add", counter, b.constant("i64", 1), "monotonic")
        text = []
        for path, group in groupby(rows, key=lambda row: row[0][0]):
            text.append(read_source(path)[0])
            text += (f"{kind} {at[1]} {numbers[start]} {name}\n" for at, kind, name, start in group)
        fields = b.aggregate(RECORD, [b.string("".join(text)), counters, len(numbers)])
        record = b.add_variable("coverage.function", RECORD, fields)
        b.set_section(record, section)
        b.set_alignment(record, 8)
        b.keep(record)

    def adjust_jobs(self, frame: Frame) -> None:
        for job in frame.jobs:
            # For the libraries that the program loads later.
            if job.kind == "link" and frame.target.system in LINUX:
                job.set_command([*job.command, "--export-dynamic-symbol=__coverage_images"])
            # A `break` that ends a variable's lifetime loses its line. Sanitizers need the markers.
            elif job.kind == "compile" and not any(
                a.startswith("-fsanitize=") for a in job.command
            ):
                job.set_command([*job.command, "-disable-lifetime-markers"])
