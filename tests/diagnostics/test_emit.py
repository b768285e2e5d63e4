"""diagnostic.emit: reading, suppressing, rewording and upgrading."""

import pytest

from tests.support.probes import assert_refusals, notes, probe

FRONT_END = ("-Wparentheses", "int f(int a) {\n  if (a = 1) return 1;\n  return 0;\n}\n", [])
BACK_END = (
    "-Wframe-larger-than",
    "void g(char *);\nvoid f(void) { char b[999]; g(b); }\n",
    ["-Wframe-larger-than=99"],
)
DRIVER = ("-Wunused-command-line-argument", "int x;\n", ["-lm"])
each_stage = pytest.mark.parametrize(
    ("option", "source", "flags"), [FRONT_END, BACK_END, DRIVER], ids=["front", "back", "driver"]
)


def editor(work, action, only=None, name="plugin"):
    register = f"ctx.editor(phases.DIAGNOSTIC_EMIT, only={only!r}, fn=lambda frame: {action})"
    return work.plugin(register, name=name)


def checker(work, severity="warning"):
    return work.plugin(
        f"""
        ctx.ast_visitor("VarDecl", fn=lambda frame, node: frame.report(
            "{severity}", "found", code=4, at=node, notes=["because"]))
        """,
        name="checker",
    )


def test_observers_read_everything(work):
    work.write("in.c", "int f(int a) {\n  if (a = 1) return 1;\n  return 0\n}\n")
    plugin = probe(
        work,
        """
        @ctx.observer(phases.DIAGNOSTIC_EMIT, when=("before", "after"))
        def see(frame):
            it = frame.diagnostic
            assert frame.input_handle == it
            note(frame.when, it.severity, it.message[:12], it.option, it.plugin_id, it.code,
                 it.location and str(it.location), [each.text for each in it.ranges],
                 [(at.begin.column, at.text, text) for at, text in it.fixits], it.is_suppressible)
        """,
    )
    seen = notes(work.neverc(plugin, "-c", "in.c", "-lm", status=1))
    assert [each[0] for each in seen] == ["before", "after"] * 5
    assert [each[1:] for each in seen[::2]] == [
        ("warning", "-lm: 'linker", DRIVER[0], None, 0, None, [], [], True),
        ("warning", "using the re", "-Wparentheses", None, 0, "in.c:2:9", ["a = 1"], [], True),
        (
            "note",
            "place parent",
            None,
            None,
            0,
            "in.c:2:9",
            [],
            [(7, "", "("), (12, "", ")")],
            True,
        ),
        ("note", "use '==' to ", None, None, 0, "in.c:2:9", [], [(9, "=", "==")], True),
        ("error", "expected ';'", None, None, 0, "in.c:3:11", [], [(11, "", ";")], False),
    ]


@each_stage
def test_suppressing_rescues_a_werror_build(work, option, source, flags):
    work.write("in.c", source)
    assert option in work.neverc_error("-Werror", "-c", "in.c", *flags)
    plugin = editor(work, "frame.diagnostic.suppress()", option)
    assert work.neverc(plugin, "-Werror", "-c", "in.c", *flags).stderr == ""
    assert work.read_bytes("in.o").startswith(b"\x7fELF")


@each_stage
def test_upgrading_is_as_werror(work, option, source, flags):
    work.write("in.c", source)
    expected = work.neverc_error(f"-Werror={option[2:]}", "-c", "in.c", *flags)
    work.write("in.o", "stale")
    plugin = editor(work, "frame.diagnostic.set_severity('error')", option)
    assert work.neverc_error(plugin, "-c", "in.c", *flags) == expected
    assert "in.o" not in work.files()


@each_stage
def test_rewording_and_lowering_keep_the_rest(work, option, source, flags):
    work.write("in.c", source)
    first, rest = work.neverc("-c", "in.c", *flags).stderr.split("\n", 1)
    action = "frame.diagnostic.set_message('%0 100%') or frame.diagnostic.set_severity('warning')"
    errors = work.neverc(editor(work, action, option), "-Werror", "-c", "in.c", *flags).stderr
    assert errors == f"{first.split('warning:')[0]}warning: %0 100% [{option}]\n{rest}"


def test_a_note_can_go_alone(work):
    work.write("in.c", FRONT_END[1])
    action = "frame.diagnostic.suppress() if 'place' in frame.diagnostic.message else None"
    errors = work.neverc(editor(work, action), "-c", "in.c").stderr
    assert "place parentheses" not in errors
    assert "note: use '=='" in errors


def test_hard_errors_can_only_be_reworded(work):
    work.write("in.c", "int x;\nfloat x;\n")
    plugin = probe(
        work,
        """
        @ctx.editor(phases.DIAGNOSTIC_EMIT)
        def edit(frame):
            it = frame.diagnostic
            if it.severity == "note":
                note(refusal(it.set_severity, "error"), "a note stays a note")
            else:
                note(refusal(it.suppress), "cannot be lowered")
                note(refusal(it.set_severity, "warning"), "cannot be lowered")
            it.set_message("new " + it.severity)
        ctx.observer(phases.DIAGNOSTIC_EMIT, fn=lambda frame:
                     note(refusal(frame.diagnostic.set_message, "x"), "observer"))
        """,
    )
    result = work.neverc(plugin, "-c", "in.c", status=1)
    assert_refusals(result)
    assert "in.c:2:7: error: new error\n" in result.stderr
    assert "in.c:1:5: note: new note\n" in result.stderr
    assert "in.o" not in work.files()


def test_one_plugin_edits_anothers(work):
    work.write("in.c", "int x;\n")
    common = (checker(work), "-c", "in.c")
    hide = editor(work, "frame.diagnostic.suppress()", "test.checker")
    assert work.neverc(hide, *common, "-Werror").stderr == ""
    action = "None if frame.diagnostic.severity == 'note' else frame.diagnostic.set_severity(%r)"
    lower = editor(work, action % "warning", name="lower")
    assert "warning: found [test.checker:4]" in work.neverc(lower, *common, "-Werror").stderr
    raising = editor(work, action % "error", name="raising")
    assert "error: found [test.checker:4]" in work.neverc_error(raising, *common)
    assert "in.o" not in work.files()
    assert "cannot be lowered" in work.neverc_error(hide, checker(work, "error"), "-c", "in.c")


def test_plugins_never_hear_themselves_and_can_replace_a_warning(work):
    work.write("in.c", FRONT_END[1])
    action = "frame.diagnostic.suppress() or frame.emit_remark('mine', at=frame.diagnostic)"
    errors = work.neverc(editor(work, action), "-c", "in.c", "-fno-caret-diagnostics").stderr
    assert errors == "in.c:2:9: remark: mine [test.plugin]\n"


def test_a_plugin_hears_nothing_outside_its_own_hooks(work):
    work.write("in.c", "int x;\n")
    hooks = ("on_session_begin", "on_task_begin", "on_task_end", "on_session_end")
    methods = "\n".join(f"def {hook}(self, ctx): ctx.emit_remark('{hook}')" for hook in hooks)
    talker = work.plugin("pass", methods, name="talker")
    listener = probe(
        work, "ctx.observer(phases.DIAGNOSTIC_EMIT, fn=lambda f: note(f.diagnostic.message))"
    )
    assert notes(work.neverc(listener, talker, "-c", "in.c")) == list(hooks)
    assert notes(work.neverc(talker, listener, "-c", "in.c")) == []


def test_a_failing_editor_fails_the_job_and_hides_nothing(work):
    work.write("in.c", FRONT_END[1])
    errors = work.neverc_error(editor(work, "1 / 0"), "-c", "in.c")
    assert "ZeroDivisionError" in errors
    assert "[-Wparentheses]" in errors
    assert "in.o" not in work.files()


@pytest.mark.parametrize(
    ("source", "flags"),
    [
        (FRONT_END[1] + BACK_END[1].replace(" f(", " h("), ["-lm", "-Wall", *BACK_END[2]]),
        ('#include "absent.h"\nint x = y;\n', []),
        ("".join(f"int x{i} = y{i};\nfloat x{i};\n" for i in range(30)), []),
        (FRONT_END[1] + "int x = y;\n", ["-Werror", "-Wfatal-errors"]),
        ("int x = y; // expected-error {{undeclared}}\n", ["-Xclang", "-verify"]),
    ],
    ids=["warnings", "fatal", "limit", "fatal-errors", "verify"],
)
def test_idle_observers_and_sarif_change_nothing(work, source, flags):
    def outcome(*more):
        result = work.neverc("-c", "in.c", *flags, *more, status=None)
        return result.returncode, result.stderr, "in.o" in work.files() and work.read_bytes("in.o")

    work.write("in.c", source)
    idle = work.plugin(
        """
        for phase in phases.DIAGNOSTIC_EMIT, phases.DIAGNOSTIC_REMARK, phases.SOURCE_REWRITE:
            ctx.observer(phase, when=("before", "after"), fn=lambda frame: None)
        """
    )
    assert outcome(idle, "--sarif=out.sarif") == outcome()
