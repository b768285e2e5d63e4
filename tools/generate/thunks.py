"""Writes the host's side: the slot functions' prototypes, and the thunks that check their calls."""

from __future__ import annotations

import re

from .model import (
    DOMAINS,
    NOTICE,
    Abi,
    Enum,
    Handle,
    List,
    Member,
    Record,
    Slot,
    Table,
    Type,
    domain_of,
    snake,
)
from .schema import c_string


def kind(handle: Handle) -> str:
    return f"KIND_{snake(handle.name).upper()}"


def inner_type(declared: Type) -> str:
    """The type that a slot's C function sees."""
    if isinstance(declared, Handle):
        return f"{snake(declared.root.name)}_ref"
    if isinstance(declared, List):
        return snake(declared.name)
    return "any_ref" if declared.tag == "any" else declared.name


def is_sealed(declared: Type) -> bool:
    return declared.tag in ("handle", "any")


def seal_suffix(declared: Type) -> str:
    return snake(declared.root.name) if isinstance(declared, Handle) else "any"


def check(declared: Type, value: str, name: str, optional: bool) -> str | None:
    """An expression that checks `value`, or None if any bits will do."""
    if is_sealed(declared):
        call = f"check_{snake(declared.name) if declared.tag == 'handle' else 'any'}"
        call += f"({value}, {name})"
        # Only all zero is absent, since the slot gets the object without its seal.
        return f"({value}.Object | {value}.Seal) ? {call} : OK" if optional else call
    if declared.tag in ("string", "name", "phase", "path", "callback", "pointer"):
        return None if optional else f"check_not_null({value} != NULL, {name})"
    if declared.tag in ("bytes", "text"):
        return f"check_array({value}.Data, {value}.Size, {name})"
    if declared.tag == "integer":
        return f"check_integer({value}, {str(optional).lower()}, {name})"
    if isinstance(declared, Enum):
        call = f"check_{snake(declared.name)}({value}, {name})"
        return f"{value} ? {call} : OK" if optional else call
    if declared.tag == "record" and optional:
        call = f"check_{snake(declared.name)}(&{value}, {name})"
        return f"is_all_zero(&{value}, sizeof {value}) ? OK : {call}"
    if declared.tag in ("list", "record", "variant"):
        return f"check_{snake(declared.name)}(&{value}, {name})"
    return None


def handle_helpers(handle: Handle) -> list[str]:
    name, ref = snake(handle.name), inner_type(handle)
    life, last = f"LIFETIME_{handle.lifetime}", list(handle.family())[-1].number
    lines = [
        f"enum {{ {kind(handle)} = {handle.number} }};",
        f"static inline NevercStatus check_{name}({handle.name} handle, const char *argument) {{",
        f"  return handle_check(NEVERC_ANY(handle), {kind(handle)}, {last}, {life}, argument);",
        "}",
        f"static inline {ref} unseal_{name}({handle.name} handle) {{",
        f"  return ({ref})handle_object(handle.Object, {life});",
        "}",
    ]
    root = snake(handle.root.name)
    if handle.located:
        lines.append(f"void {name}_locate({ref} object, source_place *place);")
    if handle.children and not handle.base:
        lines.append(f"handle_kind {name}_classify({ref} object);")
    narrowest = f"{root}_classify(object)" if handle.root.children else kind(handle)
    return [
        *lines,
        f"static inline {handle.name} seal_{name}({ref} object) {{",
        "  if (!object)",
        f"    return ({handle.name}){{}};",
        f"  NevercHandle made = handle_make(object, {narrowest}, {life});",
        f"  return ({handle.name}){{made.Object, made.Seal}};",
        "}",
    ]


def checker_signature(declared: Type) -> str:
    value = (
        f"{declared.name} value" if isinstance(declared, Enum) else f"const {declared.name} *value"
    )
    return f"NevercStatus check_{snake(declared.name)}({value}, const char *argument)"


def has_checker(declared: Type) -> bool:
    return declared.tag in ("enum", "flags", "list", "record")


def checker(declared: Type) -> list[str]:
    body: list[str] = []
    if isinstance(declared, Enum):
        values = [each.name for each in declared.constants]
        valid = " || ".join(f"value == {each}" for each in values)
        if declared.tag == "flags":
            valid = f"!(value & ~(uint32_t)({' | '.join(values)}))"
        body = [f'({valid}) ? OK : bad_argument(argument, "a {declared.name}", "%u", value)']
    elif isinstance(declared, List):
        body = ["check_array(value->Items, value->Count, argument)"]
    elif isinstance(declared, Record):
        for name, member in declared.python_fields():
            found = check(member.type, f"value->{member.name}", f'"{name}"', member.optional)
            body += [found] if found else []
    lines = [checker_signature(declared) + " {", *(f"  TRY({each});" for each in body)]
    if isinstance(declared, List) and (
        item := check(declared.item, "value->Items[i]", "argument", optional=False)
    ):
        lines += ["  for (size_t i = 0; i < value->Count; i++)", f"    TRY({item});"]
    return [*lines, "  return OK;", "}"]


def prototype(slot: Slot) -> str:
    def declare(member: Member) -> str:
        by_value = member.passing == "value"
        pointer = "" if by_value else " const *" if member.passing == "in" else " *"
        return f"{inner_type(member.type)}{pointer} {member.name}"

    parameters = ", ".join(map(declare, slot.parameters)) or "void"
    return f"NevercStatus {slot.function}({parameters});"


def slots_header(abi: Abi, header: str) -> str:
    lines = [f"// {NOTICE}", "#pragma once", '#include "host/checks.h"']
    lines += [f'#include "neverc/{header}"']
    lines += [f'#include "slots/{each}"' for each in abi.headers[header]]
    declared = [each for each in abi.types.values() if each.header == header]
    if any(isinstance(each, Handle) for each in declared):
        domain = domain_of(header)
        folder = domain if domain == "driver" else f"domains/{domain}"
        lines.append(f'#include "{folder}/handles.h"')
    for each in declared:
        if isinstance(each, Handle):
            lines += handle_helpers(each)
        if isinstance(each, List):
            lines.append(f"typedef RESULT_LIST({inner_type(each.item)}) {snake(each.name)};")
        if has_checker(each):
            lines.append(checker_signature(each) + ";")
    lines += [prototype(slot) for slot in abi.slots if slot.header == header]
    return "\n".join([*lines, ""])


def take_input(member: Member) -> tuple[list[str], str]:
    """The statements that check an input, and the argument that the C function then gets."""
    declared, name, quoted = member.type, member.name, f'"{member.name}"'
    if member.passing == "in" and isinstance(declared, Record) and declared.is_descriptor:
        required = [each for each in declared.fields if not each.omittable][-1]
        least = f"offsetof({declared.name}, {required.name}) + sizeof {name}_.{required.name}"
        return [
            f"{declared.name} {name}_ = {{}};",
            f"CHECK(copy_descriptor(&{name}_, sizeof {name}_, {name}, {least}, {quoted}));",
            f"CHECK({check(declared, f'{name}_', quoted, optional=False)});",
        ], f"&{name}_"
    if member.passing == "in":
        inner = check(declared, f"(*{name})", quoted, optional=False) or "OK"
        absent = "OK" if member.optional else f"check_not_null(false, {quoted})"
        return [f"CHECK({name} ? {inner} : {absent});"], name
    found = check(declared, name, quoted, member.optional)
    lines = [f"CHECK({found});"] if found else []
    if is_sealed(declared):
        return lines, f"unseal_{seal_suffix(declared)}({name})"
    if isinstance(declared, List) and is_sealed(declared.item):
        unsealed = f"unseal_{seal_suffix(declared.item)}({name}.Items[i])"
        lines += [f"{inner_type(declared)} {name}_ = {{}};"]
        lines += [f"for (size_t i = 0; i < {name}.Count; i++) list_add(&{name}_, {unsealed});"]
        return lines, f"{name}_"
    if isinstance(declared, List):
        return lines, f"({inner_type(declared)}){{(void *){name}.Items, {name}.Count, 0}}"
    return lines, name


def give_result(member: Member) -> list[str]:
    declared, name = member.type, member.name
    if is_sealed(declared):
        return [f"*{name} = seal_{seal_suffix(declared)}({name}_);"]
    if isinstance(declared, List) and is_sealed(declared.item):
        item = declared.item.name
        return [
            f"{item} *{name}_sealed = result_alloc({name}_.count * sizeof({item}));",
            f"for (size_t i = 0; i < {name}_.count; i++)",
            f"  {name}_sealed[i] = seal_{seal_suffix(declared.item)}({name}_.items[i]);",
            f"*{name} = ({declared.name}){{{name}_sealed, {name}_.count}};",
        ]
    if isinstance(declared, List):
        return [f"*{name} = ({declared.name}){{{name}_.items, {name}_.count}};"]
    return [f"*{name} = {name}_;"]


def counted_call(abi: Abi, slot: Slot, index: int, arguments: list[str]) -> list[str]:
    """The call of the slot's function, and what tells the conformance tests that it had effect."""
    call = f"CHECK({slot.function}({', '.join(arguments)}));"
    note = f"note_call(&called_{slot.table}[{index}]);"
    # This one slot does its work by failing.
    if slot.label == "CORE.Fail":
        return [note, call]
    made = [each.type for each in slot.results if isinstance(each.type, Handle)]
    if "edits" in slot.flags and not any(map(abi.is_transaction, made)):
        return ["usage_begin_edit();", call, "usage_end_edit();", note]
    return [call, note]


def thunk(abi: Abi, slot: Slot, index: int) -> list[str]:
    body = ["NevercStatus status_;"]
    checks_scope = any(is_sealed(each.type) and not each.optional for each in slot.inputs)
    if slot.table != "CORE" and not checks_scope:
        body.append("CHECK(check_in_callback());")
    arguments = []
    for member in slot.parameters:
        if member.passing == "out":
            body.append(f'CHECK(check_not_null({member.name} != NULL, "{member.name}"));')
            body.append(f"{inner_type(member.type)} {member.name}_ = {{}};")
            arguments.append(f"&{member.name}_")
        else:
            statements, argument = take_input(member)
            body += statements
            arguments.append(argument)
    if "registers" in slot.flags:
        body.append("CHECK(scope_require_registration());")
    if "edits" in slot.flags:
        body.append("CHECK(scope_require_edit());")
    body += counted_call(abi, slot, index, arguments)
    body += [line for member in slot.results for line in give_result(member)]
    return [
        f"static NevercStatus thunk_{slot.function}({slot.c_parameters()}) {{",
        *(f"  {line}" for line in body),
        "  return OK;",
        "failed:",
        f'  return slot_failed("{slot.label}", status_);',
        "}",
    ]


def table_definition(abi: Abi, table: Table) -> list[str]:
    lines = [f"static atomic_bool called_{table.name}[{len(table.slots)}];"]
    for index, slot in enumerate(table.slots):
        lines += thunk(abi, slot, index)
    thunks = ", ".join(f"thunk_{slot.function}" for slot in table.slots)
    names = " ".join(slot.name for slot in table.slots)
    summary = c_string(re.split(r"(?<=\.)\s", " ".join(table.doc.split()))[0])
    return [
        *lines,
        f"static const {table.struct} table_{table.name} = {{",
        f"    {{sizeof({table.struct}), {table.version}}}, {thunks}}};",
        f'const interface interface_{table.name} = {{"{table.name}", &table_{table.name}.Header,',
        f'    {summary}, "{names}", called_{table.name}}};',
    ]


def locator(handle: Handle) -> str:
    """The handle's `_locate` function, with the type that the catalogue calls it by."""
    return f"void {snake(handle.name)}_locate_any(void *object, source_place *place)"


def thunks_source(abi: Abi, header: str) -> str:
    lines = [f"// {NOTICE}", '#include "host/interfaces.h"', '#include "host/usage.h"']
    lines.append(f'#include "slots/{header}"')
    lines.append("#define CHECK(call) if ((status_ = (call)) != OK) goto failed")
    for declared in abi.types.values():
        if declared.header == header and has_checker(declared):
            lines += checker(declared)
        if declared.header == header and isinstance(declared, Handle) and declared.located:
            lines.append(f"{locator(declared)} {{ {snake(declared.name)}_locate(object, place); }}")
    for table in abi.tables:
        if table.header == header:
            lines += table_definition(abi, table)
    return "\n".join([*lines, ""])


def description(handle: Handle) -> str:
    """How an error names the kind."""
    return f"{'an' if handle.python_class[0] in 'AEIOU' else 'a'} {handle.python_class}"


def catalogue(abi: Abi) -> str:
    lines = [f"// {NOTICE}", '#include "host/handles.h"', '#include "host/interfaces.h"']
    located = [each for each in abi.handles if each.located]
    lines += [f"{locator(each)};" for each in located]
    lines.append("const handle_kind_info handle_kind_infos[] = {")
    for handle in abi.handles:
        locate = f"{snake(handle.root.name)}_locate_any" if handle.root.located else "NULL"
        fields = f'"{handle.name}", "{description(handle)}", LIFETIME_{handle.lifetime}, {locate}'
        lines.append(f"  [{handle.number}] = {{{fields}}},")
    lines += ["};", "const size_t handle_kind_limit = G_N_ELEMENTS(handle_kind_infos);"]
    lines += [f"extern const interface interface_{table.name};" for table in abi.tables]
    tables = "".join(f"&interface_{table.name}, " for table in abi.tables)
    return "\n".join([*lines, f"const interface *const host_interfaces[] = {{{tables}NULL}};", ""])


def host_files(abi: Abi) -> dict[str, str]:
    files = {"slots/catalogue.c": catalogue(abi)}
    for header in abi.headers:
        files[f"slots/{header}"] = slots_header(abi, header)
    for domain in DOMAINS:
        headers = [each for each in abi.headers if domain_of(each) == domain]
        includes = "".join(f'#include "slots/{each}"\n' for each in headers)
        files[f"slots/{domain}.h"] = f"// {NOTICE}\n#pragma once\n{includes}"
        # One source per domain keeps the build's list of generated sources fixed.
        files[f"slots/{domain}.c"] = "".join(thunks_source(abi, each) for each in headers)
    return files
