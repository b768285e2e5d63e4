"""The examples of each release, judged by that release's own tests, on today's compiler and SDK."""

import os
import sys

import pytest

from tests.releases.released import EXAMPLES, SUPERSEDED_TESTS
from tests.support import BUILD, ROOT
from tools.project import run

# All of tests/examples and tests/ollvm, but for the slow ones, which add programs and no example.
QUICK = "not random_programs and not real_code and (not test_meaning or hazards)"
# Generated at build time, by the release's own generator.
WRITE_PHASES_HEADER = """
from pathlib import Path
from tools.generate import schema
header = schema.public_header(schema.read_schema(Path("neverc/schema")))
Path("pluginsdk/include/neverc/phases.h").write_text(header)
"""


@pytest.fixture(scope="module")
def build(released_tree):
    """A build folder with today's compiler, but the release's headers for its C plugins."""
    run(sys.executable, "-c", WRITE_PHASES_HEADER, cwd=released_tree)
    folder = released_tree / "build"
    folder.mkdir()
    (folder / "include").symlink_to(released_tree / "pluginsdk/include")
    for name in ("bin", "lib", "python"):
        (folder / name).symlink_to(BUILD / name)
    return folder


@pytest.mark.parametrize("tests", ["tests/examples", "tests/ollvm"])
def test_the_examples_have_their_effects(released_tree, build, tests):
    path = f"pythonpath=. '{ROOT / 'pluginsdk/python'}'"
    command = [sys.executable, "-m", "pytest", "-q", "-o", path, "-k", QUICK, tests]
    command += [f"--deselect={each}" for each in SUPERSEDED_TESTS]
    run(*command, cwd=released_tree, env={**os.environ, "NEVERC_BUILD_DIR": str(build)})


def test_no_example_is_left_out(released_tree):
    files = [*released_tree.glob("tests/examples/*.py"), *released_tree.glob("tests/ollvm/*.py")]
    tests = "".join(each.read_text() for each in files if "random" not in each.name)
    python = [each.stem for each in (released_tree / EXAMPLES).rglob("*.py")]
    native = [each.name for each in released_tree.glob("pluginsdk/examples/*.c")]
    assert python and native
    assert [name for name in python + native if name not in tests] == []
