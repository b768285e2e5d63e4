"""diagnostic.remark."""

import pytest

from tests.support.probes import notes, probe
from tools import debian

SOURCE = """
static int twice(int x) { return 2 * x; }
int outside(int);
int f(int x) {
  return twice(x) + outside(x);
}
void g(int *restrict a, int *restrict b, int n) {
  for (int i = 0; i < n; i++) a[i] += b[i];
}
"""
LISTEN = """
@ctx.observer(phases.DIAGNOSTIC_REMARK, when=("before", "after"), only=%r)
def see(frame):
    it = frame.remark
    note(frame.when, it.kind, it.pass_name, it.name, it.function_name, it.file, it.line, it.column,
         dict(it.arguments).get("Callee"), it.message[:24])
"""
IDLE = "ctx.observer(phases.DIAGNOSTIC_REMARK, fn=lambda frame: None)"


def test_remarks_come_without_rpass(work, target):
    work.write("in.c", SOURCE)
    result = work.neverc(probe(work, LISTEN % None), target, "-O2", "-c", "in.c")
    seen = notes(result)
    inlined = (
        "passed",
        "inline",
        "Inlined",
        "f",
        "in.c",
        4,
        10,
        "twice",
        "'twice' inlined into 'f'",
    )
    assert seen[seen.index(("before", *inlined)) + 1] == ("after", *inlined)
    assert {
        ("missed", "inline", "NoDefinition", "f"),
        ("passed", "loop-vectorize", "Vectorized", "g"),
        ("analysis", "prologepilog", "StackSize", "g"),
    } <= {each[1:5] for each in seen}
    assert result.stderr == ""


def test_a_filter_picks_passes_and_rpass_prints_as_before(work):
    work.write("in.c", SOURCE)
    flags = ("-O2", "-c", "in.c", "-Rpass=loop-vectorize")
    result = work.neverc(probe(work, LISTEN % "inline"), *flags)
    assert {each[2] for each in notes(result)} == {"inline"}
    assert result.stderr == work.neverc(*flags).stderr != ""


def test_a_remark_is_a_place_and_can_fail_the_build(work):
    work.write("in.c", SOURCE)
    plugin = work.plugin(
        """
        @ctx.observer(phases.DIAGNOSTIC_REMARK, only="inline")
        def see(frame):
            if frame.remark.kind == "missed":
                frame.emit_error("a call is left", at=frame.remark)
        """
    )
    assert "in.c:4:21: error: a call is left" in work.neverc_error(plugin, "-O2", "-c", "in.c")
    assert "in.c:3:5: error: a call is left" in work.neverc_error(
        plugin, "-O2", "-c", "-flto", "in.c"
    )
    assert "in.o" not in work.files()


@pytest.mark.parametrize("flags", ["-O2", "-O0", "-O2 -g", "-O2 -S", "-O2 -flto"])
def test_listening_leaves_the_output_as_it_is(work, target, flags):
    source = debian.source_package("lua5.4") / "src/lstring.c"
    common = (target, *flags.split(), "-c", "-w", source)
    work.neverc(*common, "-o", "plain")
    work.neverc(*common, "-o", "heard", work.plugin(IDLE))
    assert work.read_bytes("heard") == work.read_bytes("plain")


def test_remarks_also_come_from_link_time_optimisation(work):
    work.write("a.c", "int outside(int);\nint main(int n, char **) { return outside(n); }")
    work.write("b.c", "int outside(int x) { return x - 1; }")
    flags = ("-std=c23", "-O2", "-flto", "a.c", "b.c")
    work.neverc(*flags, "-o", "plain")
    result = work.neverc(probe(work, LISTEN % "inline"), *flags)
    assert ("Inlined", "outside") in {(each[3], each[8]) for each in notes(result)}
    assert result.stderr == ""
    assert work.read_bytes("a.out") == work.read_bytes("plain")
