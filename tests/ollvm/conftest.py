import pytest

from tests.support.ollvm import PLUGIN, PROTECT


@pytest.fixture(scope="session")
def plugin():
    return PLUGIN


@pytest.fixture(scope="session")
def protect():
    """The options for all six passes."""
    return PROTECT
