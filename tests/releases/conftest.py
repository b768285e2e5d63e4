import pytest

from tests.releases.released import RELEASES, check_out


@pytest.fixture(scope="session", params=RELEASES)
def release(request):
    return request.param


@pytest.fixture(scope="session")
def released_tree(release, tmp_path_factory):
    return check_out(release, tmp_path_factory.mktemp(release))
