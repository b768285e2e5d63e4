"""Facts that separate compiles write, and one command merges."""

import hashlib
import shutil

import pytest

from tests.caches.caches import CACHES
from tests.project.test_reports import FILES, FOUND, found
from tests.project.ways import UNUSED, by_separate_compiles, write_files
from tests.support import NEVERC, Workspace


@pytest.fixture
def merge(work):
    plugin = work.plugin(UNUSED)
    assert found(by_separate_compiles(work, plugin, write_files(work, FILES))) == FOUND
    return plugin, "--facts-from=."


def test_facts_hold_in_another_checkout(work):
    sources = []
    for name in ("one", "two", "three"):
        sources = write_files(Workspace(work / name), FILES)
        (work / name / ".git").mkdir()
    plugin = work.plugin(UNUSED)
    for name, source in zip(("one", "two"), sources, strict=True):
        flags = (f"--write-facts={work / name}.facts", "-fsyntax-only")
        work.neverc(plugin, *flags, source, cwd=work / name)
    shutil.rmtree(work / "one")
    work.write("all", work.read("two.facts") + work.read("one.facts"))
    assert found(
        work.neverc(plugin, "--facts-from=../all", "--apply-fixes", cwd=work / "three")
    ) == (FOUND)
    assert "spare" not in work.read("three/all.h") and "spare" in work.read("two/all.h")


def test_a_recursive_make_needs_no_root(work):
    write_files(work, FILES)
    plugin = work.plugin(UNUSED)
    work.neverc(plugin, "--write-facts", "-c", "main.c")
    work.neverc(plugin, "--write-facts", "-c", "工 具.c", cwd=work / "lib")
    result = work.neverc(plugin, "--facts-from=.")
    assert found(result) == FOUND and "2 files are taken for the whole" in result.stderr


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("all.h", "'all.h' has changed"),
        ("main.c", "'main.c' has changed"),
        ("plugin.py", "by other code of plugin 'test.plugin'"),
    ],
)
def test_stale_facts_are_refused(work, merge, name, said):
    work.write(name, work.read_bytes(name) + b"\n")
    assert said in work.neverc_error(*merge)


def test_missing_parts_are_refused(work, merge):
    assert "without plugin 'test.b'" in work.neverc_error(work.plugin(UNUSED, name="b"), merge[1])
    assert "needs a plugin" in work.neverc_error(merge[1])
    assert "unknown argument" in work.neverc_error(*merge, "--wohle")
    (work / "main.c").rename(work / "moved.c")
    assert "'main.c' is not here" in work.neverc_error(*merge)
    (work / "main.c.o.facts").unlink()
    assert "'moved.c' has no facts" in work.neverc_error(*merge)
    (work / "lib/工 具.c.o.facts").unlink()
    assert "holds no facts" in work.neverc_error(*merge)


def sealed(body):
    digest = hashlib.sha256(body).hexdigest()
    seal = (
        f'{{"format": "neverc-facts", "version": 1, "size": {len(body)}, "sha256": "{digest}"}}\n'
    )
    return seal.encode() + body


def test_damaged_facts_are_refused(work, merge):
    good = work.read_bytes("main.c.o.facts")
    body = good.partition(b"\n")[2]
    assert sealed(body) == good
    for bad in (
        b"",
        good[:-1],
        good[: good.rindex(b"\n", 0, -1) + 1],
        good + b"x",
        good.replace(b"shared", b"sharee"),
        good.replace(b'"version": 1', b'"version": 2'),
        sealed(body.partition(b"\n")[2]),
        sealed(body.replace(b'"file": 0', b'"file": 9')),
        sealed(b"[" * 100000 + b"\n"),
    ):
        work.write("main.c.o.facts", bad)
        said = work.neverc_error(*merge)
        assert "cannot take facts from './main.c.o.facts'" in said and "warning" not in said


def test_no_other_file_is_replaced(work, merge):
    said = work.neverc_error(merge[0], "--write-facts=all.h", "-c", "main.c")
    assert "no file of facts" in said and work.read("all.h") == FILES["all.h"]
    assert "main.o" not in work.files()


@pytest.mark.parametrize("flags", [["-save-temps"], ["-flto"], ["-O2", "--split-compile"]])
def test_a_command_that_links_writes_beside_the_program(work, flags):
    plugin = work.plugin(UNUSED)
    work.neverc(plugin, "--write-facts", *flags, *write_files(work, FILES), "-o", "program")
    assert found(work.neverc(plugin, "--facts-from=program.facts", "--whole-project")) == FOUND


@pytest.mark.parametrize("name", ["ccache-direct", "ccache-depend", "sccache", "compile_cache"])
def test_caches_lose_no_facts(work, name):
    write_files(work, FILES)
    with CACHES[name](work) as cache:
        command = (*cache.launcher, NEVERC, *cache.options, work.plugin(UNUSED), "-MD", "-c")
        work.run(*command, "main.c", env=cache.env)
        for _ in range(2):
            (work / "main.o").unlink()
            work.run(*command, "main.c", "--write-facts", env=cache.env)
            assert "shared" in work.read("main.o.facts")
            (work / "main.o.facts").unlink()


def test_work_is_reused_while_facts_are_written(work):
    write_files(work, FILES)
    flags = ("--write-facts", "--incremental=store", "--incremental-report")
    command = (work.plugin(UNUSED), *flags, "-O1", "-c", "main.c")
    work.neverc(*command)
    first = work.read("main.o.facts")
    (work / "main.o.facts").unlink()
    assert "main.c: reused" in work.neverc(*command).stderr
    assert work.read("main.o.facts") == first


def test_reused_work_loses_no_facts(work):
    register = """
        ctx.ast_visitor("FunctionDecl", fn=lambda frame, node: frame.record("tree", node))
        ctx.function_pass(phases.IR_PASS_PRE_OPT, fn=lambda frame, f: frame.record("ir", f.name))
        ctx.whole_project(fn=lambda ctx: print(*ctx.facts("tree"), *ctx.facts("ir")))
    """
    work.write("a.c", "int f(void) { return 1; }\n")
    command = (work.plugin(register), "--incremental=store", "--whole-project", "-O1", "-c", "a.c")
    assert [work.neverc(*command).stdout for _ in range(2)] == ["tree f ir f\n"] * 2
