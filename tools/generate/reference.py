"""Writes the reference manual: a page of phases, and a page for each table."""

from __future__ import annotations

from itertools import groupby

from .model import NOTICE, Abi, Enum, Handle, Record, Slot, Table, Type, domain_of
from .schema import Phase

POWERS = {
    "edit": "edit (`ctx.editor`, or a pass)",
    "steer": "steer (`ctx.link_pass`)",
    "intercept": "intercept (`ctx.interceptor`)",
    "provide": "provide (`ctx.provider`)",
}
IN_LTO = {
    "never": "",
    "also": "Link-time optimisation fires it too.",
    "deferred": "It fires in the link, not in the compile.",
    "only": "Only link-time optimisation fires it.",
}
CONDITIONS = {"registers": "Only in `register`.", "edits": "Not for observers."}


def page(title: str, lines: list[str]) -> str:
    return "\n".join([f"<!-- {NOTICE} -->", f"# {title}", "", *lines, ""])


def phase_section(phase: Phase) -> list[str]:
    facts = {
        "Python": f"`phases.{phase.constant}`",
        "Fires": phase.fires,
        "Under `-flto`": IN_LTO[phase.in_lto],
        "Frame": ", ".join(f"`{member}`" for member in phase.frame),
        "Usage": phase.usage,
        "Powers": ", ".join(["observe", *(POWERS[power] for power in phase.powers)]),
        "`only` names": phase.only,
        "Limits": phase.limits,
    }
    items = [f"- **{name}:** {' '.join(text.split())}" for name, text in facts.items() if text]
    return [f"### {phase.short_name}", "", f"{phase.summary}.", "", *items, ""]


def phases_page(phases: list[Phase]) -> str:
    lines = ["Every phase delivers `before` and `after` to observers."]
    lines += ["The members of `Frame` that no phase lists, such as `job`, work at any phase.", ""]
    for name, group in groupby(phases, lambda phase: phase.group):
        lines += [f"## {name}", "", *(line for each in group for line in phase_section(each))]
    return page("Phases", lines)


def python_form(slot: Slot) -> str:
    owner = slot.parameters[0].type if slot.parameters else None
    if not isinstance(owner, Handle) or slot.python_role not in ("property", "method"):
        return ""
    names = [
        f"{'*' * member.spread}{name}{'=' * member.omittable}"
        for name, _, member in slot.python_parameters()
    ]
    call = f"({', '.join(names)})" if slot.python_role == "method" else ""
    return f"Python: `{owner.python_class}.{slot.python_name}{call}`."


def slot_section(slot: Slot) -> list[str]:
    notes = [text for flag, text in CONDITIONS.items() if flag in slot.flags]
    text = " ".join(filter(None, [slot.doc, *notes, python_form(slot)]))
    signature = f"NevercStatus {slot.name}({slot.c_parameters()});"
    return [f"### {slot.name}", "", "```c", signature, "```", "", text, ""]


def table_page(table: Table) -> str:
    where = f'Header `"neverc/{table.header}"`, struct `{table.struct}`, version {table.version}.'
    python = f"Python: `neverc_plugin.domains.{table.module}.{table.python_name}`."
    types = f"Its types are in [{table.module}](types-{table.module}.md)."
    slots = [line for slot in table.slots for line in slot_section(slot)]
    return page(table.name, [table.doc, "", where, python, types, "", *slots])


def type_section(declared: Type) -> list[str]:
    items: list[str] = []
    if isinstance(declared, Handle):
        base = f", a kind of `{declared.base.name}`" if declared.base else ""
        items = [f"A handle{base}, of the {declared.lifetime} lifetime."]
        items.append(f"Python: `{declared.python_class}`.")
    elif isinstance(declared, Enum):
        pairs = zip(declared.constants, declared.python_names(), strict=True)
        items = [f'- `{each.name}`, `"{name}"`. {each.doc}' for each, name in pairs]
    elif isinstance(declared, Record):
        items = [f"- `{each.c_type()} {each.name}`. {each.doc}" for each in declared.fields]
    return [f"### {declared.name}", "", declared.doc, "", *items, ""] if items else []


def reference_pages(abi: Abi, phases: list[Phase]) -> dict[str, str]:
    pages = {f"{table.name}.md": table_page(table) for table in abi.tables}
    for domain in dict.fromkeys(table.module for table in abi.tables):
        own = [
            each for each in abi.types.values() if each.header and domain_of(each.header) == domain
        ]
        sections = [line for each in own for line in type_section(each)]
        pages[f"types-{domain}.md"] = page(f"Types of the {domain} domain", sections)
    rows = [f"| [{t.name}]({t.name}.md) | {' '.join(t.doc.split())} |" for t in abi.tables]
    index = [f"The {len(phases)} [phases](phases.md), and the {len(rows)} tables:", ""]
    pages["README.md"] = page("Reference", [*index, "| Table | Job |", "|---|---|", *rows])
    return {**pages, "phases.md": phases_page(phases)}
