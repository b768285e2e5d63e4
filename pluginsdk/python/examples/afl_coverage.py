"""Builds a program for AFL++, with edge coverage, a dictionary and comparison logging.

    neverc -fplugin=afl_coverage.py -O2 -flto --afl-cmplog parser.c -o parser
    afl-fuzz -i seeds -o findings -c 0 -- ./parser

Name the plugin on the link too, where it adds AFL++'s run-time object. Every edge of the program
and its libraries gets a map entry of its own, with or without -flto. The constants that the code
compares with are the dictionary, which the program hands to afl-fuzz by itself.
The macros for persistent mode, such as `__AFL_LOOP`, work as AFL++ documents them.
"""

from __future__ import annotations

import itertools
import os
from collections.abc import Iterator
from pathlib import Path

from neverc_plugin import Plugin, phases
from neverc_plugin.objects import (
    Context,
    Frame,
    IRBuilder,
    IRCall,
    IRFunction,
    IRInstruction,
    IRModule,
    IRSwitch,
    IRValue,
    IRVariable,
)

DEBIAN_RUNTIME = "/usr/lib/afl/afl-compiler-rt.o"
TOKEN_SIZES = range(2, 33)
# Each function's logging hook, and which of its arguments the hook takes.
COMPARERS = {
    **dict.fromkeys(("strcmp", "strcasecmp", "strstr", "strcasestr"), ("str", (0, 1))),
    **dict.fromkeys(("strncmp", "strncasecmp"), ("strn", (0, 1, 2))),
    **dict.fromkeys(("memcmp", "bcmp"), ("n", (0, 1, 2))),
    "memmem": ("n", (0, 2, 3)),
}
KINDS = ["pointer", "pointer", "integer"]
# AFL++'s bits for a comparison are 1 for equal, 2 for greater and 4 for less.
RELATIONS = {"ne": 0, "eq": 1, "gt": 2, "ge": 3, "lt": 4, "le": 5}

# The run-time object numbers the edges. The fork server starts after this, and sends the tokens.
START = r"""
#include <stdlib.h>
#include <string.h>
#define HIDDEN __attribute__((weak, visibility("hidden")))
extern HIDDEN unsigned __start_afl_edges[], __stop_afl_edges[];
extern HIDDEN char __start_afl_tokens[], __stop_afl_tokens[];
extern char *__afl_dictionary;
extern unsigned __afl_dictionary_len;
void __sanitizer_cov_trace_pc_guard_init(unsigned *, unsigned *);

__attribute__((constructor(2))) static void start(void) {
  __sanitizer_cov_trace_pc_guard_init(__start_afl_edges, __stop_afl_edges);
  size_t size = __stop_afl_tokens - __start_afl_tokens;
  char *all = size ? realloc(__afl_dictionary, __afl_dictionary_len + size) : NULL;
  if (all) {
    memcpy(all + __afl_dictionary_len, __start_afl_tokens, size);
    __afl_dictionary = all;
    __afl_dictionary_len += size;
  }
}
"""
# afl-fuzz looks for the two signatures in the program's file.
SIGNED = '({{ static const char *volatile __sign = "##SIG_AFL_{}##"; (void)__sign; {}; }})'
MACROS = {
    "FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION": "1",
    "__AFL_HAVE_MANUAL_CONTROL": "1",
    "__AFL_LOOP(runs)": SIGNED.format(
        "PERSISTENT", "int __afl_persistent_loop(unsigned); __afl_persistent_loop(runs)"
    ),
    "__AFL_INIT()": SIGNED.format(
        "DEFER_FORKSRV", "void __afl_manual_init(void); __afl_manual_init()"
    ),
    # Inputs come through shared memory under afl-fuzz, and otherwise from standard input.
    "__AFL_FUZZ_INIT()": "int __afl_sharedmem_fuzzing = 1; extern unsigned *__afl_fuzz_len; "
    "extern unsigned char *__afl_fuzz_ptr; static unsigned char __afl_input[1 << 20];",
    "__AFL_FUZZ_TESTCASE_BUF": "(__afl_fuzz_ptr ? __afl_fuzz_ptr : __afl_input)",
    "__AFL_FUZZ_TESTCASE_LEN": "(__afl_fuzz_ptr ? *__afl_fuzz_len : "
    "({ long __size = read(0, __afl_input, 1 << 20); __size < 0 ? 0u : (unsigned)__size; }))",
}


def integer_comparisons(function: IRFunction) -> Iterator[tuple[IRInstruction, IRValue, IRValue]]:
    for each in function.find("icmp", "switch"):
        left, *others = each.operands
        if left.type.kind == "integer" and 8 <= left.type.width <= 64:
            rights = [value for value, _ in each.cases] if isinstance(each, IRSwitch) else others
            yield from ((each, left, right) for right in rights)


def memory_comparisons(function: IRFunction) -> Iterator[tuple[IRCall, str, list[IRValue]]]:
    for call in function.calls:
        hook, places = COMPARERS.get(call.callee.name if call.callee else "", ("", ()))
        given = call.arguments
        arguments = [given[place] for place in places if place < len(given)]
        if hook and [each.type.kind for each in arguments] == KINDS[: len(places)]:
            yield call, hook, arguments


def tokens_of(function: IRFunction) -> Iterator[bytes]:
    for _, left, right in integer_comparisons(function):
        # The fuzzer tries the numbers near zero anyway.
        for each in (left, right):
            if abs(each.integer or 0) > 255:
                yield (each.unsigned_integer or 0).to_bytes(8, "little").rstrip(b"\0")
    for _, hook, arguments in memory_comparisons(function):
        size = arguments[2].unsigned_integer if len(arguments) > 2 else None
        for each in arguments[:2]:
            if isinstance(each, IRVariable) and each.is_constant and each.initializer:
                data = (each.initializer.data or b"")[:size]
                yield data if hook == "n" and size else data.partition(b"\0")[0]


def place_in(b: IRBuilder, section: str, variable: IRVariable, alignment: int) -> IRVariable:
    b.set_section(variable, section)
    b.set_alignment(variable, alignment)
    b.keep(variable)
    return variable


def count_edges(b: IRBuilder, function: IRFunction) -> None:
    # An edge needs a block of its own only if neither of its ends tells that it was taken.
    joins = {block for block in function.blocks if len(block.predecessors) > 1}
    for jump in function.find("br", "switch"):
        for index, target in enumerate(jump.successors if jump.condition else ()):
            if target in joins:
                b.split_edge(jump, index)
    # The optimiser has turned some branches into selects.
    choices = [(each, each.operands[0]) for each in function.find("select")]
    choices = [(each, condition) for each, condition in choices if condition.type.kind == "integer"]
    blocks = function.blocks
    edges = b.add_variable("afl.edges", f"[{len(blocks) + 2 * len(choices)} x i32]")
    place_in(b, "afl_edges", edges, 4)
    addresses = (b.offset_address(edges, at) for at in itertools.count(0, 4))
    for block in blocks:
        b.position_at_start(block)
        count(b, next(addresses))
    for choice, condition in choices:
        b.position_before(choice)
        count(b, b.select(b.freeze(condition), next(addresses), next(addresses)))


def count(b: IRBuilder, edge: IRValue) -> None:
    area = b.load("ptr", b.declare_variable("__afl_area_ptr", "ptr"))
    number = b.load("i32", edge)
    entry = b.gep("i8", area, b.convert(number, "i64"))
    old = b.load("i8", entry)
    # 255 is followed by 1, since 0 would say that the edge was not taken.
    store = b.store(b.select(b.icmp("eq", old, 255), 1, b.add(old, 1)), entry)
    for access in (area, number, old, store):
        b.set_metadata(access, "nosanitize", b.node())


def log_comparisons(b: IRBuilder, function: IRFunction) -> None:
    for comparison, left, right in list(integer_comparisons(function)):
        size = next(size for size in (1, 2, 4, 8) if 8 * size >= left.type.width)
        integer = f"__UINT{8 * size}_TYPE__"
        hook = b.declare_c(f"void __cmplog_ins_hook{size}({integer}, {integer}, unsigned char)")
        b.position_before(comparison)
        operands = [b.convert(each, f"i{8 * size}") for each in (left, right)]
        b.call(hook, *operands, RELATIONS[(comparison.predicate or "eq")[-2:]])
    for call, name, arguments in memory_comparisons(function):
        b.position_before(call)
        type = "void (ptr, ptr)" if name == "str" else "void (ptr, ptr, i64)"
        sizes = [b.convert(each, "i64") for each in arguments[2:]]
        b.call(b.declare_function(f"__cmplog_rtn_hook_{name}", type), *arguments[:2], *sizes)


def fuzzed_functions(module: IRModule) -> list[IRFunction]:
    return [each for each in module.functions if each.may_instrument()]


@Plugin(id="org.neverc.afl-coverage", name="AFL++ coverage", version="1.0.0")
class AflCoverage:
    def register(self, ctx: Context) -> None:
        ctx.option(
            "--afl-cmplog", multiplicity="last_wins", help="Log comparisons, for afl-fuzz -c"
        )
        ctx.option("--afl-runtime=", "joined", "path", "last_wins", help="AFL++'s run-time object")
        ctx.editor(phases.PREP_PREDEFINES, fn=self.define_macros)
        # Later the optimiser takes short strings apart.
        ctx.module_pass(phases.IR_PASS_EARLY_SIMPLIFICATION, fn=self.add_dictionary)
        ctx.module_pass(phases.IR_PASS_OPTIMIZER_LAST, fn=self.instrument)
        ctx.editor(phases.DRIVER_BUILD_JOBS, fn=self.link_runtime)

    def define_macros(self, frame: Frame) -> None:
        for name, body in MACROS.items():
            frame.define_macro(name, body)

    def add_dictionary(self, frame: Frame, module: IRModule) -> None:
        tokens = {token for each in fuzzed_functions(module) for token in tokens_of(each)}
        data = b"".join(bytes([len(t)]) + t for t in sorted(tokens) if len(t) in TOKEN_SIZES)
        if data:
            with module.edit() as b:
                array = b.byte_array(data)
                place_in(b, "afl_tokens", b.add_variable("afl.tokens", array.type, array), 1)

    def instrument(self, frame: Frame, module: IRModule) -> None:
        with module.edit() as b:
            for function in fuzzed_functions(module):
                if frame.option_value("--afl-cmplog", False):
                    log_comparisons(b, function)
                count_edges(b, function)
        module.link_c(START)

    def link_runtime(self, frame: Frame) -> None:
        runtime = frame.option_value("--afl-runtime=", DEBIAN_RUNTIME)
        target = frame.target
        if target.system not in ("linux", "android"):
            frame.emit_error(f"this plugin builds for AFL++ on Linux, not for {target.triple}")
            return
        is_native = (target.system, target.architecture) == ("linux", os.uname().machine)
        for job in frame.jobs:
            program, *arguments = job.command
            if job.kind != "link" or {"-shared", "-r"} & {*arguments}:
                continue
            if runtime == DEBIAN_RUNTIME and not is_native:
                frame.emit_error(f"give AFL++'s object for {target.triple} with --afl-runtime=")
            elif not Path(runtime).is_file():
                frame.emit_error(f"there is no {runtime}: install afl++, or give --afl-runtime=")
            # Libraries that are loaded later use the program's copy.
            names = ("__afl_*", "__cmplog_*", "__sanitizer_cov_*")
            exports = [f"--export-dynamic-symbol={name}" for name in names]
            job.set_command([program, runtime, *arguments, *exports])
