import pytest


@pytest.fixture
def work(work):
    """The usual workspace, with a small program in it."""
    work.write("a.c", "int main(void) { return 0; }\n")
    return work
