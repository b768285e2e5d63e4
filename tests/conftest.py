"""Fixtures for every test. Each works on the real compiler, inside the test's own folder."""

import pytest

pytest_plugins = ["tests.conformance.usage"]
pytest.register_assert_rewrite("tests.support")

from tests.support import TARGETS, Workspace  # noqa: E402


@pytest.fixture(scope="session", autouse=True)
def _private_stores(tmp_path_factory):
    """Keeps the records behind --sarif=, and the runner's results, out of the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NEVERC_UNITS_DIR", str(tmp_path_factory.mktemp("units")))
        patch.setenv("NEVERC_RUNS_DIR", str(tmp_path_factory.mktemp("runs")))
        yield


@pytest.fixture
def work(tmp_path):
    """An empty folder in which to write files and run the compiler."""
    return Workspace(tmp_path)


@pytest.fixture(scope="module")
def module_work(tmp_path_factory):
    """A folder shared by one file's tests, for what is costly to build."""
    return Workspace(tmp_path_factory.mktemp("module"))


@pytest.fixture(params=TARGETS)
def target(request):
    """Runs the test once per target, with the option that selects it."""
    return f"--target={request.param}"


@pytest.fixture
def cross(request, tmp_path):
    """A folder whose compilers build for the target that `on_targets` chose."""
    return request.param.workspace(tmp_path)
