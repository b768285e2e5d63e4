import pytest

from tests.support import AARCH64


@pytest.fixture
def pick(target):
    """Chooses between a value for x86-64 and one for AArch64."""
    return lambda x86, arm: arm if AARCH64 in target else x86
