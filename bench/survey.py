"""Times each table's properties through the object layer, ctypes and C, on two sizes of program.

python3 -m bench.survey BUILD
"""

import json
import statistics
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from bench import report
from bench.harness import INPUTS, Bench
from bench.programs import CALL, FUNCTION, GROWTH, Program
from tools.generate.headers import read_headers
from tools.generate.model import Handle
from tools.project import ROOT, ToolError, run, run_tool

# It has something for each table to show: an attribute, a macro, a warning, assembly and a loop.
PROGRAM = Program(
    FUNCTION + "MACRO(#)",
    CALL + "; while (total > #) total = rand()",
)
EXTRAS = """
#define MACRO(number) int variable##number;
#warning "surveyed"
[[surveyed]] int marked __asm__("marked");
__asm__("nop");
"""
# For a table without properties, a method and its argument.
STAND_INS = {"TARGET_ABI.GetScalarLayout": "int"}

Times = dict[str, list[float]]


def readers() -> dict[str, list[list[str]]]:
    found = defaultdict(list)
    for table in read_headers(ROOT / "pluginsdk/include").tables:
        for slot in table.slots:
            words = [STAND_INS[slot.label]] if slot.label in STAND_INS else []
            if words or (slot.python_role == "property" and len(slot.parameters) == 2):
                receiver = slot.inputs[0].type
                assert isinstance(receiver, Handle)
                found[receiver.python_class].append(
                    [table.name, slot.name, slot.python_name, *words]
                )
    return found


def measure(bench: Bench, scale: int) -> Times:
    (bench.scratch / "slots.json").write_text(json.dumps(readers()))
    extras = bench.scratch / "extras.h"
    extras.write_text(EXTRAS)
    plugins = (bench.c_plugin(INPUTS / "slot_timer.c"), INPUTS / "survey_plugin.py")
    flags = ("-O1", "-flto", "-include", extras, "--diff-fixes", "-Wl,--export-dynamic,--icf=all")
    command = ("env", f"SURVEY={bench.scratch}", bench.neverc, *flags)
    work = PROGRAM.work(bench, scale, *command, *(f"-fplugin={each}" for each in plugins))
    run(*(word for word in work.commands[0] if word != "-w"), cwd=work.cwd)
    times: Times = json.loads((bench.scratch / "times.json").read_bytes())
    return times


def survey(build: Path) -> list[list[str]]:
    """The rows of a table, with its heading."""
    with tempfile.TemporaryDirectory() as scratch:
        small, large = (measure(Bench(build, Path(scratch)), scale) for scale in (1, GROWTH))
    by_table = defaultdict(list)
    for label in sorted(small.keys() & large.keys()):
        by_table[label.partition(".")[0]].append(label)
    rows = [["Table", "Slots", "Object layer", "ctypes", "C", "Most growth"]]
    for table, labels in by_table.items():
        routes = zip(*(large[label] for label in labels), strict=True)
        medians = [f"{statistics.median(each) * 1e9:.0f}" for each in routes]
        growth, worst = max((large[label][-1] / small[label][-1], label) for label in labels)
        rows.append([table, str(len(labels)), *medians, f"{growth:.1f}, {worst.partition('.')[2]}"])
    return rows


def main() -> None:
    if len(sys.argv) != 2:
        raise ToolError(__doc__)
    print(report.table(survey(Path(sys.argv[1]).resolve())))


if __name__ == "__main__":
    run_tool(main)
