import pytest

from tests.support import EXAMPLES


@pytest.fixture(scope="session")
def plugin():
    return f"-fplugin={EXAMPLES / 'ollvm/ollvm_plugin.py'}"


@pytest.fixture(scope="session")
def protect(plugin):
    """The options for all three passes."""
    return (plugin, "--ollvm-sub", "--ollvm-bcf", "--ollvm-fla")
