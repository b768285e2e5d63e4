"""link.wrap wraps once, however many of a program's links ask for it."""

import pytest

from tests.link.linking import link_plugin

SOURCES = {
    "wrapper.c": """
        int __real_value(void), __real_atoi(const char *);
        int __wrap_value(void) { return __real_value() + 10; }
        int __wrap_atoi(const char *text) { return __real_atoi(text) + 100; }
    """,
    "value.c": "int value(void) { return 1; }",
    "inner.c": """
        int value(void), atoi(const char *);
        int inner(void) { return value() + atoi("2"); }
    """,
    "main.c": """
        #include <stdio.h>
        int inner(void), value(void), atoi(const char *);
        int main(void) { printf("%d %d\\n", inner(), value() + atoi("3")); }
    """,
}


@pytest.fixture
def plugin(work):
    for name, text in SOURCES.items():
        work.write(name, text)
    work.neverc("-c", "-g", *SOURCES)
    return link_plugin(work, "resolve_symbols", "link.wrap('value'); link.wrap('atoi')")


@pytest.mark.parametrize(
    "steps",
    [
        ["wrapper.o value.o inner.o", "main.o"],
        ["wrapper.o", "value.o inner.o main.o"],
        ["value.o inner.o", "wrapper.o main.o"],
        ["wrapper.o", "value.o", "inner.o", "main.o"],
    ],
)
@pytest.mark.parametrize("archived", [False, True])
def test_every_link_wraps(work, plugin, steps, archived):
    earlier = []
    for number, inputs in enumerate(steps[:-1]):
        work.neverc(plugin, "-r", *inputs.split(), *earlier, "-o", f"part{number}.o")
        earlier = [f"part{number}.o"]
    if archived:
        work.run("llvm-ar-22", "rc", "part.a", *earlier)
        earlier = ["part.a"]
    work.neverc(plugin, *steps[-1].split(), *earlier)
    assert work.execute() == "113 114\n"


def test_only_the_partial_link_wraps(work, plugin):
    work.neverc(plugin, "-r", "wrapper.o", "value.o", "inner.o", "-o", "part.o")
    work.neverc("main.o", "part.o")
    assert work.execute() == "113 4\n"
