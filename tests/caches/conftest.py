import os

import pytest

from tests.caches.caches import CACHES
from tests.support import Workspace


@pytest.fixture(autouse=True)
def without_cache_settings(monkeypatch):
    for name in list(os.environ):
        if name.startswith(("CCACHE_", "SCCACHE_")):
            monkeypatch.delenv(name)


@pytest.fixture
def open_cache(tmp_path_factory):
    """Gives the context of an empty cache, by its name."""
    return lambda name: CACHES[name](Workspace(tmp_path_factory.mktemp("cache")))
