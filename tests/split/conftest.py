import pytest

from tests.split.support import FEATURES


@pytest.fixture(scope="module")
def expected(module_work):
    """What Clang's build of features.c prints."""
    module_work.clang("-O2", FEATURES)
    return module_work.execute()
