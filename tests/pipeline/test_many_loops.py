"""In a large function, a loop's callback has only its own edits verified."""

import pytest

from tests.ir.scripts import HEADER

LOOP = """
  i = 0;
  do {
    j = 0;
    do total += step(i * j + #); while (++j < n);
  } while (++i < n);
"""
PROGRAM = f"""
int printf(const char *, ...);
long turns;
volatile int n = 3;
[[gnu::noinline]] int step(int x) {{ return x + n; }}
int main(void) {{
  int total = 0, i, j;
  {"".join(LOOP.replace("#", str(number)) for number in range(40))}
  printf("%d %ld", total, turns);
}}
"""
PHASES = ["IR_PASS_LOOP_END", "IR_PASS_POST_OPT"]


def run(work, phase, body, *flags):
    plugin = work.plugin(f"ctx.loop_pass(phases.{phase}, fn=self.each)", body, header=HEADER)
    return work.compile_and_run(PROGRAM, plugin, "-std=c23", "-O2", "-g", *flags)


@pytest.mark.parametrize("phase", PHASES)
def test_phis_intrinsics_and_values_that_leave_their_loops(work, phase):
    body = """
        def each(self, frame, loop):
            function, header = frame.function, loop.header
            assert len(function.instructions) > 500
            if loop.depth == 1:
                return
            with function.edit() as b:
                b.position_at_start(header)
                count = b.phi("i64")
                more = b.call(b.intrinsic("llvm.uadd.sat", "i64 (i64, i64)"), count, 1)
                for source in header.predecessors:
                    b.add_incoming(count, more if loop.contains(source) else 0, source)
                b.position_at_start(loop.exits[0])
                b.atomic_rmw("add", frame.module.variable("turns"), more)
        """
    checks = ("-mllvm", "-verify-loop-lcssa", "-Xclang", "-llvm-verify-each")
    total, turns = run(work, phase, body, *checks).split()
    assert total == work.compile_and_run(PROGRAM, "-std=c23").split()[0]
    assert int(turns) == 40 * 3 * 3


@pytest.mark.parametrize("phase", PHASES)
def test_mistakes_raise_at_their_commit(work, phase):
    body = """
        def each(self, frame, loop):
            function, header = frame.function, loop.header
            call = next(each for block in loop.blocks for each in block.instructions
                        if each.opcode == "call")
            with refused("does not dominate"), function.edit() as b:
                b.position_at_start(function.blocks[0])
                b.add(call, 1)
            with refused("one entry for each predecessor"), function.edit() as b:
                b.position_at_start(header)
                b.add_incoming(b.phi("i32"), 1, header.predecessors[0])
            with refused("immarg"), function.edit() as b:
                b.position_after(call)
                b.call(b.intrinsic("llvm.ctlz", "i32 (i32, i1)"), call, b.icmp("eq", call, 0))
            with refused("incompatible type"), function.edit() as b:
                b.add_attribute(call, "nonnull", index=0)
        """
    assert run(work, phase, body) == work.compile_and_run(PROGRAM, "-std=c23")
