import pytest

SOURCES = {
    "main.c": """
        int printf(const char *, ...);
        int twice(int), answer(void);
        extern int base;
        __attribute__((weak)) int choice(void) { return 1; }
        int main(int argc, char **argv) {
          printf("%d %d %d", twice(argc + base), answer(), choice());
        }
    """,
    "lib.c": """
        int base = 2;
        int twice(int x) { return x + x; }
        int answer(void) { return 41; }
        int choice(void) { return 2; }
        int unused(void) { return 7; }
    """,
}


@pytest.fixture
def work(work):
    """The usual workspace, with a program of two files that prints "6 41 2"."""
    for name, text in SOURCES.items():
        work.write(name, text)
    return work


@pytest.fixture(params=["full", "thin"])
def mode(request):
    return request.param


@pytest.fixture
def lto(mode):
    """Runs the test once per mode, with the option that selects it."""
    return f"-flto={mode}"
