"""Programs go through every kind of job and then run."""

HELLO = '#include <stdio.h>\nint main(void) { puts("hello"); }\n'


def test_compiles_and_links(work, target):
    assert work.compile_and_run(HELLO, target) == "hello\n"
    assert work.files() == {"main.c", "a.out"}
