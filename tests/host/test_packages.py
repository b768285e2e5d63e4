"""Plugins as packages and installed modules, and relative imports."""

import pytest

from tests.caches.caches import CACHES, build, differences, plain, write_old
from tests.support import Workspace

PLUGIN = """\
from neverc_plugin import Plugin
{imports}

@Plugin(id="test.{id}", name="Test", version="1.0.0")
class Check:
    def register(self, ctx):
        ctx.ast_visitor("VarDecl", fn=self.check)

    def check(self, frame, node):
        {late}
        frame.emit_remark(words.WORD + late.WORD)
"""
SITE = "env/lib/python3.12/site-packages"


def write_package(work, folder, word="early", imports="from . import words", id="package"):
    late = "from .more import late"
    write_old(work, f"{folder}/__init__.py", "from .check import Check\n")
    write_old(work, f"{folder}/check.py", PLUGIN.format(imports=imports, id=id, late=late))
    write_old(work, f"{folder}/words.py", f"WORD = '{word}'\n")
    write_old(work, f"{folder}/more/__init__.py", "")
    write_old(work, f"{folder}/more/late.py", "WORD = '+late'\n")
    write_old(work, "main.c", "int x;\n")


def remarks(work, *flags, **options):
    printed = work.neverc(*flags, "-c", "main.c", **options).stderr
    return [line.split()[2] for line in printed.splitlines()]


@pytest.mark.parametrize(
    ("folder", "flags"),
    [
        ("lint", ["-fplugin=lint"]),
        ("a b/规则-1.0", ["-fplugin=a b/规则-1.0/"]),
        ("lib/json", ["-fplugin=lib/json"]),
        ("lib/lint", ["-fplugin=lib/lint/check.py"]),
        ("path/lint", ["-fplugin=lint", "-fplugin=path/lint", "-fplugin=lint"]),
        ("path/acme/lint", ["-fplugin=acme.lint"]),
        (f"{SITE}/lint", ["-fplugin=lint.check", "--plugin-python-env=env"]),
    ],
)
def test_each_way_to_name_a_package_loads_and_lists_its_files(work, folder, flags):
    write_package(work, folder)
    assert remarks(work, *flags, "-MD", env={"PYTHONPATH": work / "path"}) == ["early+late"]
    listed = work.neverc(*flags, "-M", "main.c", env={"PYTHONPATH": work / "path"}).stdout
    for name in ("/__init__.py", "/check.py", "/words.py", "/more/late.py"):
        assert name in work.read("main.d")
        assert name in listed


def test_a_script_in_a_plain_folder_has_relative_imports(work):
    write_package(work, "tools")
    (work / "tools/__init__.py").unlink()
    assert remarks(work, "-fplugin=tools/check.py") == ["early+late"]
    assert "late.py" in work.neverc("-fplugin=tools/check.py", "-M", "main.c").stdout


def test_a_script_without_them_leaves_its_package_alone(work):
    write_package(work, "tools")
    work.write("tools/__init__.py", "raise RuntimeError")
    script = PLUGIN.format(imports="import words", id="script", late="from more import late")
    work.write("tools/check.py", script)
    assert remarks(work, "-fplugin=tools/check.py") == ["early+late"]


def test_two_packages_of_one_name_keep_their_own_modules(work):
    for name in ("one", "two"):
        write_package(work, f"{name}/lint", name, "from lint import words", name)
    assert remarks(work, "-fplugin=one/lint", "-fplugin=two/lint") == ["one+late", "two+late"]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("absent", "no file has this name, and no module on PYTHONPATH"),
        ("json", "no module on PYTHONPATH"),
        ("lint.absent", "there is no module 'lint.absent'"),
        ("lint.words", "declares no plugin"),
        ("lint.needy", "No module named 'absent'"),
        ("path/", "a folder without an __init__.py"),
        ("absent.so", "No such file"),
    ],
)
def test_what_cannot_be_loaded_is_explained(work, name, words):
    write_package(work, "path/lint")
    work.write("path/lint/needy.py", "import absent\n")
    assert words in work.neverc_error(f"-fplugin={name}", "main.c", env={"PYTHONPATH": "path"})


@pytest.mark.parametrize("name", ["ccache-direct", "sccache"])
@pytest.mark.parametrize("plugin", ["lint", f"{SITE}/lint"])
def test_caches_see_every_file_of_a_package(work, tmp_path_factory, name, plugin):
    write_package(work, f"{SITE}/lint")
    # ccache hashes the time of a folder that -fplugin names, which making this one would change.
    (work / f"{SITE}/lint/__pycache__").mkdir()
    flags = (f"-fplugin={plugin}", "--plugin-python-env=env")
    with CACHES[name](Workspace(tmp_path_factory.mktemp("cache"))) as cache:
        for word in ("a", "a", "bb"):
            write_old(work, f"{SITE}/lint/more/late.py", f"WORD = '{word}'\n")
            cached = build(work, cache, *flags)
            assert f"early{word} " in cached["err"]
            assert differences(cache, cached, build(work, plain(cache), *flags)) == {}
        assert cache.hits() == 1
