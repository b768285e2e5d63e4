import pytest

from tests.support import foreign


@pytest.fixture(scope="session")
def run_windows(tmp_path_factory):
    with foreign.wine(tmp_path_factory.mktemp("wine")) as run:
        yield run


@pytest.fixture(params=["wasi", pytest.param("mingw", marks=pytest.mark.campaign)])
def system(request):
    """The flags for a system whose programs can run here, and a function that runs one."""
    if request.param == "wasi":
        return foreign.WASI, foreign.run_wasi
    return foreign.MINGW, request.getfixturevalue("run_windows")


@pytest.fixture
def sources(work):
    """Two files that need no library."""
    work.write(
        "start.c",
        """
        int twice(int);
        int counter = 7;
        const char *greeting = "hello";
        int start(int n) { return twice(n + counter) + greeting[n]; }
        """,
    )
    work.write("twice.c", "static int zero[64]; int twice(int n) { return 2 * n + zero[n]++; }\n")
    return "start.c", "twice.c"
