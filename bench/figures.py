"""Measures the rows that docs/performance.md shows, and rewrites its tables and its chart."""

import argparse
import json
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure

from bench import report
from bench.harness import CLANG, Result
from tools.project import ROOT, run_tool

PAGE = ROOT / "docs/performance.md"


@dataclass
class Table:
    heading: str
    # For each group of benchmarks, a pattern of the titles to show.
    groups: dict[str, str]


SAME_BYTES = Table(
    "Compile",
    {
        "startup": "",
        "real_code": "^(?!.*idle|sqlite3.c, `-O0)",
        "projects": "",
        "memory": "",
    },
)
TABLES = (
    SAME_BYTES,
    Table("Split or rebuild", {"split": "", "rebuilds": ""}),
    Table("Protect", {"ollvm": "^(?!.*inside the plugin)", "ollvm_budget": "other|spared"}),
    Table(
        "Check",
        {
            "patterns": "",
            "runner": "",
            "paths": "leaks",
            "banned_api": "one command",
            "ast_walk": "",
        },
    ),
)


def results_file(build: Path, group: str) -> Path:
    return build / "figures" / f"{group}.json"


def measure(build: Path, group: str, titles: str) -> None:
    file = results_file(build, group)
    file.parent.mkdir(exist_ok=True)
    file.unlink(missing_ok=True)
    options = (f"--build-dir={build}", f"--match={titles}", "--seconds=2", f"--json={file}")
    # A missed target is a figure too.
    subprocess.run([sys.executable, "-m", "bench", group, *options], cwd=ROOT, check=False)


def read(build: Path, table: Table) -> list[Result]:
    files = (results_file(build, group) for group in table.groups)
    return [Result(**fields) for file in files for fields in json.loads(file.read_bytes())]


def judged(result: Result) -> str:
    if result.misses:
        return f"**{report.ratio(result)}, misses on {' and '.join(result.misses)}**"
    return report.ratio(result)


def markdown(table: Table, results: list[Result]) -> str:
    columns = (judged, report.target, report.times, report.memory)
    rows = [[each.title, each.against, *(column(each) for column in columns)] for each in results]
    return report.table([[table.heading, "Against", "Ratio", "Target", "Time", "Peak MB"], *rows])


def machine() -> str:
    names = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()) or ["a processor"]
    return f"Measured on the tuned build, with {os.cpu_count()} cores of {names[0]}."


def replace_paragraph(page: str, start: str, text: str) -> str:
    old = next(each for each in page.split("\n\n") if each.startswith(start))
    return page.replace(old, text)


def draw(results: list[Result], path: Path) -> None:
    figure = Figure(figsize=(8, 0.3 * len(results) + 1), layout="constrained")
    axes = figure.subplots()
    titles = [result.title.replace("`", "") for result in results]
    bars = axes.barh(titles, [result.ratio for result in results], color="#08519c")
    axes.bar_label(bars, fmt="%.2fx", padding=3, fontsize=8)
    axes.invert_yaxis()
    axes.axvline(1, color="grey", linewidth=1, zorder=0)
    axes.set_xlabel(f"Speed relative to {CLANG} with no plugin")
    axes.spines[["top", "right"]].set_visible(False)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "neverc"}):
        figure.savefig(path, metadata={"Date": None})


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m bench.figures", description=__doc__)
    parser.add_argument("build", type=Path, help="the tuned build, which keeps the results")
    parser.add_argument("groups", nargs="*", help="measure only these again")
    options = parser.parse_args()
    build = options.build.resolve()
    for table in TABLES:
        for group, titles in table.groups.items():
            if not options.groups or group in options.groups:
                measure(build, group, titles)

    page = replace_paragraph(PAGE.read_text(), "Measured ", machine())
    for table in TABLES:
        page = replace_paragraph(page, f"| {table.heading} |", markdown(table, read(build, table)))
    PAGE.write_text(page)
    speedups = [each for each in read(build, SAME_BYTES) if each.as_speedup and each.bound]
    draw([each for each in speedups if each.against == CLANG], PAGE.with_suffix(".svg"))


if __name__ == "__main__":
    run_tool(main)
