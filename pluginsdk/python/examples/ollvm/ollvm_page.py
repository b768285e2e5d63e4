"""One HTML page for a whole program. Each compile replaces its own file's section of it.

The plugin imports this only when a page is asked for: caches refuse a plugin that can write files.
"""

from __future__ import annotations

import fcntl
import json
import re
from collections import Counter
from html import escape, unescape
from pathlib import Path

from ollvm_pass import Code
from ollvm_report import (
    has_debug_information,
    left_visible,
    reported,
    unmatched_globs,
    why_unchanged,
    work_done,
)

from neverc_plugin.objects import IRVariable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable
    from typing import Any

    from ollvm_pass import Subject, Unit

    from neverc_plugin.objects import CallScope

    # Sections by their source and output. Each has its facts, and its text.
    Sections = dict[tuple[str, ...], tuple[dict[str, Any], str]]

HEAD = """<!DOCTYPE html>
<html lang="en"><meta charset="utf-8"><title>OLLVM protection report</title>
"""
STYLE = """<style>
body { max-width: 72em; margin: 2em auto; padding: 0 1em; font: 14px system-ui, sans-serif }
table { width: 100%; border-collapse: collapse }
th, td { padding: 3px 8px; border-bottom: 1px solid #ddd; text-align: left; vertical-align: top }
td:first-child, code { font-family: monospace; overflow-wrap: anywhere }
code { padding: 0 3px; background: #eee }
.plain { background: #fde8e6 } .partly { background: #fff5d9 }
</style>
<h1>OLLVM protection report</h1>
"""
COLUMNS = ("Name", "Passes, and places changed", "IR instructions", "Still visible")
SECTION = re.compile(r'<section data-facts="([^"]*)">.*?</section>\n', re.DOTALL)
# A NUL or the end must follow, or encrypted bytes would often pass for text.
TEXT = re.compile(r"([^\0-\x08\x0e-\x1f\x7f-\x9f\ufffd]{4,})(\0?)")
WIDE_TEXT = re.compile(rb"(?:[ -~]\0){4,}|(?:[ -~]\0\0\0){4,}")
MAX_VARIABLE_SIZE = 16 << 20


def row(subject: Subject) -> str:
    visible = left_visible(subject) if subject.is_changed else [f"All: {why_unchanged(subject)}"]
    style = "plain" if not subject.is_changed else "partly" if visible else "protected"
    growth = f"{subject.size:,} → {subject.size_after:,}" if isinstance(subject, Code) else ""
    cells = (subject.title, work_done(subject) * subject.is_changed, growth, "; ".join(visible))
    return f'<tr class="{style}">{"".join(f"<td>{escape(cell)}</td>" for cell in cells)}</tr>\n'


def listing(title: str, names: Iterable[str]) -> str:
    items = " ".join(f"<code>{escape(name)}</code>" for name in sorted({*names}))
    return items and f"<p>{title}: {items}</p>\n"


def texts_in(variable: IRVariable) -> list[str]:
    value = variable.initializer
    if not value or variable.module.size_of(value.type) > MAX_VARIABLE_SIZE:
        return []
    data = variable.module.bytes_of(value)[0]
    runs = TEXT.findall(data.decode(errors="replace") + "\0")
    narrow = [text for text, end in runs if end]
    return narrow + [text.replace(b"\0", b"").decode() for text in WIDE_TEXT.findall(data)]


def still_visible(unit: Unit) -> str:
    symbols = [
        each
        for each in (*unit.module.functions, *unit.module.variables)
        if not each.name.startswith("llvm.") and each.section != "llvm.metadata"
    ]
    texts = [text for each in symbols if isinstance(each, IRVariable) for text in texts_in(each)]
    imports = [each for each in symbols if each.is_declaration]
    exports = [
        each
        for each in symbols
        if not each.is_declaration and each.linkage not in ("internal", "private")
    ]
    statics = [each for each in symbols if each.linkage == "internal"]
    return (
        listing("Readable text", texts)
        + listing("Global names", (each.demangled_name for each in exports))
        + listing("Local names, until it is stripped", (each.demangled_name for each in statics))
        + listing("Names used from other files", (each.demangled_name for each in imports))
        + "<p>Debug information, with every name and line.</p>\n" * has_debug_information(unit)
    )


def section(unit: Unit, facts: dict[str, Any]) -> str:
    codes = unit.functions.values()
    facts["totals"] = {
        "functions": len(codes),
        "protected functions": sum(code.is_changed for code in codes),
        "blocks": sum(code.block_count for code in codes),
        "protected blocks": sum(c.block_count - c.spared_count for c in codes if c.is_changed),
        "size before": sum(code.size for code in codes),
        "size after": sum(code.size_after for code in codes),
    }
    basis = "the profile" if unit.module.profile_summary else "estimates, for want of a profile"
    budgets = unit.frame.option_values("--ollvm-budget")
    chance = unit.selection.probability
    return (
        f'<section data-facts="{escape(json.dumps(facts))}">\n<h2>{escape(facts["title"])}</h2>\n'
        + "".join(f"<p>The budget is {each}% more run time, by {basis}.</p>\n" for each in budgets)
        + f"<p>Only {chance}% of the eligible places are changed.</p>\n" * (chance < 100)
        + f"<table><tr>{''.join(f'<th>{each}</th>' for each in COLUMNS)}</tr>\n"
        + "".join(map(row, reported(unit)))
        + f"</table>\n{still_visible(unit)}</section>\n"
    )


def unmatched_in(sections: Sections) -> list[str]:
    globs = [facts["globs"] for facts, _ in sections.values()]
    matched = {text for each in globs for text in each if each[text]}
    return sorted({text for each in globs for text in each} - matched)


def summary(sections: Sections) -> str:
    total: Counter[str] = Counter()
    for facts, _ in sections.values():
        total.update(facts["totals"])
    lines = [
        f"Files: {len(sections):,}",
        f"Functions protected: {total['protected functions']:,} of {total['functions']:,}",
        f"Blocks protected: {total['protected blocks']:,} of {total['blocks']:,}",
        f"IR instructions: {total['size before']:,} → {total['size after']:,}",
        *(f"{text} matches nothing" for text in unmatched_in(sections)),
    ]
    return (
        f"<ul>{''.join(f'<li>{escape(line)}</li>' for line in lines)}</ul>\n"
        "<p>Files that were built without this report are not listed. Whoever runs the program "
        "can watch its memory and its calls, whatever is protected.</p>\n"
    )


def read_sections(page: str) -> Sections:
    """It leaves out a file whose source and output have both gone, as a configure test's have."""
    found = [(json.loads(unescape(each[1])), each[0]) for each in SECTION.finditer(page)]
    return {
        tuple(facts["key"]): (facts, text)
        for facts, text in found
        if any(each and Path(each).exists() for each in facts["key"])
    }


class Page:
    def __init__(self, path: str) -> None:
        self.path = Path(path)

    def add(self, unit: Unit, matched: Collection[str]) -> None:
        frame = unit.frame
        if frame.kind == "lto" and not unit.functions:
            return
        source = unit.module.name
        # The objects of a command that also links have temporary names.
        links = [job.outputs[0].path for job in frame.jobs if job.kind == "link"]
        output = links[0] if links else frame.output_path or "-"
        unmatched = unmatched_globs(unit.selection, matched)
        facts: dict[str, Any] = {
            "key": [str(Path(each).resolve()) for each in (source, output)],
            "title": f"{source} → {output}",
            "globs": {each: each not in unmatched for each in unmatched_globs(unit.selection, ())},
        }
        text = section(unit, facts)
        self.update(frame, {tuple(facts["key"]): (facts, text)})

    def update(self, scope: CallScope, fresh: Sections | None = None) -> list[str]:
        """Returns the globs that match in none of the page's files."""
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("a+", encoding="utf-8", errors="replace", newline="") as file:
                fcntl.flock(file, fcntl.LOCK_EX)
                file.seek(0)
                page = file.read()
                if page and not page.startswith(HEAD):
                    raise FileExistsError(0, "it holds something other than a report")
                sections = read_sections(page) | (fresh or {})
                body = "".join(sections[key][1] for key in sorted(sections))
                page = f"{HEAD}{STYLE}{summary(sections)}{body}</html>\n"
                file.truncate(0)
                file.write(page)
        except OSError as error:
            scope.emit_error(f"--ollvm-report cannot write '{self.path}': {error.strerror}")
            return []
        return unmatched_in(sections)
