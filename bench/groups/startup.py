"""A file so small that starting the compiler is all that counts."""

from collections.abc import Iterator

from bench.harness import CLANG, INPUTS, Bench, Row, faster

SOURCE = INPUTS / "two_lines.c"


def rows(bench: Bench) -> Iterator[Row]:
    for title, flags, target in (
        ("2-line file, `-c`", ["-c"], faster(2.3, tuned=3.5)),
        ("2-line file, compile and link", [], faster(3, tuned=4.5)),
    ):
        ours, clang, gcc = (
            bench.command(cc, *flags, SOURCE) for cc in (bench.neverc, CLANG, "gcc")
        )
        yield Row(title, ours, CLANG, clang, target, extra_megabytes=0)
        yield Row(title, ours, "gcc", gcc, faster(None, tuned=2))

    title = "2-line file, `-c`, minimal Python plugin"
    python = bench.command(bench.neverc, f"-fplugin={INPUTS}/minimal_plugin.py", "-c", SOURCE)
    yield Row(title, python, CLANG, bench.command(CLANG, "-c", SOURCE), faster(1.4, tuned=2))
    plain = bench.command(bench.neverc, "-c", SOURCE)
    yield Row(title, python, "no plugin", plain, faster(None), extra_megabytes=12)
