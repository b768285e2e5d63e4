"""The check of layers in `make lint`, on small trees of real objects."""

import json

import pytest

from tests.support import BUILD
from tools.lint import layers


def faults(work, caller, callee, symbol="work"):
    """What the check says when the source `caller` calls a function of `callee`."""
    work.write("neverc/engine/all.h", "void engine_work(void), on_event(void);")
    sources = {
        caller: f"void {symbol}(void); void caller(void) {{ {symbol}(); }}",
        callee: f"void {symbol}(void) {{}}",
    }
    (work / "neverc.dir").mkdir()
    entries = []
    for number, (source, text) in enumerate(sources.items()):
        arguments = ["-c", source, "-o", f"neverc.dir/{number}.o"]
        path = work.write(source, text)
        work.neverc(*arguments)
        command = " ".join(["cc", *arguments])
        entries.append({"directory": str(work.path), "file": str(path), "command": command})
    work.write("compile_commands.json", json.dumps(entries))
    return list(layers.find_faults(work.path, work.path))


@pytest.mark.parametrize(
    ("lower", "higher"),
    [
        ("host", "job"),
        ("job", "domains/core"),
        ("domains/source", "domains/prep"),
        ("domains/diagnostics", "driver"),
    ],
)
@pytest.mark.parametrize("upward", [False, True])
def test_calls_go_down_only(work, lower, higher, upward):
    low, high = f"neverc/{lower}/low.c", f"neverc/{higher}/high.c"
    if upward:
        expected = f"{low}: error: uses work of {high}, which is in a higher layer"
        assert faults(work, low, high) == [expected]
    else:
        assert faults(work, high, low) == []


@pytest.mark.parametrize(
    ("caller", "callee", "symbol", "fault"),
    [
        ("neverc/host/a.c", "llvm/ir/b.c", "engine_work", None),
        ("llvm/ir/b.c", "neverc/driver/a.c", "on_event", None),
        ("neverc/host/a.c", "llvm/ir/b.c", "on_event", "start with engine_"),
        ("llvm/ir/b.c", "neverc/driver/a.c", "engine_work", "start with engine_"),
        ("llvm/ir/b.c", "neverc/driver/a.c", "work", "no header in neverc/engine declares"),
        ("neverc/domains/new/a.c", "neverc/host/b.c", "work", "has no place"),
    ],
)
def test_the_engine_boundary_and_new_folders(work, caller, callee, symbol, fault):
    found = faults(work, caller, callee, symbol)
    assert [fault in each for each in found] == [True] if fault else found == []


def test_the_compiler_keeps_to_its_layers():
    assert list(layers.find_faults(BUILD)) == []
