"""--sarif= and --fixes-from=."""

import hashlib
import json

import jsonschema
import pytest

from tests.diagnostics.linting import DECLARATIONS, REGISTER, TAG
from tools import debian

RENAME = """
@ctx.ast_visitor("VarDecl")
def rename(frame, node):
    if node.name == "old":
        frame.report("warning", 'rename "{', code=3, at=node, notes=[("see", node)],
                     fixits={node.location.token_range: "new"})
    if node.name == "latin":
        frame.rewrite({node.range.begin: b"/* \\xe9 */ "})
"""


def run_of(work, name="out.sarif"):
    log = json.loads(work.read(name))
    assert log["version"] == "2.1.0"
    schema = debian.source_package("python-sarif-python-om") / "sarif-2.1.0-rtm.4.json"
    jsonschema.validate(log, json.loads(schema.read_bytes()))
    (run,) = log["runs"]
    return run


def test_a_result_has_its_place_notes_and_fix(work):
    text = '\ufeffchar *s = "é"; int old;\r\n'.encode()
    source = work.write("a b/文.c", text)
    errors = work.neverc(work.plugin(RENAME), "-c", source, "--sarif=out.sarif").stderr
    assert "warning: rename" in errors
    file = {"uri": "a%20b/%E6%96%87.c", "uriBaseId": "SRCROOT"}
    root = f"{work.path.as_uri()}/"
    region = {"startLine": 1, "startColumn": 20, "endLine": 1, "endColumn": 23}
    place = {"physicalLocation": {"artifactLocation": file, "region": region}}
    replacement = {
        "deletedRegion": {"byteOffset": text.index(b"old"), "byteLength": 3},
        "insertedContent": {"text": "new"},
    }
    change = {
        "artifactLocation": file,
        "properties": {"sha256": hashlib.sha256(text).hexdigest(), "root": root},
        "replacements": [replacement],
    }
    run = run_of(work)
    assert run["invocations"] == [{"executionSuccessful": True}]
    assert run["originalUriBaseIds"] == {"SRCROOT": {"uri": root}}
    del run["results"][0]["partialFingerprints"], run["results"][0]["locations"][0]["properties"]
    assert run["results"] == [
        {
            "ruleId": "test.plugin:3",
            "level": "warning",
            "message": {"text": 'rename "{{'},
            "locations": [place],
            "relatedLocations": [{"id": 0, "message": {"text": "see"}, **place}],
            "fixes": [{"description": {"text": 'rename "{{'}, "artifactChanges": [change]}],
        }
    ]


def places_of(run):
    places = [each["locations"][0]["physicalLocation"] for each in run["results"]]
    return [(each["artifactLocation"]["uri"], each["region"]["startLine"]) for each in places]


def test_every_result_has_a_location_and_a_rule(work):
    work.write("a.c", f'{DECLARATIONS}#warning use {{0}}\nint main(void) {{ return atoi(""); }}\n')
    plugin = work.plugin(REGISTER, "def on_task_end(self, ctx): ctx.emit_warning(ctx.kind)")
    work.neverc_error(plugin, "a.c", "-DA=1", "-DA=2", "-labsent", "--sarif=out.sarif")
    run = run_of(work)
    assert places_of(run)[:5] == [("a.c", 1), ("a.c", 2), ("a.c", 3), ("a.c", 1), ("a.c", 1)]
    assert run["results"][1]["message"]["text"] == "use {{0}}"
    rules = {each["id"]: each for each in run["tool"]["driver"]["rules"]}
    assert {each["ruleId"] for each in run["results"]} <= rules.keys()
    assert rules[TAG] == {
        "id": TAG,
        "shortDescription": {"text": "atoi cannot report errors"},
        "fullDescription": {"text": "atoi cannot report errors\nUse strtol."},
        "help": {"text": "atoi cannot report errors\nUse strtol."},
        "helpUri": "https://example.com/atoi",
        "defaultConfiguration": {"enabled": True, "level": "warning"},
    }
    assert not rules["test.plugin:pedantic"]["defaultConfiguration"]["enabled"]


def test_paths_start_at_the_work_tree_or_the_given_root(work):
    work.write("repo/.git", "")
    work.write("repo/src/a.c", '#warning a\n#include "../../outside.h"\n')
    outside = work.write("outside.h", "#warning b\n").as_uri()
    work.neverc("-c", "a.c", "--sarif=../../out.sarif", cwd=work / "repo/src")
    assert places_of(run_of(work)) == [("src/a.c", 1), (outside, 1)]
    work.neverc("-c", "repo/src/a.c", "--sarif=out.sarif")
    assert places_of(run_of(work)) == [("src/a.c", 1), (outside, 1)]
    work.neverc("-c", "repo/src/a.c", "--sarif=out.sarif", "--source-root=.")
    assert places_of(run_of(work)) == [("repo/src/a.c", 1), ("outside.h", 1)]
    assert "not a folder" in work.neverc_error("-c", "repo/src/a.c", "--source-root=absent")


def test_fingerprints_differ_and_outlast_a_move(work):
    def fingerprints(prefix):
        for name in ("a.c", "b.c"):
            body = 'atoi("");\natoi("");\nTWICE(atoi(""));'
            work.write(name, f"{prefix}{DECLARATIONS}#define TWICE(x) x, x\nvoid f() {{\n{body}}}")
        work.neverc(work.plugin(REGISTER), "-c", "a.c", "b.c", "--sarif=out.sarif")
        results = run_of(work)["results"]
        return [each["partialFingerprints"]["primaryLocationLineHash"] for each in results]

    assert len(set(fingerprints(""))) == 8
    assert fingerprints("") == fingerprints("int g(void) {\n  return 1;\n}\n")


def test_results_from_different_folders_can_be_joined(work):
    plugin, results = work.plugin(RENAME), []
    for folder in ("one", "two"):
        work.write(f"{folder}/a.c", "int old;\n")
        log = json.loads(work.neverc(plugin, "-c", "a.c", "--sarif=-", cwd=work / folder).stdout)
        results += log["runs"][0]["results"]
    log["runs"][0]["results"] = results
    work.write("all.sarif", json.dumps(log))
    work.neverc("--fixes-from=all.sarif", "--apply-fixes")
    assert work.read("one/a.c") == work.read("two/a.c") == "int new;\n"


def test_clangs_own_come_in_input_order_also_after_a_failure(work):
    work.write("a.c", "#include <stdio.h>\nint f(int a) { if (a = 1) return 1; return 0; }\n")
    work.write("b.c", "int g(void) { return 0 }\nint x = y;\n")
    work.neverc_error("-c", "a.c", "b.c", "-lm", "--sarif=out.sarif")
    run = run_of(work)
    assert run["invocations"] == [{"executionSuccessful": False}]
    results = run["results"]
    assert [(each["ruleId"], each["level"], len(each.get("fixes", []))) for each in results] == [
        ("-Wunused-command-line-argument", "warning", 0),
        ("-Wparentheses", "warning", 2),
        ("compiler", "error", 1),
        ("compiler", "error", 0),
    ]
    assert all(fix["properties"]["suggestion"] for fix in results[1]["fixes"])
    assert ["properties" in each for each in results] == [False, False, False, True]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["absent.c"], "no such file"),
        (["-fplugin=absent.py", "a.c"], "cannot load plugin"),
        (["a.c", "-o", "absent/a.o"], "unable to open output"),
    ],
)
def test_early_failures_replace_an_old_report(work, flags, words):
    work.write("a.c", "int x;\n")
    work.write("out.sarif", "{}")
    work.neverc_error("-c", *flags, "--sarif=out.sarif")
    assert words in run_of(work)["results"][0]["message"]["text"]


def test_it_has_what_editors_and_end_hooks_leave(work):
    work.write("a.c", "void f(void) { int x; 1; }\n")
    plugin = work.plugin(
        """
        ctx.editor(phases.DIAGNOSTIC_EMIT, only="-Wunused-value",
                   fn=lambda f: f.diagnostic.suppress())
        ctx.editor(phases.DIAGNOSTIC_EMIT, fn=lambda f: f.diagnostic.set_message('"\\udcff'))
        """,
        "def on_session_end(self, ctx): ctx.emit_error('late')",
    )
    output = work.neverc(
        plugin, "-Wall", "-c", "a.c", "--sarif=-", status=1, errors="replace"
    ).stdout
    results = json.loads(output)["runs"][0]["results"]
    assert [each["message"]["text"] for each in results] == ['"\ufffd', "late"]


def test_it_never_replaces_a_source_file(work):
    work.write("a.c", "int x;\n")
    assert "not SARIF" in work.neverc_error("-c", "a.c", "--sarif=a.c")
    assert "needs the name" in work.neverc_error("-c", "a.c", "--sarif=")
    assert work.read("a.c") == "int x;\n"


def test_the_fixes_of_separate_compiles_are_made_together(work):
    work.write("h.h", "extern int old;\n")
    work.write("a.c", '#include "h.h"\nint old, f(int a);\nint f(int a) { return (a = 1) ? : 2 }\n')
    work.write("b.c", '#include "h.h"\nint latin;\nvoid g(int a) { if (a = 1) {} }\n')
    plugin = work.plugin(RENAME)
    work.neverc_error(plugin, "-c", "a.c", "--sarif=a.sarif")
    work.neverc(plugin, "-c", "b.c", "--sarif=b.sarif")
    saved = ("--fixes-from=a.sarif", "--fixes-from=b.sarif")
    direct = work.neverc(plugin, "-c", "a.c", "b.c", "--diff-fixes", status=1, errors="replace")
    assert work.neverc(*saved, "--diff-fixes", errors="replace").stdout == direct.stdout
    work.neverc(*saved, "--apply-fixes")
    assert work.read("h.h") == "extern int new;\n"
    assert work.read("a.c").endswith("? : 2; }\n")
    assert work.read_bytes("b.c").endswith(
        b"/* \xe9 */ int latin;\nvoid g(int a) { if (a = 1) {} }\n"
    )
    assert "has changed since it was compiled" in work.neverc_error(*saved, "--apply-fixes")


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"2.1.0"', '"1.0"', "not SARIF 2.1.0"),
        ('"runs":', '"runs"', "Expected :"),
        ('"runs":', '"runs":' + "[" * 100_000, "nests more than"),
        ('"results": [', '"results": [null,', "not an object"),
        ('"ruleId":', '"ruleId"', "Expected :"),
        ('"sha256"', '"md5"', "which text it is for"),
        ('"file://', '"other://', "file: URI"),
        ('"byteOffset": 4', '"byteOffset": -4', "byteOffset"),
        ('"byteLength": 3', '"byteLength": 300', "beyond its end"),
        ('"level"', '"properties": {"blocksFixes": true}, "level"', "no fixes are made"),
    ],
    ids=range(10),
)
def test_damaged_reports_are_refused(work, old, new, words):
    work.write("a.c", "int old;\n")
    work.neverc(work.plugin(RENAME), "-c", "a.c", "--sarif=a.sarif")
    work.write("a.sarif", work.read("a.sarif").replace(old, new))
    assert words in work.neverc_error("--fixes-from=a.sarif", "--apply-fixes")
    assert work.read("a.c") == "int old;\n"


def test_saved_fixes_need_a_file_and_a_purpose(work):
    assert "needs --diff-fixes" in work.neverc_error("--fixes-from=a.sarif")
    assert "a.sarif" in work.neverc_error("--fixes-from=a.sarif", "--diff-fixes")
