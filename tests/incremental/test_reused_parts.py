"""With --split-compile, an edit costs only its parts, and a rebuild equals a first build."""

import re

import pytest

from tests.incremental.support import KEPT, REUSED, rebuild
from tests.split.support import SMALL_PARTS
from tests.support import EXAMPLES

FUNCTION = """
[[gnu::noinline]] static int helper#(int x) { return x * # + puts("text #"); }
int function#(int x) { return x > # ? helper#(x) : helper#(x + VALUE); }
"""


def write_functions(work, edited_value, more=""):
    texts = [FUNCTION.replace("#", str(number)) for number in range(12)]
    texts[3] = texts[3].replace("VALUE", edited_value)
    work.write("main.c", "int puts(const char *);" + "".join(texts).replace("VALUE", "1") + more)


def again(work, *arguments):
    return rebuild(work, SMALL_PARTS, *arguments, oracle=work.neverc)


def compiled_parts(report):
    reused, count = map(int, re.match(r"(\d+) of (\d+) parts reused", report).groups())
    assert count > 6
    return count - reused


@pytest.mark.parametrize("flag", ["-g0", "-g"])
def test_an_edit_of_one_function(work, flag):
    write_functions(work, "1")
    assert again(work, flag).startswith("0 of ")
    assert again(work, flag) == REUSED
    write_functions(work, 'puts("new")')
    assert compiled_parts(again(work, flag)) in (1, 2)


def test_a_part_does_not_depend_on_those_made_before_it(work):
    write_functions(work, "1")
    again(work, "-g")
    write_functions(work, "1", more="int last(int x) { return x ? x + 1 : x - 1; }")
    assert compiled_parts(again(work, "-g")) <= 2


def test_split_and_whole_objects_are_kept_apart(work):
    write_functions(work, "1")
    again(work)
    assert rebuild(work) == KEPT


def test_a_pass_that_must_run_does_not_keep_parts_from_being_reused(work):
    write_functions(work, "1")
    plugin = work.plugin("ctx.module_pass(phases.IR_PASS_PRE_OPT, lambda frame, module: print(1))")
    again(work, plugin)
    assert compiled_parts(again(work, plugin)) == 0


def test_a_part_that_includes_a_file(work):
    write_functions(work, "1", 'void data(void) { __asm__(".incbin \\"data\\""); }')
    for content in ("one", "two"):
        work.write("data", content)
        assert again(work).endswith(KEPT)
    assert again(work) == REUSED


def test_a_cache_around_the_job_learns_of_included_files(work):
    write_functions(work, "1", 'void data(void) { __asm__(".incbin \\"data\\""); }')
    cache = (f"-fplugin={EXAMPLES / 'compile_cache.py'}", "--cache-dir=outer")
    for content in ("one", "two"):
        work.write("data", content)
        work.neverc(*cache, SMALL_PARTS, "--incremental=store", "-O2", "-c", "main.c")
        assert content.encode() in work.read_bytes("main.o")


def test_a_new_line_costs_only_the_parts_that_record_a_later_one(work):
    report = 'static void report(int line) { printf("%d", line); fflush(0); }\n'
    users = [
        f'void user{n}(int x) {{ if (x) report(__LINE__), puts("{n}"); }}\n' for n in range(12)
    ]
    for gap in "", "\n":
        work.write(
            "main.c", "#include <stdio.h>\n" + report + "".join(users[:-1]) + gap + users[-1]
        )
        outcome = again(work)
    assert compiled_parts(outcome) <= 2


def test_the_order_of_statics_in_the_source_counts(work):
    names = "abcdef"
    statics = [f"[[gnu::noinline]] static int {n}(int x) {{ return x * {ord(n)}; }}" for n in names]
    total = " + ".join(f"{name}(x)" for name in names)
    for order in statics, statics[::-1]:
        work.write("main.c", "".join(order) + f"int sum(int x) {{ return {total}; }}")
        assert again(work).endswith(KEPT)


def test_lines_that_only_move_cost_no_part(work):
    write_functions(work, "1")
    again(work, "-g")
    write_functions(work, "1\n\n\n")
    assert compiled_parts(again(work, "-g")) == 0


def test_a_machine_pass_that_includes_a_file(work):
    write_functions(work, "1")
    methods = """
        def include(self, frame, function):
            with function.edit() as b:
                b.position_at_start(function.blocks[0])
                b.insert_assembly('.incbin "data"')
    """
    register = "ctx.declare_cacheable(); ctx.machine_pass(phases.MIR_PASS_PREEMIT, self.include)"
    plugin = work.plugin(register, methods)
    for content in ("one", "two"):
        work.write("data", content)
        assert again(work, plugin).endswith(KEPT)
    assert again(work, plugin) == REUSED
