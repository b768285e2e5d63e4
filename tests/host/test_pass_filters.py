"""`only=` on each kind of pass."""

import pytest

from tests.support.probes import notes, probe

LOOP = "{ int sum = 0; for (volatile int i = 0; i < 3; i++) sum += i; return sum; }"
SOURCES = ("src/main.c", "src/domain.c")


@pytest.fixture(autouse=True)
def _program(work):
    (work / "src").mkdir()
    helper = f"__attribute__((noinline)) static int helper(void) {LOOP}\n"
    work.write(SOURCES[0], helper + "int help(void); int main(void) { return help() - helper(); }")
    work.write(SOURCES[1], helper + f"int help(void) {{ helper(); {LOOP} }}")


def seen(work, registration, only, *options, what="frame.task_name"):
    plugin = probe(work, f"ctx.{registration}fn=lambda frame, unit: note({what}), only={only!r})")
    return sorted(notes(work.neverc(plugin, *options, *SOURCES)))


@pytest.mark.parametrize(
    "registration",
    [
        "function_pass(phases.IR_PASS_PRE_OPT, ",
        "function_pass(phases.IR_PASS_PEEPHOLE, ",
        "loop_pass(phases.IR_PASS_PRE_OPT, ",
        "loop_pass(phases.IR_PASS_LOOP_END, ",
    ],
)
def test_function_and_loop_passes_take_functions(work, registration):
    names = seen(work, registration, ["help", "absent"], "-O1", what="frame.function.name")
    assert set(names) == {"help"}


def test_a_static_function_is_found_after_lto_has_renamed_it(work):
    registration = "function_pass(phases.LTO_PRE_OPT, "
    names = seen(work, registration, "helper", "-flto", what="unit.name")
    assert [name.partition(".")[:2] for name in names] == [("helper", ""), ("helper", ".")]


@pytest.mark.parametrize("registration", ["module_pass(phases.IR_PASS_PRE_OPT, ", "object_pass("])
def test_module_and_object_passes_take_source_files(work, registration):
    for name in ("main.c", "src/main.c", "./src/main.c", str(work / "src/main.c")):
        assert seen(work, registration, name, "-c") == ["src/main.c"]
    assert seen(work, registration, ["ain.c", "other/main.c"], "-c") == []


def test_an_object_pass_also_takes_objects(work):
    assert seen(work, "object_pass(", "domain.o", "-c") == ["src/domain.c"]


@pytest.mark.parametrize("registration", ["module_pass(phases.LTO_PRE_OPT, ", "object_pass("])
def test_a_source_file_is_followed_into_lto(work, registration):
    assert seen(work, registration, "main.c", "-flto=thin") == ["src/main.c"]
    assert seen(work, registration, "main.c", "-flto") == ["a.out"]
    assert seen(work, registration, "absent.c", "-flto") == []


@pytest.mark.parametrize(
    "registration", ["link_pass(phases.LINK_GC, ", "whole_program_pass(phases.LTO_PRE_OPT, "]
)
def test_link_and_whole_program_passes_take_outputs(work, registration):
    assert seen(work, registration, "tool", "-flto", "-o", "src/tool") == ["src/tool"]
    assert seen(work, registration, "tool", "-flto=thin", "-o", "other") == []


def test_a_link_pass_for_another_output_rules_out_no_linker(work):
    assert seen(work, "link_pass(phases.LINK_GC, ", "tool", "-fuse-ld=bfd") == []
    work.execute()
