"""Writes the tables and the chart of docs/performance.md from the results of both builds.

python3 -m bench.figures DEFAULT.json TUNED.json

The survey of the tables is run here, on the build that holds TUNED.json.
"""

import json
import os
import re
import sys
from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure

from bench import report
from bench.harness import CLANG, Result
from bench.programs import TENTH
from bench.survey import survey
from tools.project import ROOT

PAGE = ROOT / "docs/performance.md"


def read(path: str) -> list[Result]:
    return [Result(**fields) for fields in json.loads(Path(path).read_bytes())]


def judged(result: Result) -> str:
    text = report.ratio(result) + (f" ({report.target(result)})" if result.bound else "")
    return f"**{text}, misses on {' and '.join(result.misses)}**" if result.misses else text


def comparisons(pairs: list[tuple[Result, Result]]) -> str:
    rows = [["Work", "Against", "Default (target)", "Tuned (target)", "Time", "Peak MB"]]
    for default, tuned in pairs:
        figures = [judged(default), judged(tuned), report.times(tuned), report.memory(tuned)]
        rows.append([tuned.title, tuned.against, *figures])
    return report.table(rows)


def growth(pairs: list[tuple[Result, Result]]) -> str:
    rows = [["Plugin", "Default", "Tuned", "Time", "Peak MB"]]
    for pair in pairs:
        ratios = [f"**{each.ratio:.1f}**" if each.misses else f"{each.ratio:.1f}" for each in pair]
        rows.append([pair[1].title, *ratios, report.times(pair[1]), report.memory(pair[1])])
    return report.table(rows)


def conditions(result: Result) -> str:
    names = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()) or ["a processor"]
    machine = f"{os.cpu_count()} cores of {names[0]}"
    if not result.is_cpu_time:
        return f"Measured in wall-clock time, on {machine}."
    return (
        f"Measured in CPU time, on {machine} that other jobs were using too.\n"
        "So the row for one command with many files gets no credit for its threads."
    )


def replace_paragraph(page: str, start: str, text: str) -> str:
    old = next(each for each in page.split("\n\n") if each.startswith(start))
    return page.replace(old, text)


def draw(pairs: list[tuple[Result, Result]], path: Path) -> None:
    figure = Figure(figsize=(8, 0.5 * len(pairs) + 1), layout="constrained")
    axes = figure.subplots()
    for side, (label, colour) in enumerate([("make", "#9ecae1"), ("make tuned", "#08519c")]):
        places = [index + 0.4 * side - 0.2 for index in range(len(pairs))]
        ratios = [pair[side].ratio for pair in pairs]
        bars = axes.barh(places, ratios, height=0.38, label=label, color=colour)
        axes.bar_label(bars, fmt="%.2fx", padding=3, fontsize=8)
    axes.set_yticks(range(len(pairs)), [tuned.title.replace("`", "") for _, tuned in pairs])
    axes.invert_yaxis()
    axes.axvline(1, color="grey", linewidth=1, zorder=0)
    axes.set_xlabel(f"Speed relative to {CLANG} with no plugin")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="lower right", frameon=False)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "neverc"}):
        figure.savefig(path, metadata={"Date": None})


def main() -> None:
    pairs = list(zip(read(sys.argv[1]), read(sys.argv[2]), strict=True))
    page = replace_paragraph(PAGE.read_text(), "Measured ", conditions(pairs[0][0]))
    compared = [pair for pair in pairs if pair[0].against != TENTH]
    page = replace_paragraph(page, "| Work |", comparisons(compared))
    grown = [pair for pair in pairs if pair[0].against == TENTH]
    page = replace_paragraph(page, "| Plugin |", growth(grown))
    tables = survey(Path(sys.argv[2]).resolve().parent)
    PAGE.write_text(replace_paragraph(page, "| Table |", report.table(tables)))
    against_clang = [pair for pair in pairs if pair[0].against == CLANG and pair[0].as_speedup]
    draw(against_clang, PAGE.with_suffix(".svg"))


if __name__ == "__main__":
    main()
