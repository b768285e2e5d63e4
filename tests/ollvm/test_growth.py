"""A protected function's build time follows its size."""

import resource


def seconds(work, protect, lines):
    tests = "".join(
        f"if (x[{i % 64}] > y[{i // 64}]) goto more; if (x[{i % 64}] < y[{i // 64}]) goto less;"
        for i in range(lines)
    )
    work.write(
        "a.c", f"int f(int *x, int *y) {{ {tests} return 0; more: return 1; less: return 2; }}"
    )
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    work.neverc("-O1", "-c", "a.c", *protect)
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before


def test_ten_times_the_branches(work, protect):
    assert seconds(work, protect, 640) < 15 * seconds(work, protect, 64)
