"""Splitting a long block from the front moves its head, which a plugin must not be able to tell."""

import pytest

from tests.ir.scripts import run_program, run_script

STEPS = "".join(f"int v{n} = sum * 3 + {n}; sum ^= v{n};\n" for n in range(120))
SOURCE = f"""
int printf(const char *, ...);
int main(void) {{
  unsigned sum = 1;
  for (int turn = 0; turn < 3; turn++) {{ {STEPS} sum &= 0xffff; }}
  printf("%d", sum);
}}
"""
# One block that is its own successor.
LOOP = (
    "define i32 @main(i32 %x) {\nentry:\n  br label %body\nbody:\n"
    "  %v0 = phi i32 [%x, %entry], [%v300, %body]\n"
    + "".join(f"  %v{n + 1} = xor i32 %v{n}, {n}\n" for n in range(300))
    + "  %again = icmp eq i32 %v300, 0\n  br i1 %again, label %body, label %done\n"
    "done:\n  %last = phi i32 [%v300, %body]\n  ret i32 %last\n}\n"
)


@pytest.mark.parametrize("name", ["in.c", "in.ll"])
def test_the_direction_does_not_matter(work, name):
    source = SOURCE if name == "in.c" else LOOP

    def split(order):
        script = f"""
            f = module.function("main")
            with f.edit() as b:
                for cut in {order}(f.find("xor")):
                    b.split(cut)
            """
        return run_script(work, source, script, "-g", name=name)

    assert split("list") == split("reversed")


def test_handles_names_and_positions_stay_with_the_head(work):
    run_script(
        work,
        LOOP,
        """
        f = module.function("main")
        before, cuts, blocks = str(module), f.find("xor"), [f.blocks[1]]
        with refused("undo"), f.edit() as b:
            for number, cut in enumerate(cuts[:50]):
                head = cut.block
                assert head == blocks[-1]
                tail = b.split(cut)
                assert (cut.block, head.terminator.successors[0]) == (tail, tail)
                assert list(tail.predecessors) == [head] and tail.name == ""
                assert head.name == (f"part{number - 1}" if number else "body")
                b.set_name(tail, f"part{number}")
                blocks.append(tail)
            assert list(f.blocks[1:-1]) == blocks and len(set(blocks)) == 51

            with refused("inner"), f.edit() as inner:
                lost = inner.split(cuts[60])
                raise ValueError("inner")
            assert cuts[60].block == blocks[-1] and blocks[-1].name == "part49"
            with refused("erased"):
                lost.name

            address = b.block_address(blocks[-1])
            blocks.append(b.split(cuts[60]))
            assert address.operands[0] == blocks[-2]

            b.erase(blocks[-1].terminator)
            b.position_at_end(blocks[-1])
            b.unreachable()
            tail = b.split(cuts[70])
            b.erase(blocks[-1].terminator)
            assert b.br(tail).block == blocks[-1]
            raise ValueError("undo")
        assert str(module) == before and blocks[0].name == "body"
        """,
    )


def test_a_check_before_each_step_runs(work):
    script = """
        f = module.function("main")
        with f.edit() as b:
            for step in f.find("xor"):
                head = step.block
                tail = b.split(step)
                trap = b.add_block(after=head)
                b.position_at_end(trap)
                b.unreachable()
                b.erase(head.terminator)
                b.position_at_end(head)
                b.cond_br(b.icmp("eq", step.operands[0], step.operands[1]), trap, tail)
        """
    assert run_program(work, SOURCE, script, "-g") == work.compile_and_run(SOURCE)
