"""neverc --new-plugin."""

import os
import shutil

import pytest

from tests.support import BUILD, NEVERC

# What a reader has: the system's programs, and no SDK on any path.
BARE = ("env", "-i", "PATH=/usr/bin:/bin")


def follow_the_advice(work, printed, **options):
    return work.run(*BARE, "bash", "-e", input=printed.split("\n", 1)[1], **options).stdout


@pytest.mark.parametrize(
    ("options", "source", "passed"),
    [([], "plugin.py", "2 passed"), (["--language=c"], "plugin.c", "100% tests passed")],
)
def test_the_project_passes_its_test_until_the_plugin_breaks(work, options, source, passed):
    folder = "it's 我的/no-atoi"
    (work / folder).parent.mkdir()
    printed = work.run(*BARE, NEVERC, *options, "--new-plugin", folder).stdout
    text = work.read(f"{folder}/{source}")
    assert '"com.example.no-atoi"' in text
    assert [name for name in work.files() if "my-plugin" in work.read(name)] == []
    assert passed in follow_the_advice(work, printed)
    work.write(f"{folder}/{source}", text.replace("use ", "try "))
    assert "failed" in follow_the_advice(work, printed, status=None)


def test_nothing_is_overwritten(work):
    work.write("mine/plugin.py", "precious")
    assert "'mine': File exists" in work.neverc_error("--new-plugin=mine")
    assert work.files() == {"mine/plugin.py"}
    assert work.read("mine/plugin.py") == "precious"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "usage: neverc --new-plugin NAME"),
        (["one", "two"], "usage:"),
        (["one", "-O2"], "usage:"),
        (["one", "--language", "rust"], "no template for 'rust'"),
        (["Lint"], "'Lint' cannot name a plugin"),
        (["lint\n"], "cannot name a plugin"),
        (["%s"], "'%s' cannot name a plugin"),
        (["x" * 65], "up to 64"),
        (["absent/lint"], "No such file or directory"),
    ],
)
def test_mistakes_are_explained(work, arguments, message):
    assert message in work.neverc_error("--new-plugin", *arguments)
    assert list(work.path.iterdir()) == []


def test_the_value_of_an_option_is_not_taken_for_it(work):
    work.neverc("-c", "-xc", os.devnull, "-o", "--new-plugin")
    assert work.files() == {"--new-plugin"}


def test_an_installation_has_the_templates(work):
    work.run("cmake", "--install", BUILD, "--prefix", "P", "--component", "neverc-pluginsdk")
    (work / "P/bin").mkdir()
    compiler = shutil.copy(NEVERC, work / "P/bin")
    work.run(compiler, "--new-plugin", "lint")
    assert (work / "lint/pyproject.toml").is_file()
    shutil.rmtree(work / "P/pluginsdk/templates")
    assert "templates" in work.run(compiler, "--new-plugin", "other", status=1).stderr
    assert not (work / "other").exists()
