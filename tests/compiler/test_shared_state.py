"""Jobs share a process, but none of LLVM's state. Clang gives each a process of its own."""

import re

import pytest

SOURCE = """
    static int twice(int x) {{ return x + x; }}
    int {}(int x) {{
      int sum = 0;
      for (int i = 0; i < 4; i++)
        sum += twice(x) * 1 + 0;
      return sum;
    }}
"""
NAMES = ("one", "two", "main")


def build(work, compiler, flags, outputs):
    result = compiler("-O2", *flags, *(f"{name}.c" for name in NAMES))
    return result.stderr, [work.read_bytes(name) for name in outputs]


@pytest.fixture(autouse=True)
def sources(work):
    for name in NAMES:
        work.write(f"{name}.c", SOURCE.format(name).replace("main(int x) {", "main() { int x = 1;"))


@pytest.mark.parametrize(
    "flags",
    [
        "-mllvm -opt-bisect-limit=20",
        "-mllvm -opt-bisect=3-30",
        "-mllvm -opt-disable=inline",
        "-mllvm -debug-counter=instcombine-visit=0-4",
        "-mllvm -print-after=inline -mllvm -filter-print-funcs=one,two",
        "-mllvm -pass-remarks=inline",
    ],
)
@pytest.mark.parametrize("with_plugin", [False, True])
def test_each_input_starts_afresh(work, flags, with_plugin):
    plugin = [work.plugin(concurrency="thread_safe")] if with_plugin else []
    objects = [f"{name}.o" for name in NAMES]
    expected = build(work, work.clang, ["-c", *flags.split()], objects)
    assert build(work, work.neverc, ["-c", *plugin, *flags.split()], objects) == expected


@pytest.mark.parametrize(
    "flags",
    [
        "-mllvm -opt-bisect-limit=5",
        "-mllvm -opt-bisect-limit=5 -Wl,-mllvm,-opt-bisect-limit=30",
        "-mllvm -opt-disable=inline -Wl,-mllvm,-opt-bisect-limit=30",
        "-mllvm -debug-counter=instcombine-visit=0",
        "-mllvm -inline-threshold=-999 -mllvm -print-after=inline",
    ],
)
def test_the_link_starts_afresh(work, flags):
    work.write(
        "main.c", "int one(int), two(int);\nint main(int n, char **v) { return one(two(n)); }"
    )
    arguments = ["-flto", "-fuse-ld=lld", *flags.split()]
    assert build(work, work.neverc, arguments, ["a.out"]) == build(
        work, work.clang, arguments, ["a.out"]
    )


def test_statistics_are_each_inputs_own(work):
    reports = [f"{name}.stats" for name in NAMES]

    def counts(compiler):
        _, texts = build(work, compiler, ["--analyze", "-save-stats"], reports)
        return [re.findall(rb'"(?!time)[^"]+": \d+\b(?!\.)', text) for text in texts]

    expected = counts(work.clang)
    assert all(expected)
    assert counts(work.neverc) == expected


@pytest.mark.parametrize("flags", ["-c", "-flto -fuse-ld=lld"])
def test_timers_are_each_inputs_own(work, flags):
    def titles(compiler):
        report, _ = build(work, compiler, ["-ftime-report", *flags.split()], [])
        return sorted(re.findall(r"===\n +(\w.*)\n===", report))

    expected = titles(work.clang)
    assert expected
    assert titles(work.neverc) == expected
