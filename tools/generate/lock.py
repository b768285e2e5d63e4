"""Lists the facts that a compiled plugin depends on. A release adds to them and changes none."""

from __future__ import annotations

from .model import Abi
from .schema import Phase
from .sdk import definitions


def abi_facts(abi: Abi, phases: list[Phase]) -> list[str]:
    facts = [f"phase {phase.name}" for phase in phases]
    facts += [f"power {phase.name} {power}" for phase in phases for power in phase.powers]
    versions = ("NEVERC_ABI_VERSION", *(f"NEVERC_{table.name}_VERSION" for table in abi.tables))
    facts += [f"constant {c.name} {c.value}" for c in abi.constants if c.name not in versions]
    growing = {each.name for each in abi.records if each.is_descriptor}
    growing |= {table.struct for table in abi.tables}
    found = definitions(abi)
    for name, (form, text) in found.items():
        if name in growing:
            for index, member in enumerate(text.split(";")):
                field, _, field_type = member.partition(":")
                inner_form, inner = found.get(field_type, ("", ""))
                shown = f"({types_only(inner)})" if inner_form == "function" else field_type
                facts.append(f"field {name} {index} {field} {shown}")
        elif form != "function":
            facts.append(f"{form} {name} {text}")
    return facts


def types_only(parameters: str) -> str:
    return ",".join(each.partition(":")[2] for each in parameters.split(";"))
