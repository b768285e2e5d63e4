"""What the compiler of each release wrote still loads whole."""

import pytest

from tests.releases import released
from tests.releases.released import BITCODE_TARGET, MARKING_EXAMPLES, SOURCES, STORED, load
from tests.support import EXAMPLES

FIXED = (
    SOURCES["fixable.c"]
    .replace("sprintf(text,", "snprintf(text, sizeof text,")
    .replace("atoi(text)", "(int)strtol(text, NULL, 10)")
    .replace("%d\\n", "%ld\\n")
)


@pytest.fixture
def reports(work, release):
    for name in ("fixable", "broken"):
        work.write(f"{name}.c", SOURCES[f"{name}.c"].encode())
        report = (STORED / release / f"{name}.sarif").read_text()
        work.write(f"{name}.sarif", report.replace(released.STORED_URI, (work / "").as_uri()))
    return "--fixes-from=fixable.sarif", "--fixes-from=broken.sarif"


def test_every_fix_of_a_report_is_made_but_no_mere_suggestion(work, reports):
    work.neverc(reports[0], "--apply-fixes")
    assert (work / "fixable.c").read_text() == FIXED
    assert work.compile_and_run(FIXED) == "42\n"


def test_a_report_still_protects_a_file_that_has_changed(work, reports):
    changed = SOURCES["fixable.c"].replace("42", "43")
    work.write("fixable.c", changed.encode())
    assert "changed" in work.neverc(reports[0], "--apply-fixes", status=1).stderr
    assert (work / "fixable.c").read_text() == changed


def test_an_error_in_a_report_still_stops_the_fixes(work, reports):
    assert "error" in work.neverc(*reports, "--apply-fixes", status=1).stderr
    assert (work / "fixable.c").read_text() == SOURCES["fixable.c"]


def test_a_report_is_a_baseline(work, reports):
    def warnings(source):
        work.write("fixable.c", source.encode())
        flags = (f"-fplugin={EXAMPLES / 'banned_api.py'}", "--baseline=fixable.sarif")
        printed = work.neverc(*flags, "-fsyntax-only", "fixable.c").stderr
        return [line.split(":")[1] for line in printed.splitlines() if ": warning: " in line]

    source = SOURCES["fixable.c"]
    assert warnings(source) == warnings("\n\n" + source) == []
    assert warnings(source.replace("value);", 'value);\n  sprintf(text, "%d", 42);')) == ["10"]


@pytest.mark.parametrize("name", released.BITCODE)
def test_marked_bitcode_needs_each_of_its_plugins_and_gets_their_edits(
    work, release, released_tree, name
):
    link = (BITCODE_TARGET, released.BITCODE[name], "marked.o")
    work.write("marked.o", (STORED / release / name).read_bytes())
    patchable, provenance = load(released_tree, *MARKING_EXAMPLES)
    assert "plugin 'org.neverc.provenance'" in work.neverc(patchable, *link, status=1).stderr
    assert "'com.example.patchable-entries'" in work.neverc(provenance, *link, status=1).stderr
    work.neverc(patchable, provenance, *link)
    assert work.execute() == "1\n"
    assert "provenance" in work.run("llvm-readelf-22", "-S", "a.out").stdout
