"""Installing the authoring package with pip, offline, into an ordinary Python."""

import shutil
import sys

import pytest

from tests.support import ROOT

SDK = ROOT / "pluginsdk/python"
PIP = (sys.executable, "-m", "pip", "--disable-pip-version-check", "--no-cache-dir")
REPORT = """
import importlib.metadata, site
site.addsitedir("site")
from neverc_plugin import Plugin, abi, phases
from neverc_plugin.domains import driver
print(importlib.metadata.version("neverc-plugin"), driver.RAW_ARGUMENTS.name)
"""


def folder(work):
    return [SDK]


def editable(work):
    return ["--editable", SDK]


def wheel(work):
    work.run(*PIP, "wheel", "--no-index", SDK)
    return list(work.path.glob("*.whl"))


def source_archive(work):
    script = f"import wheel_builder; wheel_builder.build_sdist({str(work.path)!r})"
    work.run(sys.executable, "-c", script, cwd=SDK, env={"PYTHONPATH": "build-backend"})
    return list(work.path.glob("*.tar.gz"))


def git_url(work):
    shutil.copytree(SDK, work / "repository/pluginsdk/python")
    git = ("git", "-C", "repository", "-c", "user.name=test", "-c", "user.email=test@example.com")
    for command in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "--message=SDK"]):
        work.run(*git, *command)
    return [f"git+{(work / 'repository').as_uri()}#subdirectory=pluginsdk/python"]


@pytest.mark.parametrize("origin", [folder, editable, wheel, source_archive, git_url])
def test_pip_installs_the_version_of_the_compiler(work, origin):
    work.run(*PIP, "install", "--no-index", "--no-compile", "--target", "site", *origin(work))
    version, phase = work.run(sys.executable, "-I", "-B", "-c", REPORT).stdout.split()
    assert f"\nneverc {version}\n" in work.neverc("--version").stdout
    assert phase == "neverc.driver.raw_arguments"
