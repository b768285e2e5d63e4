"""What OLLVM's three passes on code, at full strength, cost a build."""

import re
from collections.abc import Iterator

from bench.groups.real_code import DUKTAPE, lua_sources, one_by_one
from bench.harness import CLANG, Bench, Row, Target, Work, at_most
from tools.project import ROOT

PLUGIN = ROOT / "pluginsdk/python/examples/ollvm/ollvm_plugin.py"
OPTIONS = ("-O2", f"-fplugin={PLUGIN}", "--ollvm-sub", "--ollvm-bcf", "--ollvm-fla")
PLAIN = f"{CLANG}, unprotected"


def plugin_seconds(report: str) -> float:
    return sum(map(float, re.findall(r"([\d.]+) +\d+ +org\.neverc\.ollvm ", report))) / 1000


def when_tuned(cost: float) -> Target:
    return Target(None, cost, as_speedup=False)


def many_branches(bench: Bench, count: int) -> Work:
    pairs = (f"x[{index % 64}] %s y[{index // 64}]" for index in range(count // 2))
    tests = "".join(f"if ({each % '>'}) return 1; if ({each % '<'}) return -1;\n" for each in pairs)
    source = bench.scratch / f"branches{count}.c"
    source.write_text(f"int order(const int *x, const int *y) {{ {tests} return 0; }}")
    return bench.command(bench.neverc, *OPTIONS, "-c", source)


def rows(bench: Bench) -> Iterator[Row]:
    duktape = (bench.neverc, *OPTIONS, "-c", DUKTAPE)
    plain = bench.command(CLANG, "-O2", "-c", DUKTAPE)
    title = "OLLVM, duktape.c at `-O2`"
    whole, split = bench.command(*duktape), bench.command(*duktape, "--split-compile")
    yield Row(title, whole, PLAIN, plain, when_tuned(2.5), memory_share=3, is_coarse=True)
    yield Row(f"{title}, `--split-compile`", split, PLAIN, plain, when_tuned(1.5), is_coarse=True)
    work = bench.self_timed(*duktape, "--plugin-time-report", read_seconds=plugin_seconds)
    yield Row(f"{title}, time inside the plugin", work, "the whole compile", work, at_most(0.25))

    ours = one_by_one(bench, lua_sources(), bench.neverc, *OPTIONS)
    theirs = one_by_one(bench, lua_sources(), CLANG, "-O2")
    yield Row("OLLVM, Lua's files at `-O2`", ours, PLAIN, theirs, when_tuned(2), is_coarse=True)

    large, small = many_branches(bench, 4000), many_branches(bench, 400)
    title = "OLLVM, 4,000 branches in one function"
    yield Row(title, large, "a tenth of them", small, at_most(15), is_coarse=True)
