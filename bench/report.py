"""Results as the lines of a Markdown table."""

from bench.harness import Result

COLUMNS = {"Work": 50, "Against": 16, "Time": 19, "Ratio": 11, "Target": 8, "Peak MB": 9}


def line(*cells: str) -> str:
    widths = [*COLUMNS.values(), 7]
    return "| " + " | ".join(map(str.ljust, cells, widths)) + " |"


def header() -> str:
    return (
        line(*COLUMNS, "Verdict") + "\n" + line(*("-" * width for width in [*COLUMNS.values(), 7]))
    )


def times(ours: float, theirs: float) -> str:
    shorter = min(ours, theirs)
    scale, unit = (1, "s") if shorter >= 1 else (1e3, "ms") if shorter >= 1e-3 else (1e6, "us")
    digits = 2 if shorter * scale < 10 else 1 if shorter * scale < 100 else 0
    return f"{ours * scale:.{digits}f} / {theirs * scale:.{digits}f} {unit}"


def verdict(result: Result) -> str:
    if result.misses:
        return f"MISSED {' and '.join(result.misses)}"
    return "met" if result.bound or result.extra_megabytes is not None else ""


def row(result: Result) -> str:
    if result.as_speedup:
        ratio, target = f"{result.ratio:.2f}x", f">= {result.bound}x"
    else:
        ratio, target = f"{result.ratio:.3f} cost", f"<= {result.bound}"
    return line(
        result.title,
        result.against,
        times(result.seconds, result.baseline_seconds),
        ratio,
        target if result.bound else "",
        f"{result.megabytes:.0f} / {result.baseline_megabytes:.0f}",
        verdict(result),
    )
