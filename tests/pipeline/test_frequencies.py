"""How often blocks run: by estimate, and by a profile against the program's own count."""

import ast

import pytest

SHOW = """
    @ctx.module_pass(phases.IR_PASS_POST_OPT)
    def show(frame, module):
        counts = dict(module.block_counts)
        found = {"summary": [tuple(row) for row in module.profile_summary]}
        for function in module.functions:
            if not function.is_declaration:
                found[function.name] = [counts[block] for block in function.blocks]
                found[f"{function.name} per call"] = list(function.block_frequencies)
        print(found)
"""
WEIGHTED = """
    define void @top(i1 %again) {
    entry:
      br label %loop
    loop:
      call void @inner()
      call void @public()
      br i1 %again, label %loop, label %done, !prof !{!"branch_weights", i32 9, i32 1}
    done:
      call void @inner()
      ret void
    dead:
      ret void
    }
    define internal void @inner() {
      call void @inner()
      ret void
    }
    define void @public() {
      ret void
    }
    declare void @outside()
"""


def test_estimates_follow_the_calls(work):
    work.write("a.ll", WEIGHTED)
    found = ast.literal_eval(work.neverc(work.plugin(SHOW), "-w", "-c", "a.ll").stdout)
    assert found["summary"] == []
    assert found["top"] == found["top per call"] == pytest.approx([1, 10, 1, 0], abs=0.01)
    assert found["inner per call"] == [1]
    assert found["inner"] == found["public"] == pytest.approx([11], abs=0.01)


def test_a_declaration_has_no_frequencies(work):
    work.write("a.ll", WEIGHTED)
    ask = "lambda frame, module: module.function('outside').block_frequencies"
    plugin = work.plugin(f"ctx.module_pass(phases.IR_PASS_PRE_OPT, fn={ask})")
    assert "the declaration of 'outside'" in work.neverc_error(plugin, "-w", "-c", "a.ll")


@pytest.mark.parametrize("kind", ["-fprofile", "-fprofile-instr"])
def test_a_profile_gives_the_counts_of_the_whole_program(work, kind):
    work.write("step.c", "volatile int x; void step(int i) { if (i % 4 == 0) x++; }")
    work.write(
        "main.c", "void step(int); int main(void) { for (int i = 0; i < 4000; ) step(i++); }"
    )
    work.neverc("-O1", f"{kind}-generate", "step.c", "main.c")
    work.run("./a.out", env={"LLVM_PROFILE_FILE": "run.profraw"})
    work.run("llvm-profdata-22", "merge", "run.profraw", "-o", "run.profdata")
    work.write("step.c", work.read("step.c") + "void added(void) {}")
    options = work.plugin(SHOW), "-O1", "-w", f"{kind}-use=run.profdata", "-c"
    step, main = (ast.literal_eval(work.neverc(*options, f).stdout) for f in ("step.c", "main.c"))
    assert step["step"] == pytest.approx([4000, 1000, 4000], rel=0.01)
    assert step["step per call"] == pytest.approx([1, 0.25, 1], rel=0.01)
    assert step["added"] == [0]
    assert step["summary"] == main["summary"]
    rows = {share: (count, counters) for share, count, counters in step["summary"]}
    assert (rows[0.5][0], rows[0.99][0]) == (4000, 1000)
    assert 0 < rows[0.5][1] < rows[0.99][1] < 1
