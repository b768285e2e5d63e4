"""--diff-fixes, --apply-fixes and source.rewrite."""

import random
import resource
import signal
import subprocess

import pytest

from tests.support import NEVERC
from tests.support.probes import assert_refusals, notes, probe

RENAME = """
@ctx.ast_visitor("VarDecl", system_headers=True)
def rename(frame, node):
    if node.name.startswith("old"):
        frame.rewrite({node.location.token_range: "new" + node.name[3:]})
"""
APPLY = ("-fsyntax-only", "--apply-fixes")


def contents(work):
    return {name: work.read_bytes(name) for name in work.files()}


def assert_refused(work, words, *arguments, **options):
    before = contents(work)
    assert words in work.neverc_error(*APPLY, *arguments, **options)
    assert contents(work) == before


def diff_of(work, *arguments, folder="."):
    command = [NEVERC, "-fsyntax-only", "--diff-fixes", *arguments]
    return subprocess.run(command, cwd=work / folder, check=True, stdout=subprocess.PIPE).stdout


def assert_all_three_give(work, expected, *arguments):
    before = {name: work.read_bytes(name) for name in expected}
    work.write("fixes.diff", diff_of(work, *arguments))
    for command in (
        ["patch", "--fuzz=0", "-p1", "-i", "fixes.diff"],
        ["git", "apply", "fixes.diff"],
        [NEVERC, *APPLY, *arguments],
    ):
        for name, text in before.items():
            work.write(name, text)
        assert "offset" not in work.run(*command, errors="replace").stdout
        assert {name: work.read_bytes(name) for name in expected} == expected


def test_the_diff_is_plain_and_changes_nothing(work):
    source = "int old1;\n" + "".join(f"int k{i};\n" for i in range(7)) + "int old2;\nint old3;"
    work.write("a.c", source)
    plugin = work.plugin(RENAME + "print('chatter')")
    assert diff_of(work, plugin, "a.c").decode() == (
        "--- a/a.c\n+++ b/a.c\n"
        "@@ -1,4 +1,4 @@\n-int old1;\n+int new1;\n int k0;\n int k1;\n int k2;\n"
        "@@ -6,5 +6,5 @@\n int k4;\n int k5;\n int k6;\n"
        "-int old2;\n-int old3;\n\\ No newline at end of file\n"
        "+int new2;\n+int new3;\n\\ No newline at end of file\n"
    )
    assert "see them with --diff-fixes" in work.neverc(plugin, "-c", "a.c").stderr
    assert work.read("a.c") == source


def test_files_keep_the_form_they_were_saved_in(work):
    plugin = work.plugin(
        """
        @ctx.ast_visitor("VarDecl")
        def annotate(frame, node):
            frame.rewrite({node.range.begin: "// why\\n", node.location.token_range: "y"})
        """
    )
    cases = {
        "crlf.c": (b"\xef\xbb\xbfint x;\r\n\r\n", b"\xef\xbb\xbf// why\r\nint y;\r\n\r\n"),
        "a b/文 件.c": (b"// caf\xe9\nint x;", b"// caf\xe9\n// why\nint y;"),
        'odd"\\\t.c': (b"\n\r\nint x;", b"\n\r\n// why\r\nint y;"),
    }
    for name, (text, _) in cases.items():
        work.write(name, text)
    assert_all_three_give(work, {name: text for name, (_, text) in cases.items()}, plugin, *cases)


def test_random_edits_give_the_same_text_by_every_route(work):
    generator = random.Random(4)

    def text(most):
        return "".join(generator.choices(["a", "b ", "\n", "\n"], k=generator.randint(0, most)))

    edits, expected = {}, {}
    for name in (f"{number}.c" for number in range(60)):
        old = "#if 0\n#endif\n" + text(120)
        cuts = sorted(generator.sample(range(13, len(old) + 1), min(len(old) - 12, 7)))
        ends = [generator.choice([a, b]) for a, b in zip(cuts, [*cuts[1:], len(old)], strict=True)]
        edits[name] = [(a, b, text(4)) for a, b in zip(cuts, ends, strict=True)]
        new = old
        for begin, end, inserted in reversed(edits[name]):
            new = new[:begin] + inserted + new[end:]
        work.write(name, old.encode())
        expected[name] = new.encode()
    plugin = work.plugin(
        f"""
        @ctx.observer(phases.SOURCE_EXIT_FILE)
        def edit(frame):
            start = frame.source_location(frame.source_file.path, 1)
            for begin, end, text in {edits!r}.get(frame.source_file.path, []):
                frame.rewrite({{start.shifted(begin).until(start.shifted(end)): text}})
        """
    )
    assert_all_three_give(work, expected, plugin, "-E", "-w", "-Xclang", "-Eonly", *expected)


def test_names_start_at_a_folder_that_holds_every_file(work):
    work.write("h.h", "int old;\n")
    work.write("build/a.c", '#include "../h.h"\nint old2;\n')
    work.plugin(RENAME)
    diff = diff_of(work, f"-fplugin={work / 'plugin.py'}", "a.c", folder="build")
    assert diff.startswith(f"Apply this in {work.path}/\n--- a/build/a.c\n".encode())
    work.run("git", "apply", input=diff.decode())
    assert work.read("h.h") == "int new;\n"


def test_a_shared_header_is_fixed_once_through_its_link(work):
    header = work.write("real/h.h", "extern int old;\n")
    header.chmod(0o664)
    (work / "h.h").symlink_to("real/h.h")
    work.write("a.c", '#include "h.h"\n#include "h.h"\n').chmod(0o751)
    work.write("b.c", '#include "real/h.h"\n')
    untouched = (work / "a.c").stat()
    plugin = work.plugin(RENAME + "    frame.rewrite({node.range.begin: '/**/'})")
    files = work.files()
    work.neverc(plugin, *APPLY, "a.c", "b.c", umask=0o077)
    assert header.read_text() == "/**/extern int new;\n"
    assert (work / "h.h").is_symlink()
    assert header.stat().st_mode & 0o7777 == 0o664
    assert (work / "a.c").stat().st_mtime_ns == untouched.st_mtime_ns
    assert work.files() == files


def test_fixes_share_a_new_line_but_not_a_parenthesis(work):
    work.write("a.c", "int x = 1 + 2 + 3;\n")
    plugin = work.plugin(
        """
        @ctx.ast_visitor("BinaryOperator")
        def wrap(frame, node):
            top = frame.source_location("a.c", 1)
            frame.rewrite({top: "// sums\\n", node.range.begin: "(", node.range.end: ")"})
        """
    )
    work.neverc(plugin, *APPLY, "a.c")
    assert work.read("a.c") == "// sums\nint x = ((1 + 2) + 3);\n"


def test_clangs_fixits_are_applied_but_not_those_of_notes(work):
    source = 'int printf(const char *, ...);\nvoid f(long a) { if (a = 1) printf("%d", a) }\n'
    work.write("a.c", source)
    work.neverc_error(*APPLY, "a.c")
    assert work.read("a.c") == source.replace('%d", a)', '%ld", a);')


@pytest.mark.parametrize(
    ("register", "second", "flags", "words"),
    [
        ("    frame.rewrite({node: 'x'})", "", [], "overlap on line 1"),
        ("", "int y = z;", [], "may have left code unchecked: use of undeclared"),
        ("    assert node.name != 'y'", "int y;", [], "no fixes are made"),
        ("ctx.virtual_file('v.h', 'int old;')", '#include "v.h"', [], "not a file on disk"),
        ("", "#include <h.h>", ["-isystem", "."], "a system header"),
        ("", "", ["-xc", "-"], "not a file on disk"),
        (
            "ctx.editor(phases.SOURCE_AFTER_OPEN, only='b.c',"
            " fn=lambda frame: frame.source_file.replace('int old;'))",
            "int other;",
            [],
            "not the text on disk",
        ),
        ("ctx.editor(phases.SOURCE_REWRITE, fn=lambda frame: 1 / 0)", "", [], "ZeroDivisionError"),
    ],
    ids=["overlap", "error", "exception", "virtual", "system", "stdin", "replaced", "editor"],
)
def test_one_refusal_leaves_every_file_alone(work, register, second, flags, words):
    work.write("a.c", "int old;\n")
    work.write("b.c", second + "\n")
    work.write("h.h", "int old;\n")
    plugin = work.plugin(RENAME + register)
    assert_refused(work, words, plugin, "a.c", "b.c", *flags, input="int old;")


def test_hard_links_are_not_split(work):
    work.write("a.c", "int old;\n")
    (work / "twin.c").hardlink_to(work.write("b.c", "int old;\n"))
    assert_refused(work, "other hard links", work.plugin(RENAME), "a.c", "b.c")


def test_a_preprocessed_copy_is_not_taken_for_the_source(work):
    work.write("a.c", "int old;\n")
    errors = work.neverc_error(work.plugin(RENAME), "-c", "-save-temps", "--apply-fixes", "a.c")
    assert "preprocessed copy" in errors


@pytest.mark.parametrize("phase", ["SEMA_ANALYZE", "SOURCE_REWRITE"])
def test_a_file_that_changed_meanwhile_stops_everything(work, phase):
    work.write("a.c", "int old;\n")
    work.write("b.c", "int old;\n")
    meddle = f"""
@ctx.observer(phases.{phase}, when="after")
def meddle(frame):
    if frame.task_name != "a.c":
        with open("b.c", "a") as file:
            file.write("// saved\\n")
"""
    errors = work.neverc_error(work.plugin(RENAME + meddle), *APPLY, "a.c", "b.c")
    assert "has changed since it was compiled" in errors
    assert (work.read("a.c"), work.read("b.c")) == ("int old;\n", "int old;\n// saved\n")


def test_a_full_disk_damages_nothing(work):
    work.write("a.c", "int old;\n")
    work.write("b.c", "int old;\n" + "\n" * 100_000)

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    assert_refused(work, "File too large", work.plugin(RENAME), "a.c", "b.c", preexec_fn=limit)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize(("when", "name"), [("after", "old"), ("after_commit", "new")])
def test_a_signal_leaves_whole_files(work, number, when, name):
    work.write("a.c", "int old;\n")
    kill = f"lambda frame: os.kill(os.getpid(), {number})"
    stop = f"ctx.observer(phases.SOURCE_REWRITE, when='{when}', fn={kill})"
    plugin = work.plugin(RENAME + stop, header="import os")
    before = contents(work)
    work.neverc(plugin, *APPLY, "a.c", status=-number)
    assert contents(work) == {**before, "a.c": f"int {name};\n".encode()}


def test_source_rewrite_reads_changes_and_drops_edits(work):
    work.write("a.c", b'#include "v.h"\r\nint old1, old2;\r\n')
    plugin = probe(
        work,
        RENAME
        + """
ctx.virtual_file("v.h", "int old;")

@ctx.observer(phases.SOURCE_REWRITE, when=("before", "after"))
def see(frame):
    note([(e.path, e.offset, e.old_text, e.text, e.rule, e.refusal) for e in frame.source_edits])

@ctx.editor(phases.SOURCE_REWRITE)
def edit(frame):
    virtual, first, second = frame.source_edits
    assert "cannot be edited" in refusal(virtual.set_text, "")
    virtual.drop()
    first.drop()
    second.set_text("\\nbetter")

@ctx.observer(phases.SOURCE_REWRITE, when="after_commit")
def read_back(frame):
    note(open("a.c", "rb").read())
""",
    )
    path = str(work / "a.c")
    assert notes(work.neverc(plugin, *APPLY, "a.c")) == [
        [
            ("<virtual>/v.h", 4, "", "new", "test.plugin", "it is not a file on disk"),
            (path, 20, "old1", "new1", "test.plugin", None),
            (path, 26, "old2", "new2", "test.plugin", None),
        ],
        [(path, 26, "old2", "\r\nbetter", "test.plugin", None)],
        b'#include "v.h"\r\nint old1, \r\nbetter;\r\n',
    ]


def test_observers_cannot_change_edits(work):
    work.write("a.c", "int old;\n")
    drop = "lambda frame: note(refusal(frame.source_edits[0].drop), 'observer')"
    watch = f"ctx.observer(phases.SOURCE_REWRITE, fn={drop})"
    assert_refusals(work.neverc(probe(work, RENAME + watch), *APPLY, "a.c"))


@pytest.mark.parametrize("by_plugin", [False, True])
def test_passing_the_error_limit_stops_the_fixes(work, by_plugin):
    work.write("a.c", "int old;\nstatic int a, b, c, d;\n")
    complain = "    frame.emit_warning('no', at=node)" if by_plugin else ""
    flags = ("-Werror", "-ferror-limit=2", *([] if by_plugin else ["-Wall"]))
    assert_refused(
        work, "unchecked: too many errors", work.plugin(RENAME + complain), "a.c", *flags
    )
