"""The scripts behind `make`, `make lint` and `make bench`."""

import json
import os
import shutil
import sys

import pytest

from bench import report, survey
from bench.harness import MIN_ROUNDS, Bench, Row, at_most, faster, measure
from tests.build.helpers import tool
from tests.support import BUILD, ROOT
from tools import project


def fake_programs(work, **scripts):
    """An environment in which each named program is a shell script."""
    for name, script in scripts.items():
        work.write(f"bin/{name.replace('_', '-')}", f"#!/bin/sh\n{script}\n").chmod(0o755)
    return {"PATH": f"{work / 'bin'}:{os.environ['PATH']}"}


@pytest.mark.parametrize(("user", "through"), [(0, ""), (1000, "sudo sudo ")])
def test_only_missing_packages_are_installed(work, user, through):
    script = shutil.copy(ROOT / "tools/install-packages", work.path)
    work.write("packages/present.txt", "# A comment.\nlibc6\ndpkg\n")
    work.write("packages/absent.txt", "libc6\nlibc6-absent\n")
    env = fake_programs(
        work,
        id=f"echo {user}",
        sudo='printf "sudo " >>"$LOG.sudo"; exec "$@"',
        apt_get='echo "$@" >>"$LOG"',
    ) | {"LOG": work.write("log", "")}
    work.write("log.sudo", "")

    assert work.run(script, "present", env=env).stdout == work.read("log") == ""
    work.run(script, "present", "absent", env=env)
    assert work.read("log").endswith("--no-install-recommends libc6-absent\n")
    assert work.read("log.sudo") == through


def test_cache_keeps_only_finished_folders(work, monkeypatch):
    monkeypatch.setattr(project, "cache_dir", lambda: work.path)

    def interrupted(folder):
        work.write(folder / "half", "")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        project.cached("entry", interrupted)
    folder = project.cached("entry", lambda folder: work.write(folder / "whole", ""))
    assert project.cached("entry", interrupted) == folder
    assert [path.name for path in folder.iterdir()] == ["whole"]


def test_clang_tidy_runs_again_only_when_a_file_or_its_header_changes(work):
    shutil.copytree(ROOT / "tools", work / "tools")
    shutil.copy(ROOT / ".clang-tidy", work.path)
    work.write("build/compile_commands.json", "[]")
    work.write("neverc/a.c", '#include "a.h"\nint f(int x) { return x / DIVISOR; }\n')
    real = shutil.which("clang-tidy-22")
    env = fake_programs(
        work, clang_tidy_22=f'[ "$1" = --version ] || echo >>runs; exec {real} "$@"'
    )
    script = """
from pathlib import Path
from tools.lint.clang_tidy import check
print(check([Path("neverc/a.c")], Path("build")))"""

    def lint(divisor):
        work.write("neverc/a.h", f"#define DIVISOR {divisor}\n")
        output = work.run(sys.executable, "-c", script, env=env | {"NEVERC_CACHE_DIR": "c"}).stdout
        return output.split()[-1], len(work.read("runs"))

    outcomes = [lint(divisor) for divisor in (2, 2, 0, 0)]
    assert outcomes == [("True", 1), ("True", 1), ("False", 2), ("False", 3)]


@pytest.mark.parametrize(
    ("target", "tuned", "cells"),
    [
        (faster(3, tuned=5), False, ["4.00x", ">= 3x", "met"]),
        (faster(3, tuned=5), True, ["4.00x", ">= 5x", "MISSED time"]),
        (faster(None, tuned=5), False, ["4.00x", "", ""]),
        (at_most(0.2), False, ["0.250 cost", "<= 0.2", "MISSED time"]),
    ],
)
def test_bench_interleaves_and_judges_medians(work, target, tuned, cells):
    bench = Bench(BUILD, work.path)
    # The third run of each side is an outlier.
    script = "printf $0 >>order; [ $(tr -cd $0 <order | wc -c) = 3 ] && echo 1000 || echo $1"
    ours, theirs = (bench.self_timed("sh", "-c", script, *side) for side in ("a2", "b8"))
    result = measure(Row("Job", ours, "other", theirs, target), tuned=tuned, clock=float, budget=0)
    assert work.read("order") == "ab" + ("abba" * MIN_ROUNDS)[: 2 * MIN_ROUNDS]
    _, _, times, ratio, bound, _, verdict = map(str.strip, report.row(result).split("|")[1:-1])
    assert [times, ratio, bound, verdict] == ["2.00 / 8.00 s", *cells]


def test_bench_judges_peak_memory(work):
    bench = Bench(BUILD, work.path)
    large = bench.command("dd", "if=/dev/zero", "of=/dev/null", "bs=30M", "count=1")
    small = bench.command("true")

    def misses(allowed):
        row = Row("Job", large, "other", small, faster(None), extra_megabytes=allowed)
        return measure(row, tuned=False, clock=float, budget=0).misses

    assert (misses(20), misses(40)) == (["memory"], [])


def test_the_survey_reaches_each_table_with_something_to_read(work):
    surveyed = {label.partition(".")[0] for label in survey.measure(Bench(BUILD, work.path), 1)}
    tables = {line.split()[0] for line in work.neverc("--list-interfaces").stdout.splitlines()}
    others = {"IR_BUILDER", "MC_PROVIDER", "OBJECT_FORMAT", "LINK_REGISTRAR", "LTO_REGISTRAR"}
    assert surveyed == tables - others


def test_bench_runs_the_chosen_rows(work):
    options = ("--build-dir", BUILD, "--seconds=0", "--match=link", "--json=out.json")
    table = tool(work, "bench", "startup", *options, status=None).stdout
    results = json.loads(work.read("out.json"))
    assert [result["against"] for result in results] == ["clang-22", "gcc"]
    assert table.count("2-line file, compile and link") == 2
    assert "no group nothing: choose from" in tool(work, "bench", "nothing", status=2).stderr
