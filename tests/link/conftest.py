import shutil

import pytest

from tests.link.linking import compile_program
from tests.support.workspace import Workspace


@pytest.fixture(scope="session")
def compiled(tmp_path_factory):
    built = Workspace(tmp_path_factory.mktemp("program"))
    compile_program(built)
    return built


@pytest.fixture
def program(work, compiled):
    """A `work` that holds the program's objects for the host."""
    shutil.copytree(compiled.path, work.path, dirs_exist_ok=True)
    return work
