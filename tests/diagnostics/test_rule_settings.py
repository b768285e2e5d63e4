"""The .neverc-rules file of each folder."""

import pytest

from tests.diagnostics.linting import DECLARATIONS, REGISTER, TAG, levels, lint

CALL = 'static inline void {}(void) {{ atoi(""); }}\n'


@pytest.fixture
def project(work):
    work.write("vendor 库/old/v.h", CALL.format("v"))
    work.write("src/a.c", DECLARATIONS + '#include "../vendor 库/old/v.h"\n' + CALL.format("a"))
    work.write(".neverc-rules", f"[rules]\n{TAG} = error # soon\nnot.loaded:rule = off\n")
    work.write("vendor 库/.neverc-rules", "\ufeff[rules]\r\ntest.plugin = off\r\n".encode())
    return work


def by_file(found):
    return {each.file[-3:]: each.severity for each in found}


def test_the_nearest_file_to_each_finding_decides(project):
    assert by_file(lint(project, "src/a.c")) == {"a.c": "error"}
    assert by_file(lint(project, "a.c", cwd=project / "src")) == {"a.c": "error"}
    project.write("vendor 库/old/.neverc-rules", f"[rules]\n{TAG} = remark\ntest.plugin = off\n")
    project.write("src/.neverc-rules", "[settings]\ninherit = false\n")
    assert by_file(lint(project, "src/a.c")) == {"a.c": "warning", "v.h": "remark"}


@pytest.mark.parametrize(
    ("flag", "expected"),
    [
        (f"-Wno-{TAG}", {}),
        (f"-Wno-error={TAG}", {"a.c": "warning"}),
        ("-Werror=test.plugin", {"a.c": "error"}),
        (f"-W{TAG}", {"a.c": "error", "v.h": "warning"}),
    ],
)
def test_options_come_after_the_files(project, flag, expected):
    assert by_file(lint(project, "src/a.c", flag)) == expected


def test_a_rule_that_is_off_by_default_is_turned_on(work):
    work.write("a.c", DECLARATIONS + "void f(void) { pedantic(); }\n")
    work.write(".neverc-rules", "[rules]\ntest.plugin:pedantic = warning\n")
    assert levels(lint(work, "a.c")) == {"pedantic": "warning"}


@pytest.mark.parametrize(
    ("text", "severity", "words"),
    [
        ("[rules]\ntest.plugin:atio = off", "warning", f"did you mean '{TAG}'"),
        ("[rules]\natoi = off", "warning", f"did you mean '{TAG}'"),
        ("[rules]\ntest.plugin:7 = off", "warning", "is no named rule"),
        (f"[rules]\n{TAG} = no", "error", "must be off, remark, warning or error"),
        (f"[rule]\n{TAG} = off", "error", "unknown setting"),
        ("[settings]\ninherit = no", "error", "true or false"),
        (f"{TAG} = off", "error", "does not start with a group"),
    ],
)
def test_mistakes_are_reported(work, text, severity, words):
    work.write("a.c", DECLARATIONS + 'void f(void) { atoi(""); atoi(""); }\n')
    work.write(".neverc-rules", text)
    first, *rest = lint(work, "a.c")
    assert (first.severity, [each.rule for each in rest]) == (severity, [TAG, TAG])
    assert ".neverc-rules: " in first.message
    assert words in first.message


def test_depfiles_list_the_files(project):
    listed = project.neverc(project.plugin(REGISTER), "-M", "src/a.c").stdout
    assert listed.count(".neverc-rules") == 2
