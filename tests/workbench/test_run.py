"""python3 -m neverc_plugin.run."""

import json
import os
import pty
import re
import shlex
import sys

import pytest

from tests.support import BUILD

CHECKER = """
    ctx.option("--instead=", kind="joined", value_type="string")

    @ctx.ast_visitor("DeclRefExpr")
    def check(frame, use):
        if use.name == "old":
            better = frame.option_value("--instead=", "new")
            frame.report("warning", f"use {better}", code=1, at=use, fixits=[(use, better)])
"""
HEADER = "inc 头/api.h"


def entry(folder, file, command):
    return {"directory": str(folder), "file": file, "command": command}


@pytest.fixture
def project(work):
    """Two units in different folders reach one header by different paths."""
    work.plugin(CHECKER)
    work.write(HEADER, b"int old(void), new(void);\r\nstatic int get(void) { return old(); }\r\n")
    work.write("a.c", '#include "api.h"\nint a(void) { int unused; return old() + VALUE; }\n')
    work.write("sub/b.c", '#include "api.h"\n')
    work.write("build/a.o", "precious")
    work.write("build/a.rsp", "-MMD -MF a.d -o a.o")
    first = ["ccache", "gcc", "-I../inc 头", "-DVALUE=1 + 1", "-Wall", "-Werror", "-Wlogical-op"]
    entries = [
        entry(work / "build", "../a.c", shlex.join([*first, "@a.rsp", "-c", "../a.c"])),
        {
            "directory": str(work / "sub"),
            "file": "b.c",
            "arguments": ["cc", f"-I{work / 'inc 头'}", "-w", "-save-temps", "-c", "b.c"],
        },
        entry(work.path, "other.cpp", "c++ -c other.cpp"),
    ]
    work.write("build/compile_commands.json", json.dumps(entries).encode("utf-8-sig"))
    return work


def add_entry(project, *fields):
    entries = json.loads(project.read_bytes("build/compile_commands.json"))
    project.write("build/compile_commands.json", json.dumps([*entries, entry(*fields)]))


def run(work, *arguments, first="plugin.py", **options):
    env = {"PYTHONPATH": f"{BUILD / 'pluginsdk/python'}:modules"}
    command = (sys.executable, "-B", "-m", "neverc_plugin.run", first, "build")
    return work.run(*command, *arguments, env=env, **options)


def test_a_header_is_reported_once_and_the_build_is_left_alone(project):
    before = project.files()
    report = run(project, "--sarif", "all.sarif").stderr
    assert [line for line in report.splitlines() if " | " not in line] == [
        f"{HEADER}:2:31: warning: use new [test.plugin:1]",
        "a.c:2:34: warning: use new [test.plugin:1]",
        "Compiles: 2, with errors: 0, findings: 2",
    ]
    assert project.files() == before | {"all.sarif"}
    assert project.read("build/a.o") == "precious"
    [merged] = json.loads(project.read("all.sarif"))["runs"]
    assert [len(result["fixes"]) for result in merged["results"]] == [1, 1]


def test_fixes_are_shown_and_applied_once(project):
    diff = run(project, "--diff-fixes", "--", "--instead=newer", "-fsyntax-only").stdout
    assert diff.count("+static int get(void) { return newer(); }") == 1
    run(project, "--apply-fixes", "-j1")
    assert project.read_bytes(HEADER).endswith(b"{ return new(); }\r\n")
    assert "findings: 0" in run(project, "--", "-Werror").stderr


@pytest.mark.parametrize(
    ("folder", "command", "message"),
    [
        (".", "cc -c absent.c", "absent.c"),
        (".", "cc -c broken.c", "broken.c:1:1: error"),
        (".", "cc -fconserve-stack -c a.c", "unknown argument"),
        ("gone", "cc -c a.c", "a.c was not checked"),
    ],
)
def test_an_unchecked_unit_blocks_the_fixes(project, folder, command, message):
    project.write("broken.c", "oops")
    add_entry(project, project / folder, command.split()[-1], command)
    assert message in run(project, "--apply-fixes", status=1).stderr
    assert "return old()" in project.read("a.c")


def test_files_flags_and_target_can_be_chosen(project):
    project.write("arm.c", "int f(void) { return __aarch64__; }")
    add_entry(project, project.path, "arm.c", "aarch64-linux-gnu-gcc-12 -fconserve-stack -c arm.c")
    project.plugin("ctx.function_pass(phases.IR_PASS_PRE_OPT, fn=lambda frame, f: print(f.name))")
    assert run(project, "--only=arm.c", "--drop=-fconserve-*").stdout == "f\n"


def test_a_plugin_that_fails_in_one_unit_names_it(project):
    project.plugin('ctx.ast_visitor("VarDecl", fn=lambda frame, node: 1 / 0)')
    report = run(project, "--sarif=all.sarif", status=1).stderr
    assert re.search(r"by zero\n\S*a.c:\d+:\d+: note: it was working on", report)
    assert '"executionSuccessful": false' in project.read("all.sarif")


def test_findings_can_fail_the_run(project):
    project.write("sub/b.c", '#include "api.h"\nvoid b(void) {' + "old();" * 30 + "}")
    assert "with errors: 2, findings: 32" in run(project, "--", "-Werror", status=1).stderr


def test_a_terminal_gets_a_progress_bar(project):
    screen, terminal = pty.openpty()
    with os.fdopen(screen, "rb", 0) as reader, os.fdopen(terminal, "wb", 0) as writer:
        run(project, stderr=writer)
        os.set_blocking(screen, False)
        shown = reader.readall().decode()
    assert f"[{'#' * 15:30}] 1/2\r\033[K" in shown


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("build/compile_commands.json", "[", "is not a compilation database"),
        ("build/compile_commands.json", "[1]", "is not a compilation database"),
        ("build/compile_commands.json", '[{"file": "a.c"}]', "an entry has no 'command'"),
        ("build/compile_commands.json", "[]", "lists no C file"),
        ("plugin.py", "def", "SyntaxError"),
    ],
)
def test_bad_input_is_explained(project, name, text, message):
    project.write(name, text)
    report = run(project, status=1).stderr
    assert message in report
    assert "Compiles" not in report


def test_several_texts_choose_files(project):
    project.write("c.c", "int c;")
    add_entry(project, project.path, "c.c", "cc -c c.c")
    assert "Compiles: 2," in run(project, "--only=/a.c", "--only=/c.c").stderr
    assert "'typo.c'" in run(project, "--only=/a.c", "--only=typo.c", status=1).stderr


@pytest.mark.parametrize("in_response_file", [False, True])
def test_no_flag_writes_a_file_of_the_build(project, in_response_file):
    flags = (
        "-MJ c.json --serialize-diagnostics c.dia -save-stats -save-temps=cwd -ftime-trace=c.trace "
        "-foptimization-record-file=c.yaml -dumpdir dump- -g -gsplit-dwarf --coverage "
        "-fstack-usage -Wp,-MMD,c.d -Xclang -dependency-file -Xclang c.dep "
        "-Wp,-dependency-dot,c.dot -gen-cdb-fragment-path fragments --sarif=c.sarif -DKEPT=1"
    )
    project.write("c.c", "int c = KEPT;")
    project.write("c.rsp", flags)
    add_entry(project, project.path, "c.c", f"cc {'@c.rsp' if in_response_file else flags} -c c.c")
    before = project.files()
    run(project, "--only=/c.c")
    assert project.files() == before


def places(report):
    return [line.partition(": warning")[0] for line in report.splitlines() if ": warning" in line]


def test_a_merged_report_is_a_baseline(project):
    run(project, "--sarif=known.sarif")
    [merged] = json.loads(project.read("known.sarif"))["runs"]
    assert [each["id"] for each in merged["tool"]["driver"]["rules"]] == ["test.plugin:1"]
    assert '"uri": "a.c"' in project.read("known.sarif")
    project.write("a.c", "int c(void);\n" + project.read("a.c") + "int c(void) { return old(); }\n")
    report = run(project, "--baseline", "known.sarif", "--apply-fixes").stderr
    assert places(report) == ["a.c:4:22"]
    assert project.read("a.c").count("old()") == 1
    assert (
        "replace" in run(project, "--baseline=known.sarif", "--sarif=known.sarif", status=2).stderr
    )


def commit_all(project):
    for command in ("init -q", "add .", "commit -qm first", "config diff.noprefix true"):
        project.run("git", "-c", "user.name=t", "-c", "user.email=t@example.com", *command.split())


def test_findings_keep_to_the_changed_lines(project):
    commit_all(project)
    assert "findings: 0" in run(project, "--since=HEAD", "--", "-Werror").stderr
    project.write(
        HEADER, project.read_bytes(HEADER) + b"static int two(void) { return old(); }\r\n"
    )
    project.run("git", "mv", "a.c", "renamed.c")
    project.write("a.c", '#include "renamed.c"\nint c(void) { return old(); }\n')
    report = run(project, "--since", "HEAD", "--diff-fixes")
    assert places(report.stderr) == [f"{HEADER}:3:31", "a.c:2:22"]
    assert report.stdout.count("new();") == 2
    assert "absent" in run(project, "--since=absent", status=1).stderr


def test_a_plugin_is_named_as_a_module_and_a_misspelt_tag_is_noticed(project):
    project.write("modules/lint.py", project.read("plugin.py"))
    report = run(project, "--", "-Wno-test.plugin:1", "-Wno-test.plugin:typo", first="lint").stderr
    assert report.splitlines() == [
        "python3 -m neverc_plugin.run: warning: -Wno-test.plugin:typo names no rule",
        "Compiles: 2, with errors: 0, findings: 0",
    ]


def test_a_query_needs_no_plugin(project):
    found = run(project, first="--query=old()").stdout.splitlines()
    assert [line.split(":")[:2] for line in found] == [[HEADER, "2"], ["a.c", "2"]]


def test_a_fix_may_not_break_a_file_that_was_left_out(project):
    project.write("sub/b.c", '#define new +\n#define HAS_MACRO\n#include "api.h"\n')
    declared = b"int old(void);\n#ifndef HAS_MACRO\nint new(void);\n#endif\n"
    project.write(HEADER, declared + b"static int get(void) { return old(); }\n")
    run(project, "--only=/a.c", "--apply-fixes", status=1)
    assert "old()" in project.read("a.c")
