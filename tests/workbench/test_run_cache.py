"""The runner checks again only the files whose inputs have changed."""

import json
import os
import random
import signal
import subprocess
import time

import pytest

from tests.support import BUILD, ROOT
from tests.workbench.runner_project import API, RULES, Project, small_project
from tools.git_project import configured_git


@pytest.fixture
def project(work):
    return small_project(work)


def append(work, name, text):
    work.write(name, work.read(name) + text)


def entries(project):
    return [each for each in (project.work / "runs").rglob("*") if each.is_file()]


def test_findings_fixes_and_output_are_replayed(project, work):
    first = project.run()
    work.write("a.c", work.read("a.c"))
    assert project.run(env={"GITHUB_SHA": "1", "GITHUB_PATH": "/step/2"}) == first
    assert (project.unchanged, project.starts) == (3, 0)
    assert "a.c in_header" in first[0]
    # The records that the fixes are tried with come back too.
    report = project.run("--apply-fixes", env={"NEVERC_UNITS_DIR": work / "other"})[1]
    assert (project.unchanged, "only with this command's" in report) == (3, False)
    assert "return new();" in work.read("a.c")
    assert "return new();" in work.read("include/api.h")


def test_a_replayed_fix_is_still_tried(project, work):
    append(work, "b.c", "int d(int new) { return old(); }\n")
    project.run()
    project.run("--apply-fixes", status=1)
    assert (project.unchanged, "new()" in work.read("a.c")) == (3, False)


@pytest.mark.parametrize(
    ("name", "text", "unchanged"),
    [
        ("a.c", "int other;\n", 2),
        ("include/extra.h", "long extra;\n", 2),
        ("first/extra.h", "short shadow;\n", 2),
        ("extra.h", "short beside;\n", 2),
        ("include/optional.h", "", 2),
        ("first/api.h", "int old(void), shadow;\n", 0),
        ("b.rsp", "-DFROM_FILE=two", 2),
        ("c.cfg", "-DFROM_FILE=two", 2),
        (".neverc-rules", "[rules]\ntest.plugin = off\n", 0),
        ("include/.neverc-rules", "[rules]\ntest.plugin:needless = remark\n", 0),
        ("helper.py", "WORD = 'two'\n", 0),
        ("words.txt", "two", 0),
        ("unrelated.h", "", 3),
    ],
)
def test_a_change_reaches_the_files_that_depend_on_it(project, work, name, text, unchanged):
    work.plugin(f"{RULES}\n    import helper\n    print(helper.WORD, open('words.txt').read())")
    files = {"helper.py": "WORD = 'one'", "words.txt": "one", "first/other.h": ""}
    for each in (files | dict.fromkeys(["b.rsp", "c.cfg"], "-DFROM_FILE=one")).items():
        work.write(*each)
    append(work, "a.c", "#if __has_include(<optional.h>)\nint optional;\n#endif\n")
    for source, flag in (("b.c", "@b.rsp"), ("c.c", "--config=./c.cfg")):
        project.add(source, work.read(source) + "int FROM_FILE;\n", flag)
    before = project.run()
    work.write(name, text)
    after = project.compare()
    assert project.unchanged == unchanged
    assert (after == before[0] + before[1]) == (unchanged == 3)


def test_options_variables_and_links_count(project, work):
    project.run()
    assert "use newer" in project.compare("--", "--instead=newer")
    work.write("elsewhere/stddef.h", "int from_cpath;")
    assert "from_cpath" in project.compare(env={"CPATH": work / "elsewhere"})
    for name in ("one.h", "two.h"):
        work.write(name, API)
        (work / "include/api.h").unlink()
        (work / "include/api.h").symlink_to(work / name)
        assert f"\n{name}:7:" in project.compare()


def test_an_edit_that_keeps_size_and_time_is_noticed(project, work):
    project.run()
    before = (work / "a.c").stat()
    work.write("a.c", work.read("a.c").replace("old", "new"))
    os.utime(work / "a.c", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "\na.c:2:" not in project.compare()


@pytest.mark.parametrize("change", ["echo 'int late;' >> include/extra.h", "rm include/extra.h"])
def test_a_file_that_changes_during_the_run_is_not_trusted(project, work, change):
    script = work.read("neverc")
    work.write("neverc", script.replace("exec ", "") + f'case "$*" in *c.c*) {change};; esac\n')
    project.run("--no-shared-includes")
    work.write("neverc", script)
    project.compare(status=int(change.startswith("rm")))
    assert project.unchanged == 2


@pytest.mark.parametrize(
    ("statement", "reason"),
    [
        ("open('log', 'a').write('x')", "writes files"),
        ("frame.write_output(f'{frame.task_name}.txt', 'x')", "writes files"),
        ("import os; os.environ.get('X')", "the environment"),
        ("import time", "the clock"),
    ],
)
def test_a_plugin_that_cannot_be_replayed_runs_each_time(project, work, statement, reason):
    work.plugin(f'@ctx.ast_visitor("TranslationUnitDecl")\ndef each(frame, _):\n    {statement}')
    for _ in range(2):
        project.run()
        assert (project.unchanged, project.starts) == (0, 3)
        assert reason in project.notes[0]


def test_failures_and_the_time_are_not_kept(project, work):
    append(work, "a.c", "char now[] = __TIME__;\n")
    append(work, "b.c", "oops")
    project.run(status=1)
    project.compare(status=1)
    assert project.unchanged == 1


def test_new_changed_lines_leave_other_files_alone(project, work):
    work.write(".gitignore", "runs\nstarts\nall.sarif\n")
    git = ("git", "-c", "user.name=t", "-c", "user.email=t@example.com")
    for command in ("init -q", "add .", "commit -qm first"):
        work.run(*git, *command.split())
    append(work, "a.c", "int more(void) { return old(); }\n")
    assert "findings: 1" in project.compare("--since=HEAD")
    work.run(*git, "commit", "-qam", "second")
    assert "findings: 0" in project.compare("--since=HEAD")
    assert project.unchanged == 2


def test_a_summary_reaches_only_the_callers(work):
    project = Project(work)
    work.write("plugin.py", (ROOT / "pluginsdk/python/examples/taint.py").read_text())
    start = "#include <stdlib.h>\nchar *name(void), *word(void);\n"
    project.add("a.c", start + "void a(void) { system(name()); }\n")
    project.add("b.c", start + "char *name(void) { return word(); }\n")
    project.add("c.c", start + 'char *word(void) { return "ls"; }\n')
    project.add("d.c", start + "int d;\n")
    assert "findings: 0" in project.compare()
    work.write("c.c", start + 'char *word(void) { return getenv("X"); }\n')
    assert "a.c:3:" in project.compare()
    assert project.unchanged == 1
    work.write("starts", "")
    project.run()
    assert (project.unchanged, ".c" in work.read("starts").replace(str(work.path), "")) == (
        4,
        False,
    )


def test_facts_are_shared_and_replayed(project, work):
    work.write("plugin.py", (ROOT / "pluginsdk/python/examples/unused_functions.py").read_text())
    project.add("main.c", '#include "api.h"\nint a(void);\nint main(void) { return a(); }\n')
    assert "'b'" in project.compare()
    assert project.starts == 1
    append(work, "main.c", "int b(void), (*used)(void) = b;\n")
    assert "'b'" not in project.compare()
    assert project.unchanged == 3


def test_damage_is_a_miss(project):
    expected = project.run()
    one, two, three = entries(project)
    data = bytearray(one.read_bytes())
    data[len(data) // 2] ^= 1
    two.write_bytes(three.read_bytes())
    three.write_bytes(three.read_bytes()[:-1])
    one.write_bytes(data)
    assert (project.run(), project.unchanged) == (expected, 0)
    assert (project.run(), project.unchanged) == (expected, 3)


def test_a_cache_that_cannot_be_written_is_named(project, work):
    project.compare(env={"NEVERC_RUNS_DIR": work / "a.c/runs"})
    assert "cannot be kept" in project.notes[0]


def test_a_compiler_that_gives_no_receipt_is_refused(project, work):
    work.write("neverc", work.read("neverc").replace("exec ", "exec env -u NEVERC_RECEIPT "))
    assert "another version" in work.run(*project.command(), env=project.env, status=1).stderr


def test_the_oldest_entries_make_room(project, work):
    for shard in "0123456789abcdef":
        work.write(f"runs/{shard}/{shard * 64}", "x" * 2**16)
        work.write(f"runs/{shard}/notes.txt", "the user's")
    project.run("--cache-size=1")
    assert sum(each.stat().st_size for each in entries(project) if each.suffix != ".txt") <= 2**20
    project.run("--cache-size=1")
    assert project.unchanged == 3
    assert len(list((work / "runs").glob("*/notes.txt"))) == 16


def test_runs_may_overlap_and_be_killed(project):
    expected = project.run("--no-cache")
    env = os.environ | {name: str(value) for name, value in project.env.items()}
    options = {"cwd": project.work.path, "env": env | {"TMPDIR": str(project.work.path)}}
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    runs = [subprocess.Popen(project.command(), **options, **quiet) for _ in range(3)]
    while not entries(project) and runs[0].poll() is None:
        time.sleep(0.001)
    runs[0].send_signal(signal.SIGKILL)
    assert [each.wait() for each in runs][1:] == [0, 0]
    assert (project.run(), project.unchanged) == (expected, 3)


def test_old_unit_records_are_pruned(work):
    work.write("a.c", "int a;")
    env = {"NEVERC_UNITS_DIR": "", "XDG_CACHE_HOME": work.path}
    store = work / "neverc/units"

    def record(*flags):
        log = work.neverc("-fsyntax-only", "a.c", "--sarif=-", *flags, env=env).stdout
        return json.loads(log)["runs"][0]["properties"]["units"][0]["record"]

    used, unused = record(), record("-DOTHER")
    key = (store / "key").readlink()
    for each in store.iterdir():
        os.utime(each, (0, 0), follow_symlinks=False)
    assert record() == used
    assert ((store / used).exists(), (store / unused).exists()) == (True, False)
    assert (store / "key").readlink() == key


def edit_at_random(project, chance, step):
    work, name = project.work, f"v{step}"
    source = chance.choice(list(project.flags))
    header = chance.choice(["api.h", "extra.h", "more.h"])
    code = chance.choice(
        [
            f"extern int {name}[WIDTH];",
            f"static inline int {name}(void) {{ return old(); }}",
            f"static inline int {name}(void) {{ return old(); }} // NOLINT",
            f"static inline void {name}(void *p) {{ if (p) drop(p); }}",
            f"#if __has_include(<maybe.h>) || defined EARLY\nextern int {name};\n#endif",
            '#pragma clang diagnostic ignored "-Wtest.plugin:needless"',
        ]
    )
    guarded = (
        f"int old(void);\nvoid drop(void *);\n#ifndef G{step}\n#define G{step}\n{code}\n#endif\n"
    )
    shadow = work / chance.choice([f"first/{header}", f"sub/{header}", "include/maybe.h"])
    first = chance.choice([f'#include "{header}"', "#define EARLY", "/* a\n comment */"])
    match chance.randrange(7):
        case 0:
            append(work, source, guarded)
        case 1 | 2:
            append(work, f"include/{header}", guarded)
        case 3:
            shadow.unlink() if shadow.exists() else work.write(shadow, guarded)
        case 4:
            work.write(source, f"{first}\n{work.read(source)}")
        case 5:
            project.set_flags(source, *chance.choice([[], ["-DEARLY"], ["-include", "more.h"]]))
        case 6:
            level = chance.choice(["off", "remark", "warning"])
            folder = chance.choice([".", "sub", "include"])
            work.write(f"{folder}/.neverc-rules", f"[rules]\ntest.plugin = {level}\n")


@pytest.mark.parametrize(
    ("seed", "steps"), [(1, 8), *(pytest.param(n, 60, marks=pytest.mark.campaign) for n in (2, 3))]
)
def test_random_edits_give_what_a_fresh_run_does(project, work, seed, steps):
    work.write("include/more.h", "extern int more;\n")
    for name in ("d.c", "e.c", "sub/f.c", "sub/g.c"):
        project.add(name, '#include "api.h"\n#include "more.h"\nint last;\n')
    chance, replayed = random.Random(seed), 0
    for step in range(steps):
        edit_at_random(project, chance, step)
        project.compare()
        replayed += project.unchanged
    assert replayed > steps


@pytest.mark.campaign
def test_git_gives_what_a_fresh_run_does(work):
    project, git = Project(work), configured_git(work.path)
    work.write("plugin.py", (BUILD / "pluginsdk/python/examples/git_rules.py").read_text())
    needless = "static inline void needless(char *p) { if (p) free(p); }\n"
    append(work, git / "strbuf.h", f"#ifndef NEEDLESS\n#define NEEDLESS\n{needless}#endif\n")
    assert "strbuf.h:" in project.compare(git)
    assert project.starts < 40
    append(work, git / "abspath.c", needless.replace("needless", "other"))
    assert "abspath.c:" in project.compare(git)
    assert project.starts == 1
