"""Results as the lines of a Markdown table."""

from bench.harness import Result

WIDTHS = {
    "Work": 50,
    "Against": 16,
    "Time": 19,
    "Ratio": 11,
    "Target": 8,
    "Peak MB": 9,
    "Verdict": 11,
}


def line(*cells: str) -> str:
    return "| " + " | ".join(map(str.ljust, cells, WIDTHS.values())) + " |"


def header() -> str:
    return line(*WIDTHS) + "\n" + line(*("-" * width for width in WIDTHS.values()))


def times(result: Result) -> str:
    ours, theirs = result.seconds, result.baseline_seconds
    if result.unit:
        return f"{ours:.0f} / {theirs:.0f} {result.unit}"
    shorter = min(ours, theirs)
    scale, unit = (1, "s") if shorter >= 1 else (1e3, "ms") if shorter >= 1e-3 else (1e6, "us")
    digits = 2 if shorter * scale < 10 else 1 if shorter * scale < 100 else 0
    return f"{ours * scale:.{digits}f} / {theirs * scale:.{digits}f} {unit}"


def ratio(result: Result) -> str:
    return f"{result.ratio:.2f}x" if result.as_speedup else f"{result.ratio:.3f} cost"


def target(result: Result) -> str:
    if result.bound is None:
        return ""
    return f">= {result.bound}x" if result.as_speedup else f"<= {result.bound}"


def memory(result: Result) -> str:
    return f"{result.megabytes:.0f} / {result.baseline_megabytes:.0f}"


def verdict(result: Result) -> str:
    if result.misses:
        return f"MISSED {' and '.join(result.misses)}"
    return "met" if result.bound or result.extra_megabytes is not None else ""


def row(result: Result) -> str:
    figures = (column(result) for column in (times, ratio, target, memory, verdict))
    return line(result.title, result.against, *figures)


def table(rows: list[list[str]]) -> str:
    lines = [rows[0], ["---"] * len(rows[0]), *rows[1:]]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
