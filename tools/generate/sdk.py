"""Writes the SDK's generated Python modules: the ABI's data, the phases and the domains."""

from __future__ import annotations

from .frames import frame_class
from .model import (
    DOMAINS,
    PYTHON_NOTICE,
    Abi,
    Callback,
    Function,
    Handle,
    List,
    Member,
    Record,
    Type,
)
from .schema import Phase


def module(doc: str, lines: list[str]) -> str:
    return "\n".join([PYTHON_NOTICE, f'"""{doc}"""', "", *lines, ""])


def spelling(member: Member) -> str:
    """A type as neverc_plugin.abi reads it: `&` marks a pointer to const, `*` one to a result."""
    return {"value": "", "in": "&", "out": "*"}[member.passing] + member.type.name


def members(found: list[Member]) -> str:
    return ";".join(f"{each.name}:{spelling(each)}" for each in found)


def definition(declared: Type) -> tuple[str, str] | None:
    if isinstance(declared, Handle):
        base = declared.base
        return ("alias", base.name) if base else ("record", "Object:uintptr_t;Seal:uint64_t")
    if isinstance(declared, List):
        return "record", f"Items:&{declared.item.name};Count:size_t"
    if declared.tag == "text":
        # As a c_char_p, ctypes would read it up to a NUL that it need not have.
        return "record", "Data:&char;Size:size_t"
    if isinstance(declared, Record):
        return "record", members(declared.fields)
    if isinstance(declared, Function):
        return "function", members(declared.parameters)
    if declared.header:
        return "alias", "uint32_t" if declared.tag in ("enum", "flags") else "const char *"
    return None


def definitions(abi: Abi) -> dict[str, tuple[str, str]]:
    found = {each.name: entry for each in abi.types.values() if (entry := definition(each))}
    for table in abi.tables:
        slots = [f"{slot.name}:{table.struct}_{slot.name}" for slot in table.slots]
        found[table.struct] = "record", ";".join(["Header:NevercTableHeader", *slots])
        for slot in table.slots:
            found[f"{table.struct}_{slot.name}"] = "function", members(slot.parameters)
    return found


def abi_data(abi: Abi, phases: list[Phase]) -> str:
    lines = ["CONSTANTS: dict[str, int | bytes] = {"]
    lines += [f'    "{each.name}": {each.value},' for each in abi.constants]
    lines += [f'    "NEVERC_PHASE_{each.constant}": b"{each.name}",' for each in phases]
    lines += ["}", "", "TYPES: dict[str, tuple[str, str]] = {"]
    lines += [
        f'    "{name}": ("{form}", "{text}"),' for name, (form, text) in definitions(abi).items()
    ]
    fields = [
        f'    ("{record.name}", "{each.name}"),'
        for record in abi.records
        for each in record.fields
        if isinstance(each.type, Callback)
    ]
    lines += ["}", "", "CALLBACK_FIELDS: tuple[tuple[str, str], ...] = (", *fields, ")"]
    return module("The declarations from which neverc_plugin.abi builds its types.", lines)


def phases_module(phases: list[Phase]) -> str:
    lines = ["from neverc_plugin._descriptors import Phase", ""]
    for phase in phases:
        lines.append(f"{phase.constant} = Phase({phase.name!r}, {tuple(phase.powers)!r})")
        lines.append(f'"""{phase.summary}"""')
    lines += ["", "ALL_PHASES: tuple[Phase, ...] = (", *(f"    {p.constant}," for p in phases), ")"]
    lines.append("_BY_NAME = {phase.name: phase for phase in ALL_PHASES}")
    return module("One constant for each phase of the compiler, in pipeline order.", lines)


def phases_stub(phases: list[Phase]) -> str:
    lines = [
        "from neverc_plugin import objects",
        "from neverc_plugin._descriptors import Phase as Phase",
        "",
    ]
    for phase in phases:
        lines.append(f"{phase.constant}: objects._PhaseOf[objects.{frame_class(phase.short_name)}]")
        lines.append(f'"""{phase.summary}"""')
    lines += ["", "ALL_PHASES: tuple[Phase, ...]", "_BY_NAME: dict[str, Phase]"]
    return module("Each phase with the type of its frame.", lines)


def domain_module(abi: Abi, phases: list[Phase], domain: str) -> str:
    tables = [table for table in abi.tables if table.module == domain]
    own = {p.constant.partition("_")[2]: p for p in phases if p.group == domain}
    lines = ["from neverc_plugin import phases as _phases"] if own else []
    lines += ["from neverc_plugin._descriptors import Interface", ""] if tables else [""]
    for table in tables:
        # A table that shares its name with a phase stands for both.
        namesake = own.pop(table.python_name, None)
        extra = f", _phases.{namesake.constant}" if namesake else ""
        arguments = f"{table.name!r}, {table.struct!r}, {table.version}{extra}"
        lines += [f"{table.python_name} = Interface({arguments})", f'"""{table.doc}"""']
    lines += [f"{name} = _phases.{phase.constant}" for name, phase in own.items()]
    return module(f"The tables and phases of the {domain} domain.", lines)


def domains_package(abi: Abi, names: list[str]) -> str:
    tables = [f"        {table.module}.{table.python_name}," for table in abi.tables]
    modules = ", ".join(dict.fromkeys(table.module for table in abi.tables))
    lines = [
        "from neverc_plugin._descriptors import Interface",
        "",
        f"__all__ = {['ALL_INTERFACES', *names]!r}",
        "",
        "ALL_INTERFACES: tuple[Interface, ...]",
        "",
        "",
        "def __getattr__(name: str) -> tuple[Interface, ...]:",
        '    if name != "ALL_INTERFACES":',
        "        raise AttributeError(name)",
        f"    from neverc_plugin.domains import {modules}",
        "",
        "    return (",
        *tables,
        "    )",
    ]
    return module("One module for each domain, with its tables and phases.", lines)


def sdk_files(abi: Abi, phases: list[Phase], digest: str) -> dict[str, str]:
    used = {table.module for table in abi.tables} | {phase.group for phase in phases}
    names = sorted(used, key=lambda name: (name not in DOMAINS, name))
    return {
        "_abi_data.py": abi_data(abi, phases),
        "_digest.py": module("Tells the compiler which ABI this is.", [f'DIGEST = "{digest}"']),
        "phases.py": phases_module(phases),
        "phases.pyi": phases_stub(phases),
        "domains/__init__.py": domains_package(abi, names),
        **{f"domains/{name}.py": domain_module(abi, phases, name) for name in names},
    }
