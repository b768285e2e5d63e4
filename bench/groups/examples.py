"""Every shipped example, on a program and on one ten times its size."""

from collections.abc import Iterator

from bench.harness import Bench, Row
from bench.programs import CALL, FUNCTION, Program
from tools.project import ROOT

EXAMPLES = ROOT / "pluginsdk/python/examples"

# An example that is not named here compiles and links the plain program at -O0.
FLAGS = {
    "compile_cache": "--cache-dir cache -c",
    "ctypes_bindings": "--bindings=bindings.py -fsyntax-only",
    "edge_coverage": "-g",
    "include_graph": "--graph-of-includes includes.dot -fsyntax-only",
    "inline_advisor": "-O1 -c --inline-never=function* --inline-report",
    "intel_hex": "-no-pie -o program.hex",
    "ollvm_plugin": "--ollvm-sub --ollvm-bcf --ollvm-fla -c",
    "order_functions": "--order-profile=lines.txt",
    "size_report": "--size-html=size.html",
    "stack_depth": "-flto",
    "why_here": "--why=function1 -ffunction-sections -Wl,--gc-sections",
}
PLAIN = Program(small_files=2)
PROGRAMS = {
    "crc_directive": Program(
        FUNCTION + '__asm__(".pushsection .rodata; .crc32_table #; .popsection");'
    ),
    "ctypes_bindings": Program(),
    "derive": Program(
        FUNCTION + "enum [[derive(to_string, from_string)]] color# { RED#, GREEN# };"
    ),
    "hash_macro": Program(code=CALL + '; total ^= HASH("word#")'),
    "keywords": Program(FUNCTION + "constants(RED#)", CALL + "; unless (among(x, 1, #)) total++"),
    "order_functions": Program(line="# function#"),
}


def rows(bench: Bench) -> Iterator[Row]:
    yield PLAIN.growth(bench, "No plugin", bench.neverc)
    for path in sorted([*EXAMPLES.glob("*.py"), *EXAMPLES.glob("*/*_plugin.py")]):
        program, flags = PROGRAMS.get(path.stem, PLAIN), FLAGS.get(path.stem, "").split()
        yield program.growth(bench, f"`{path.name}`", bench.neverc, f"-fplugin={path}", *flags)
