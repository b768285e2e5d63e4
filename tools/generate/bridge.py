"""Writes the bridge's description of the ABI, and the trampolines. See neverc/python/abi_info.h."""

from __future__ import annotations

from .model import NOTICE, Abi, Callback, Enum, Function, Handle, List, Member, Record, Slot, Type
from .schema import c_string

# Types that own no memory of the host's, so that a call needs no mark and release.
SELF_CONTAINED = ("bool", "signed", "unsigned", "real", "name", "handle", "any", "enum", "flags")
# How GETTER makes an object of a value.
DIRECT_CONVERSIONS = {
    "bool": "PyBool_FromLong(value)",
    "signed": "PyLong_FromLongLong(value)",
    "unsigned": "PyLong_FromUnsignedLongLong(value)",
    "name": "name_to_python(value)",
    "handle": "wrap_handle(NEVERC_ANY(value))",
}


def info(declared: Type) -> str:
    return "type_" + declared.name.replace(" ", "_").replace("*", "pointer")


def member_entry(name: str, struct: str, path: str, member: Member) -> str:
    flags = [".optional = true"] if member.optional else []
    flags += [".spread = true"] if member.spread else []
    flags += [f".has_default = true, .preset = {member.default}"] if member.default else []
    if isinstance(member.type, Callback):
        owner = "".join(f"{part}." for part in path.split(".")[:-1])
        flags.append(f".user_data = offsetof({struct}, {owner}UserData)")
    fields = [f'"{name}"', f"&{info(member.type)}", f"offsetof({struct}, {path})", *flags]
    return f"{{{', '.join(fields)}}}"


def member_array(entries: list[str]) -> str:
    items = "".join(f"\n    {entry}," for entry in entries)
    return f"{{(const member_info[]){{{items} {{}}}}, {len(entries)}}}"


def plain_members(struct: str, members: list[Member]) -> str:
    return member_array(
        [member_entry(each.python_name, struct, each.name, each) for each in members]
    )


def argument_struct(name: str, function: Function) -> str:
    """The parameters as one struct, which holds by value what C passes by pointer."""
    fields = "".join(f" {each.type.name} {each.name};" for each in function.parameters)
    return f"typedef struct {{{fields} }} {name};"


def trampoline(callback: Callback) -> list[str]:
    struct = f"arguments_{callback.name}"
    copies = [
        f".{each.name} = {'*' if each.passing == 'in' else ''}{each.name}"
        for each in callback.inputs
    ]
    user_data = callback.parameters[0].name
    return [
        argument_struct(struct, callback),
        f"static NevercStatus trampoline_{callback.name}({callback.c_parameters()}) {{",
        f"  {struct} arguments_ = {{{', '.join(copies)}}};",
        f"  NEVERC_TRY(run_callback({user_data}, &{info(callback)}, &arguments_));",
        *(f"  *{each.name} = arguments_.{each.name};" for each in callback.results),
        "  return NEVERC_STATUS_OK;",
        "}",
    ]


def type_definition(declared: Type) -> str:
    size = "sizeof(void *)" if isinstance(declared, Callback) else f"sizeof({declared.name})"
    fields = [f"TYPE_{declared.tag.upper()}", size, f'"{declared.name}"']
    if isinstance(declared, Handle):
        fields.append(f".python_class = &class_{declared.python_class}")
    elif isinstance(declared, List):
        fields.append(f".item = &{info(declared.item)}")
    elif isinstance(declared, Enum):
        pairs = zip(declared.python_names(), declared.constants, strict=True)
        items = "".join(f'{{"{name}", {constant.name}}}, ' for name, constant in pairs)
        fields.append(f".choices = (const choice_info[]){{{items}{{}}}}")
    elif isinstance(declared, Callback):
        struct = f"arguments_{declared.name}"
        fields.append(f".members = {plain_members(struct, declared.inputs[1:])}")
        fields.append(f".results = {plain_members(struct, declared.results)}")
        fields.append(f".trampoline = (void (*)(void))trampoline_{declared.name}")
    elif isinstance(declared, Record) and declared.tag == "record":
        named = declared.python_fields()
        entries = [member_entry(name, declared.name, each.name, each) for name, each in named]
        fields.append(f".members = {member_array(entries)}")
        fields.append(f".is_descriptor = {str(declared.is_descriptor).lower()}")
    return f"type_info {info(declared)} = {{{', '.join(fields)}}};"


def direct_conversion(slot: Slot) -> str | None:
    """None for a slot that goes the general way, through its description."""
    if slot.python_role != "property" or len(slot.parameters) != 2 or "blocks" in slot.flags:
        return None
    result = slot.results[0].type
    if isinstance(result, List) and isinstance(result.item, Handle):
        return "make_collection(value.Items, value.Count)"
    return DIRECT_CONVERSIONS.get(result.tag)


def borrows(slot: Slot) -> str:
    return str(any(each.type.tag not in SELF_CONTAINED for each in slot.parameters)).lower()


def slot_code(slot: Slot, function: str) -> list[str]:
    """`function` is the C expression for the slot in its table."""
    if conversion := direct_conversion(slot):
        types = ", ".join(each.type.name for each in slot.parameters)
        return [f"GETTER(get_{slot.function}, {function}, {types}, {borrows(slot)}, {conversion})"]
    return [*invoker(slot, function), *slot_definition(slot)]


def invoker(slot: Slot, function: str) -> list[str]:
    struct = f"arguments_{slot.function}"
    sizes, arguments = [], []
    for each in slot.parameters:
        value = f"a->{each.name}"
        if isinstance(each.type, Record) and each.type.is_descriptor and each.passing == "in":
            sizes.append(f"  {value}.StructSize = sizeof {value};")
        elif each.passing == "in" and each.optional:
            arguments.append(f"is_absent(&{value}, sizeof {value}) ? NULL : &{value}")
            continue
        arguments.append(value if each.passing == "value" else f"&{value}")
    return [
        argument_struct(struct, slot),
        f'_Static_assert(sizeof({struct}) <= MAX_ARGUMENT_BYTES, "{slot.label} takes too much");',
        f"static NevercStatus invoke_{slot.function}(void *arguments) {{",
        f"  {struct} *a = arguments;",
        *sizes,
        f"  return {function}({', '.join(arguments)});",
        "}",
    ]


def slot_definition(slot: Slot) -> list[str]:
    struct = f"arguments_{slot.function}"
    parameters = slot.python_parameters()
    inputs = [member_entry(name, struct, path, member) for name, path, member in parameters]
    fields = (
        f'"{slot.python_name or slot.name}", invoke_{slot.function}, sizeof({struct})',
        member_array(inputs),
        plain_members(struct, slot.results),
        f".borrows = {borrows(slot)}, .blocks = {str('blocks' in slot.flags).lower()}",
        f".ends_transaction = {str(slot.python_name in ('commit', 'rollback')).lower()}",
        f".is_property = {str(slot.python_role == 'property').lower()}",
        f".can_wait_for_option = {str(slot.can_wait_for_option).lower()}",
    )
    lines = [f"static const slot_info slot_{slot.function} = {{{', '.join(fields)}}};"]
    if slot.python_role == "method" and not slot.python_name.startswith("__"):
        lines.append(f"METHOD(method_{slot.function}, slot_{slot.function})")
    return lines


def class_definition(abi: Abi, handle: Handle) -> str:
    properties, methods, special = "", "", ""
    for slot in abi.members_of(handle):
        name, doc, target = f'"{slot.python_name}"', c_string(slot.doc), f"&slot_{slot.function}"
        if direct_conversion(slot):
            properties += f"\n    {{{name}, get_{slot.function}, NULL, {doc}}},"
        elif slot.python_role == "property":
            properties += f"\n    {{{name}, get_property, NULL, {doc}, (void *){target}}},"
        elif slot.python_name in ("__str__", "__call__"):
            special += f", .{slot.python_name.strip('_')} = {target}"
        else:
            methods += f"\n    METHOD_ENTRY({name}, method_{slot.function}, {doc}),"
    if abi.is_transaction(handle):
        methods += "\n    TRANSACTION_METHODS,"
    extras = "".join(
        f'{{"{each.name}", "{each.module}"}}, ' for each in abi.conveniences_of(handle)
    )
    converters = "".join(f"&slot_{slot.function}, " for slot in abi.converters_to(handle))
    fields = (
        f'"neverc_plugin.objects.{handle.python_class}", "{handle.name}", {c_string(handle.doc)}',
        f"&class_{handle.base.python_class}" if handle.base else "NULL",
        f"(PyGetSetDef[]){{{properties} {{}}}}",
        f"(PyMethodDef[]){{{methods} {{}}}}",
        f"(const convenience_info[]){{{extras}{{}}}}",
        f"(const slot_info *const[]){{{converters}NULL}}{special}",
    )
    return f"static class_info class_{handle.python_class} = {{{', '.join(fields)}}};"


def bridge_source(abi: Abi, digest: str) -> str:
    lines = [f"// {NOTICE}", '#include "python/abi_info.h"']
    lines += [f'#include "neverc/{header}"' for header in abi.headers]
    lines += [f"static class_info class_{each.python_class};" for each in abi.handles]
    types = [each for each in abi.types.values() if not getattr(each, "is_typedef", False)]
    lines += [f"extern type_info {info(each)};" for each in types]
    lines.append(f"const void *tables[{len(abi.tables)}];")
    callbacks = [each for each in types if isinstance(each, Callback)]
    lines += [line for callback in callbacks for line in trampoline(callback)]
    lines += [type_definition(each) for each in types]
    for index, table in enumerate(abi.tables):
        for slot in table.slots:
            if slot.python_role:
                lines += slot_code(slot, f"((const {table.struct} *)tables[{index}])->{slot.name}")
    lines += [class_definition(abi, each) for each in abi.handles]
    tables = "".join(f'{{"{t.name}", {t.version}, sizeof({t.struct})}}, ' for t in abi.tables)
    classes = "".join(f"&class_{each.python_class}, " for each in abi.handles)
    records = "".join(f"&{info(each)}, " for each in abi.records if each.tag == "record")
    return "\n".join(
        [
            *lines,
            f"const table_info table_infos[] = {{{tables}{{}}}};",
            f"class_info *const class_infos[] = {{{classes}NULL}};",
            f"type_info *const record_infos[] = {{{records}NULL}};",
            f'const char abi_digest[] = "{digest}";',
            "",
        ]
    )
