"""The log that conformance goes by counts only real use."""

import pytest

from tests.conformance.usage import VARIABLE
from tests.support.probes import probe

SOURCE = "int f(int x) { return x + 1; }"


def used(work, register, status=0):
    work.write("a.c", SOURCE)
    (work / "log").unlink(missing_ok=True)
    work.neverc(probe(work, register), "-c", "a.c", env={VARIABLE: work / "log"}, status=status)
    return (work / "log").read_text().splitlines()


def test_a_slot_counts_when_it_succeeds(work):
    register = "ctx.ast_visitor('{}', lambda frame, node: note(hasattr(node, 'left')))"
    assert "AST.GetLeft" in used(work, register.format("BinaryOperator"))
    assert "AST.GetLeft" not in used(work, register.format("IntegerLiteral"))


@pytest.mark.parametrize(
    ("registration", "phase", "change"),
    [
        (
            "ast_editor('IntegerLiteral')",
            "sema.extension.expression",
            "b.replace(it, b.expression('2'))",
        ),
        ("function_pass(phases.IR_PASS_PRE_OPT)", "ir.pass.pre_opt", "b.add_attribute(it, 'cold')"),
        (
            "machine_pass(phases.MIR_PASS_PREEMIT)",
            "mir.pass.preemit",
            "b.position_at_start(it.blocks[0]); b.insert_assembly('nop')",
        ),
        ("object_pass()", "object.pre_write", "b.add_section('.x', b'1')"),
    ],
)
def test_a_transaction_counts_when_it_commits_a_change(work, registration, phase, change):
    def counts(body):
        register = f"@ctx.{registration}\ndef run(frame, it):\n  with it.edit() as b:\n    {body}"
        return f"neverc.{phase} edit" in used(work, register)

    assert counts(change)
    assert not counts("pass")
    assert not counts(f"{change}; b.rollback()")


@pytest.mark.parametrize(
    ("phase", "edit"),
    [
        ("source.after_open", "frame.source_file.replace(frame.source_file.data + {})"),
        ("object.post_write", "frame.set_object_bytes(frame.object_bytes + {})"),
    ],
)
def test_putting_back_the_same_bytes_is_no_edit(work, phase, edit):
    register = f"ctx.editor('neverc.{phase}', lambda frame: {edit})"
    assert f"neverc.{phase} edit" in used(work, register.format(b" "))
    assert f"neverc.{phase} edit" not in used(work, register.format(b""))


def test_a_refused_edit_and_a_failed_provider_do_not_count(work):
    refused = (
        "ctx.editor(phases.DRIVER_RAW_ARGUMENTS, lambda f: note(refusal(f.replace_argument, 99)))"
    )
    assert "neverc.driver.raw_arguments edit" not in used(work, refused)
    failing = "ctx.provider(phases.DRIVER_EXECUTE_JOB, lambda frame: 1 / 0)"
    assert "neverc.driver.execute_job provide" not in used(work, failing, status=1)
