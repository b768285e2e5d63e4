"""Commit, rollback, and what happens when a callback ends."""

from pathlib import Path

import pytest

from tests.ir.scripts import module_pass, run_script

INPUTS = Path(__file__).parent / "inputs"
PROGRAM = INPUTS / "constructs.c"
FLAGS = ("-std=gnu23", "-fexceptions", "-fno-discard-value-names", "-w")
SETTINGS = [
    ("IR_PASS_PRE_OPT", "-O0 -g"),
    ("IR_PASS_PRE_OPT", "-O2 -g"),
    ("IR_PASS_OPTIMIZER_EARLY", "-O2 -g"),
    ("IR_PASS_POST_OPT", "-O2"),
]
SEEDS = [1, *(pytest.param(seed, marks=pytest.mark.campaign) for seed in range(2, 26))]

SMALL = """
    define i32 @f(i32 %x) {
    entry:
      %a = add i32 %x, 1
      %c = icmp eq i32 %a, 0
      br i1 %c, label %yes, label %no
    yes:
      %b = mul i32 %a, 3
      ret i32 %b
    no:
      ret i32 %a
    }
"""


def edit_randomly(work, plan, *arguments):
    """Returns the names of the edits that succeeded at least once."""
    plugin = f"-fplugin={INPUTS / 'random_edits.py'}"
    result = work.neverc(plugin, PROGRAM, *FLAGS, *arguments, env={"RANDOM_EDITS": plan})
    return set(result.stdout.split())


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("phase", "flags"), SETTINGS)
def test_random_edits_rolled_back_leave_the_object_identical(work, phase, flags, seed):
    work.neverc(PROGRAM, *FLAGS, *flags.split(), "-c", "-o", "plain.o")
    done = edit_randomly(
        work, f"rollback {phase} {seed} 60", *flags.split(), "-c", "-o", "undone.o"
    )
    assert len(done) >= 26
    assert work.read_bytes("undone.o") == work.read_bytes("plain.o")


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("phase", ["IR_PASS_SCALAR_LATE", "IR_PASS_LOOP_END"])
def test_rollback_keeps_the_optimiser_s_cached_analyses_true(work, target, phase, seed):
    flags = (target, "-O2", "-g", "-c", "-o")
    work.neverc(PROGRAM, *FLAGS, *flags, "plain.o")
    assert "erase_block" in edit_randomly(work, f"rollback {phase} {seed} 8", *flags, "undone.o")
    assert work.read_bytes("undone.o") == work.read_bytes("plain.o")


def test_rollback_leaves_no_trace_in_later_names_or_use_lists(work):
    flags = ("-O2", "-g", "-S", "-emit-llvm", "-Xclang", "-emit-llvm-uselists")
    work.neverc(PROGRAM, *FLAGS, *flags, "-o", "plain.ll")
    edit_randomly(work, "rollback IR_PASS_PRE_OPT 100 40", *flags, "-o", "undone.ll")
    assert "uselistorder" in work.read("plain.ll")
    assert work.read("undone.ll") == work.read("plain.ll")


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("phase", "flags"), SETTINGS)
def test_random_edits_either_verify_or_are_undone(work, phase, flags, seed):
    done = edit_randomly(work, f"commit {phase} {seed} 100", *flags.split(), "-c")
    assert {"committed", "undone"} <= done


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("phase", "flags"), SETTINGS)
def test_random_harmless_edits_keep_the_meaning(work, phase, flags, seed):
    work.neverc(PROGRAM, *FLAGS, "-o", "plain")
    done = edit_randomly(work, f"harmless {phase} {seed} 40", *flags.split())
    assert len(done) >= 8
    assert work.execute() == work.execute("plain")


def test_a_commit_refuses_invalid_edits_and_restores(work):
    run_script(
        work,
        SMALL,
        """
        f = module.function("f")
        v, before = named(f), str(module)
        with refused("Commit", "does not dominate"), f.edit() as b:
            b.position_before(v["a"])
            b.add(v["a"], 1)
        with refused("does not dominate"), f.edit() as b:
            b.set_operand(v["no"].terminator, 0, v["b"])
        with refused("does not dominate"), f.edit() as b:
            b.position_at_end(v["yes"])
            b.move(v["a"])
        with refused("has no terminator"), f.edit() as b:
            b.add_block("empty")
        with refused("Terminator found in the middle"), f.edit() as b:
            b.br(v["no"])
        with refused("PHINode should have one entry"), f.edit() as b:
            b.position_at_start(v["no"])
            b.phi("i32")
        with refused("my own"), f.edit() as b:
            made = b.add(v["x"], 1)
            b.replace(v["b"], made)
            raise ValueError("my own")
        assert str(module) == before and v["b"].opcode == "mul"
        with refused("erased"):
            made.opcode
        with refused("transaction"):
            b.add(v["x"], 1)
        """,
    )


def test_transactions_nest(work):
    ir = run_script(
        work,
        SMALL,
        """
        f = module.function("f")
        v, before = named(f), str(module)
        outer = f.edit()
        with f.edit() as inner:
            inner.replace(v["b"], 5)
            with refused("transaction"):
                outer.add(v["x"], 1)
        outer.rollback()
        assert str(module) == before

        with f.edit() as outer:
            outer.position_at_end(outer.add_block("open"))
            with f.edit() as inner:
                inner.replace(v["b"], 6)
            outer.unreachable()
        """,
    )
    assert "ret i32 6" in ir


def test_dominance_within_a_block_is_exact_after_many_insertions_at_one_place(work):
    run_script(
        work,
        SMALL,
        """
        f = module.function("f")
        v = named(f)
        made = [v["c"]]
        for _ in range(300):
            with f.edit() as b:
                b.position_before(made[-1])
                made.append(b.add(v["a"], 1))
        for early, late in zip(made[2:], made[1:]):
            with refused("does not dominate"), f.edit() as b:
                b.set_operand(early, 0, late)
        with f.edit() as b:
            b.set_operand(made[1], 0, made[-1])
        """,
    )


def test_a_mistake_past_the_verifier_s_allowance_fails_the_callback(work):
    work.write("in.ll", SMALL)
    script = """
        f = module.function("f")
        v = named(f)
        for _ in range(2000):
            with f.edit() as b:
                b.split(v["b"])
        with f.edit() as b:
            b.set_successor(v["entry"].terminator, 0, v["entry"])
    """
    errors = work.neverc_error(module_pass(work, script), "-w", "-O2", "-c", "in.ll")
    assert "Entry block to function must not have predecessors" in errors
    assert "in.o" not in work.files()


def test_an_open_transaction_fails_the_callback(work):
    work.write("in.ll", SMALL)
    plugin = module_pass(work, 'module.function("f").edit().add_block()')
    assert "transaction" in work.neverc_error(plugin, "-w", "-O2", "-c", "in.ll")
    assert "in.o" not in work.files()
