"""The tables: through the object layer, ctypes and C, and on inputs of an awkward shape."""

from collections.abc import Iterator

from bench.groups.examples import EXAMPLES
from bench.harness import INPUTS, Bench, Command, Row, Target
from bench.programs import GROWTH, Program
from tools.project import ROOT

MIXED = Program()
LONG_SUM = Program("", "+ x", 1000)
LONG_BLOCK = Program("", "; total += x", 1000)
MANY_LOOPS = Program("", "; while (total > #) total = rand()", 100)
MANY_FUNCTIONS = Program("int function#(int x) { return x; }", "", 300)
MANY_FILES = Program(size=1, small_files=20)

# The functions of stress.py.
STRESSES = (
    ("locate_each_token", MIXED, "-fsyntax-only"),
    ("find_each_statement", LONG_SUM, "-fsyntax-only"),
    ("evaluate_each_level", LONG_SUM, "-fsyntax-only"),
    ("rewrite_each_term", LONG_SUM, "-fsyntax-only"),
    ("print_each_instruction", MIXED, "-c -emit-llvm"),
    ("split_front_to_back", LONG_BLOCK, "-c -emit-llvm"),
    ("keep_each_function", MANY_FUNCTIONS, "-c -emit-llvm -O1"),
    ("edit_each_loop", MANY_LOOPS, "-c -emit-llvm -O1"),
    ("pad_each_machine_instruction", MIXED, "-c"),
    ("insert_at_each_emission", MIXED, "-c"),
    ("rename_each_symbol", MIXED, "-c"),
    ("write_for_each_file", MANY_FILES, "-MD"),
)


def compare(bench: Bench, title: str, plain: Command, command: Command) -> Iterator[Row]:
    work, baseline = (LONG_BLOCK.work(bench, GROWTH, *each) for each in (command, plain))
    yield Row(title, work, "no plugin", baseline, Target(None, None, as_speedup=False))
    yield LONG_BLOCK.growth(bench, title, *command)


def rows(bench: Bench) -> Iterator[Row]:
    plain: Command = (bench.neverc, "-c", "-emit-llvm")
    for route, plugin in (
        ("C", bench.c_plugin(ROOT / "pluginsdk/examples/negate.c")),
        ("the object layer", EXAMPLES / "negate.py"),
        ("ctypes", EXAMPLES / "negate_raw.py"),
    ):
        title = f"Rewrite 10,000 additions through {route}"
        yield from compare(bench, title, plain, (*plain, f"-fplugin={plugin}"))

    plain = (bench.neverc, "-flto", "-O0", "-o", "program.empty")
    for route, settings, plugin in (
        ("C", (), bench.c_plugin(INPUTS / "callbacks.c")),
        ("the object layer", (), INPUTS / "callbacks.py"),
        ("ctypes", ("env", "RAW=1"), INPUTS / "callbacks.py"),
    ):
        title = f"An encoder, a writer and link passes through {route}"
        yield from compare(bench, title, plain, (*settings, *plain, f"-fplugin={plugin}"))

    for name, program, flags in STRESSES:
        stressed = ("env", f"STRESS={name}", bench.neverc, f"-fplugin={INPUTS}/stress.py")
        yield program.growth(bench, name.replace("_", " ").capitalize(), *stressed, *flags.split())
