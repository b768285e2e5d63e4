"""LLVM's files are compiled again only from the source that the installed libraries came from."""

import shutil

import pytest

from tools import debian
from tools.project import ToolError
from tools.tune import llvm_source

INSTALLED = llvm_source.INSTALLED / "include/llvm/Config"


def test_a_source_of_another_release_is_refused(tmp_path):
    configured = shutil.copytree(INSTALLED, tmp_path / "Config")
    llvm_source.check_same_release(configured, INSTALLED)
    header = configured / "llvm-config.h"
    header.write_text(header.read_text().replace("VERSION_MAJOR 22", "VERSION_MAJOR 21"))
    with pytest.raises(ToolError, match="LLVM_VERSION_MAJOR is 21 in the source, and 22 in"):
        llvm_source.check_same_release(configured, INSTALLED)


def test_libraries_of_different_sources_are_refused():
    assert llvm_source.origin().startswith("llvm-toolchain-22=")
    with pytest.raises(ToolError, match="different versions"):
        debian.origin_of("llvm-22-dev", "dpkg")
