"""The share of a protected compile that is spent in the plugin."""

import re
from collections.abc import Iterator

from bench.groups.real_code import DUKTAPE
from bench.harness import Bench, Row, at_most
from tools.project import ROOT

PLUGIN = ROOT / "pluginsdk/python/examples/ollvm/ollvm_plugin.py"


def plugin_seconds(report: str) -> float:
    return sum(map(float, re.findall(r"([\d.]+) +\d+ +org\.neverc\.ollvm ", report))) / 1000


def rows(bench: Bench) -> Iterator[Row]:
    options = (f"-fplugin={PLUGIN}", "--ollvm-sub", "--ollvm-bcf", "--ollvm-fla")
    command = (bench.neverc, "-O2", "-c", DUKTAPE, *options, "--plugin-time-report")
    work = bench.self_timed(*command, read_seconds=plugin_seconds)
    title = "Time inside the OLLVM plugin, all passes, duktape.c at `-O2`"
    yield Row(title, work, "the whole compile", work, at_most(0.1))
