"""--baseline= and --line-filter=."""

import json
import random
import shutil

import pytest

from tests.caches.caches import CACHES, build, write_old
from tests.diagnostics.linting import DECLARATIONS, REGISTER, lines, lint
from tests.support import Workspace

CALL = '  atoi("");'


def function(name, *body):
    return [f"void {name}(void) {{", *body, "}"]


def new_lines(work, before, after, *flags):
    """The indexes in `after` that are reported once `before` is the baseline."""
    work.write("in.c", (DECLARATIONS + "\n".join(before)).encode())
    assert lint(work, "in.c", "--sarif=known.sarif")
    work.write("in.c", (DECLARATIONS + "\n".join(after)).encode())
    return [line - 2 for line in lines(lint(work, "in.c", "--baseline=known.sarif", *flags))]


F = function("f", "  other(1);", CALL, "  other(2);")
G = function("g", "  other(1);", "  other(2);")
ATTRIBUTED = ["static __attribute__((unused)) void", "f(int x)", "{", *F[1:]]


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        (["", "// moved", *G, *F], []),
        ([line.replace("  ", "\t\t") + "\r" for line in F], []),
        (ATTRIBUTED, []),
        (function("f", "  if (other(3)) {", "  " + CALL, "  }"), []),
        (function("f", CALL, *F[1:-1]), [1]),
        (function("f", *F[1:-1], CALL), [4]),
        (function("f", "  other(1);", CALL, CALL, "  other(2);"), [3]),
        (function("f", "  other(1);", CALL + CALL, "  other(2);"), [2, 2]),
        ([*function("f"), *function("g", *F[1:-1])], [4]),
        (function("f", "  other(1);", '  atoi("1");', "  other(2);"), [2]),
    ],
    ids=range(10),
)
def test_moved_findings_are_hidden_and_new_ones_are_not(work, after, expected):
    assert new_lines(work, [*F, *G], after) == expected


@pytest.mark.parametrize("seed", range(4))
def test_the_added_one_of_many_identical_lines_is_found(work, seed):
    choose = random.Random(seed)
    bodies = [
        [line for i in range(20) for line in (f"  other({i});", CALL, f"  other(-{i});")]
        for _ in range(3)
    ]
    before = [line for i, body in enumerate(bodies) for line in function(f"f{i}", *body)]
    after = []
    for i in choose.sample(range(3), 3):
        body = bodies[i]
        body.remove(CALL)
        for place in sorted(choose.sample(range(2, 59, 3), 4), reverse=True):
            body[place:place] = choose.choice([[f"{CALL} "], ["/* } */", ""], [f"{CALL} "] * 2])
        after += function(f"f{i}", *body)
    added = [i for i, line in enumerate(after) if line == f"{CALL} "]
    found = new_lines(work, before, after)
    # One finding in each function has been fixed, which cannot be told from a move.
    assert set(found) <= set(added)
    assert len(found) >= len(added) - 3


def test_a_macro_that_now_repeats_a_finding(work):
    use = function("f", '  RUN(atoi(""));')
    assert new_lines(work, ["#define RUN(x) x", *use], ["#define RUN(x) x, x", *use]) == [2]


def test_a_header_counts_once_however_many_units_include_it(work):
    work.write("h.h", DECLARATIONS + "\n".join(["static inline", *F]))
    for name in ("a.c", "b.c"):
        work.write(name, '#include "h.h"\n')
    lint(work, "a.c", "b.c", "--sarif=known.sarif")
    work.write("h.h", work.read("h.h").replace("(2);", f"(2);\n{CALL}"))
    assert lines(lint(work, "a.c", "b.c", "--baseline=known.sarif")) == [7, 7]


def test_the_compilers_warnings_and_errors_under_a_rule_are_hidden_with_their_fixes(work):
    source = DECLARATIONS + 'int f(int x) { if (x = 1) strict(); return atoi(""); }\n'
    work.write("in.c", source)
    lint(work, "in.c", "--sarif=known.sarif")
    flags = ("-c", "in.c", "-Werror", "--baseline=known.sarif")
    assert work.neverc(*flags).stderr == ""
    assert work.neverc(work.plugin(REGISTER), *flags, "--apply-fixes").stderr == ""
    assert work.read("in.c") == source


def test_an_error_that_stops_the_compile_is_never_hidden(work):
    work.write("in.c", "int x = y;\n")
    lint(work, "in.c", "--sarif=known.sarif")
    assert lines(lint(work, "in.c", "--baseline=known.sarif")) == [1]


def test_line_numbers_in_a_message_may_change(work):
    plugin = work.plugin(
        "ctx.ast_visitor('VarDecl', fn=lambda f, x: f.emit_remark(f'line {x.location.line}', at=x))"
    )
    work.write("in.c", "int x;\n")
    lint(work, "in.c", "--sarif=known.sarif", plugin=plugin)
    work.write("in.c", "\n" * 20 + "int x;\n")
    assert lint(work, "in.c", "--baseline=known.sarif", plugin=plugin) == []


def test_it_holds_in_another_checkout_and_from_another_folder(work):
    work.write("one/src/in.c", DECLARATIONS + "\n".join(F))
    assert lint(work, "src/in.c", "--sarif=known.sarif", cwd=work / "one")
    assert lint(work, "in.c", "--baseline=../known.sarif", cwd=work / "one/src") == []
    shutil.copytree(work / "one", work / "two")
    assert lint(work, "src/in.c", "--baseline=known.sarif", cwd=work / "two") == []
    shutil.copy(work / "two/src/in.c", work / "two/src/copy.c")
    assert lint(work, "src/copy.c", "--baseline=known.sarif", cwd=work / "two")


@pytest.mark.parametrize(
    ("old", "new", "flag", "words"),
    [
        ("", "", "--sarif=./known.sarif", "would replace --baseline="),
        ("", "", "--baseline=absent", "cannot take a baseline from 'absent'"),
        ('"2.1.0"', '"1"', "-w", "not SARIF 2.1.0"),
        ('"surroundings": "', '"surroundings": "x', "-w", "damaged fingerprint"),
        ("", "", "--line-filter=known.sarif", "it is not a list"),
    ],
    ids=range(5),
)
def test_mistakes_are_refused(work, old, new, flag, words):
    work.write("in.c", "#warning old\n")
    work.neverc("-c", "in.c", "--sarif=known.sarif")
    report = work.read("known.sarif").replace(old, new)
    work.write("known.sarif", report)
    assert words in work.neverc_error("-c", "in.c", "--baseline=known.sarif", flag)
    assert work.read("known.sarif") == report


@pytest.mark.parametrize("name", ["ccache-direct", "ccache-depend", "sccache"])
@pytest.mark.parametrize("has_plugin", [False, True])
def test_caches_follow_the_baseline(work, tmp_path_factory, name, has_plugin):
    write_old(work, "main.c", "#warning old\n")
    reports = [work.neverc("-c", "main.c", "--sarif=-", flag).stdout for flag in ("-g0", "-w")]
    flags = ["--baseline=known.sarif", *[work.plugin()] * has_plugin]
    write_old(work, "plugin.py", work.read("plugin.py"))
    with CACHES[name](Workspace(tmp_path_factory.mktemp("cache"))) as cache:
        for index in (0, 1, 0):
            write_old(work, "known.sarif", reports[index])
            assert ("old" in build(work, cache, *flags)["err"]) == index
        assert cache.hits() == has_plugin


def test_a_line_filter(work):
    work.write("in.c", DECLARATIONS + "\n".join(function("f", CALL, "  atoi(", '"");', CALL)))
    work.write("lines.json", json.dumps([{"name": "in.c", "lines": [[5, 5]]}, {"name": "x.c"}]))
    assert lines(lint(work, "in.c", "--line-filter=lines.json")) == [4]
