"""The assembler's and LLD's messages reach diagnostic.emit and SARIF."""

import json

import pytest

ASSEMBLY = '.macro m\n.warning "careful"\n.endm\n  m\n'
# Each gives one warning.
COMMANDS = {
    "assembler": (["-c", "a.s", "-o", "out"], "careful"),
    "linker": (["a.c", "-Wl,-z,odd", "-o", "out"], "unknown -z value: odd"),
}
each_tool = pytest.mark.parametrize(("command", "message"), COMMANDS.values(), ids=COMMANDS)


@pytest.fixture(autouse=True)
def sources(work):
    work.write("a.s", ASSEMBLY)
    work.write("a.c", "int main(void) { return 0; }\n")


def editor(work, action):
    return work.plugin(
        f"""
        @ctx.editor(phases.DIAGNOSTIC_EMIT)
        def edit(frame):
            found = frame.diagnostic
            if found.severity != "note":
                {action}
        """
    )


def results(work):
    return json.loads(work.read("out.sarif"))["runs"][0]["results"]


@each_tool
def test_they_are_seen_and_stay_as_they_are(work, command, message):
    plugin = editor(work, "print(found.severity, found.message, found.is_suppressible)")
    result = work.neverc(plugin, *command)
    assert result.stdout == f"warning {message} True\n"
    assert result.stderr == work.clang("-fuse-ld=lld", "-Qunused-arguments", *command).stderr


@each_tool
def test_a_warning_is_suppressed_reworded_or_upgraded(work, command, message):
    assert work.neverc(editor(work, "found.suppress()"), *command).stderr == ""
    assert (
        "warning: other\n"
        in work.neverc(editor(work, "found.set_message('other')"), *command).stderr
    )
    upgrade = editor(work, "found.set_severity('error')")
    assert f"error: {message}\n" in work.neverc_error(upgrade, *command)
    assert "out" not in work.files()


@pytest.mark.parametrize("colours", [[], ["-Wl,--color-diagnostics"]])
def test_a_link_error_is_in_sarif_and_stays_an_error(work, colours):
    work.write("a.c", "int f(void), g(void);\nint main(void) { return f() + g(); }\n")
    work.neverc("-c", "a.c")
    printed = work.neverc_error("a.o", *colours, "--sarif=out.sarif")
    assert printed == work.neverc_error("a.o", *colours)
    headlines = [each["message"]["text"].partition("\n")[0] for each in results(work)]
    assert headlines[:2] == ["undefined symbol: f", "undefined symbol: g"]
    assert "cannot be lowered" in work.neverc_error(editor(work, "found.suppress()"), "a.o")


def test_the_assemblers_findings_have_places(work):
    work.write("a.s", ASSEMBLY + "  oops\n")
    work.neverc_error("-c", "a.s", "--sarif=out.sarif")
    warning, error = results(work)
    assert (warning["level"], len(warning["relatedLocations"])) == ("warning", 1)
    place = error["locations"][0]["physicalLocation"]
    assert place["artifactLocation"]["uri"].endswith("a.s")
    assert place["region"] == {"startLine": 5, "startColumn": 3}
