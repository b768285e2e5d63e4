"""Writes the type stubs of the object layer."""

from __future__ import annotations

import textwrap

from .model import PYTHON_NOTICE, Abi, Callback, Enum, Handle, List, Member, Record, Slot, Type

PLAIN = {
    "bool": "bool",
    "real": "float",
    "bytes": "bytes",
    "variant": "Any",
    "any": "Object",
    **dict.fromkeys(("signed", "unsigned", "integer", "pointer"), "int"),
    **dict.fromkeys(("string", "name", "text", "path"), "str"),
}

PRELUDE = f'''\
{PYTHON_NOTICE}
"""The classes of the object layer."""

import builtins
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from os import PathLike
from typing import Any, Literal, NamedTuple, Self, TypeVar, overload

from neverc_plugin import ffi as _ffi
from neverc_plugin._descriptors import Interface, Phase
{{imports}}

_Item = TypeVar("_Item", covariant=True)
_Callback = TypeVar("_Callback", bound=Callable[..., object])

class Object:
    """A checked reference to something in the compiler. It compares and hashes by that thing."""

class Collection(Sequence[_Item]):
    """The objects that were in a container. Iterating skips those that have been erased since."""
    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[_Item]: ...
    @overload
    def __getitem__(self, index: int) -> _Item: ...
    @overload
    def __getitem__(self, index: slice) -> Collection[_Item]: ...
'''


def docstring(text: str, indent: str) -> list[str]:
    quoted = '"""' + text.replace("\\", "\\\\").replace('"', '\\"') + '"""'
    return [textwrap.indent(quoted, indent)] if text else []


def choices(declared: Enum) -> str:
    return f"Literal[{', '.join(map(repr, declared.python_names()))}]"


def result_type(declared: Type) -> str:
    if isinstance(declared, Handle) or (isinstance(declared, Record) and declared.tag == "record"):
        return declared.python_class
    if isinstance(declared, List):
        item = result_type(declared.item)
        return f"Collection[{item}]" if declared.item.tag == "handle" else f"tuple[{item}, ...]"
    if isinstance(declared, Enum):
        return choices(declared) if declared.tag == "enum" else f"tuple[{choices(declared)}, ...]"
    return "Phase" if declared.tag == "phase" else PLAIN[declared.tag]


def result_annotation(member: Member) -> str:
    nullable = member.optional and member.type.tag not in ("bool", "signed", "unsigned", "real")
    nullable &= member.type.tag not in ("list", "enum", "flags", "variant")
    return result_type(member.type) + (" | None" if nullable else "")


def returned(annotations: list[str]) -> str:
    if len(annotations) > 1:
        return f"tuple[{', '.join(annotations)}]"
    return annotations[0] if annotations else "None"


class Stubs:
    def __init__(self, abi: Abi) -> None:
        self.abi = abi

    def input_type(self, declared: Type) -> str:
        if isinstance(declared, Handle):
            plain = [slot.inputs[0].type for slot in self.abi.converters_to(declared)]
            return " | ".join([declared.python_class, *map(self.input_type, plain)])
        if isinstance(declared, List):
            return self.list_input(declared.item)
        if isinstance(declared, Callback):
            return self.callback(declared)
        if isinstance(declared, Enum) and declared.tag == "flags":
            return f"{choices(declared)} | Iterable[{choices(declared)}]"
        if declared.tag == "record":
            return f"{result_type(declared)} | tuple[Any, ...] | dict[str, Any]"
        wider = {"text": " | bytes", "phase": " | Interface | str", "path": " | PathLike[str]"}
        return result_type(declared) + wider.get(declared.tag, "")

    def list_input(self, item: Type) -> str:
        annotation = f"Iterable[{self.input_type(item)}]"
        if isinstance(item, Record) and len(item.fields) == 2 and item.tag == "record":
            return f"{annotation} | Mapping[Any, Any]"
        return f"{annotation} | {item.python_class}" if isinstance(item, Handle) else annotation

    def callback(self, callback: Callback) -> str:
        results = [
            self.input_type(each.type) + (" | None" if each.optional else "")
            for each in callback.results
        ]
        inputs = f"[{', '.join(map(result_annotation, callback.inputs[1:]))}]"
        spreads = any(each.spread for each in callback.inputs)
        return f"Callable[{'...' if spreads else inputs}, {returned(results)}]"

    def parameters(self, slot: Slot, *, without: str = "") -> str:
        found, keyword_only, defaults = ["self"], False, False
        for name, _, member in slot.python_parameters():
            if member.spread and isinstance(member.type, List):
                found.append(f"*{name}: {self.input_type(member.type.item)}")
                keyword_only = True
                continue
            if not keyword_only and (name == without or (defaults and not member.omittable)):
                found.append("*")
                keyword_only = True
            if name != without:
                defaults |= member.omittable
                suffix = " | None = ..." if member.omittable else ""
                found.append(f"{name}: {self.input_type(member.type)}{suffix}")
        if slot.can_wait_for_option:
            found += ["*"] * (not keyword_only) + ["enabled_by: Iterable[str] | None = ..."]
        return ", ".join(found).removesuffix(", *")

    def member(self, slot: Slot) -> list[str]:
        result = returned([result_annotation(each) for each in slot.results])
        body = docstring(slot.doc, " " * 8)
        lines = [f"    def {slot.python_name}({self.parameters(slot)}) -> {result}:", *body]
        if slot.python_role == "property":
            return ["    @builtins.property", *lines]
        if any(name == "fn" and not each.optional for name, _, each in slot.python_parameters()):
            decorator = (
                f"({self.parameters(slot, without='fn')}) -> Callable[[_Callback], _Callback]"
            )
            second = [f"    def {slot.python_name}{decorator}:", *body]
            return ["    @overload", *lines, "    @overload", *second]
        return lines

    def handle_class(self, handle: Handle) -> list[str]:
        base = handle.base.python_class if handle.base else "Object"
        lines = ["", f"class {handle.python_class}({base}):"]
        lines += docstring(handle.doc or handle.name, " " * 4)
        lines += [line for slot in self.abi.members_of(handle) for line in self.member(slot)]
        if self.abi.is_transaction(handle):
            lines += ["    def __enter__(self) -> Self: ..."]
            lines += ["    def __exit__(self, *exception: object) -> None: ..."]
        for each in self.abi.conveniences_of(handle):
            if each.attribute_type is None:
                lines.append(f"    {each.name} = _{each.module}_conveniences.{each.name}")
            elif each.writable:
                lines += [f"    {each.name}: {each.attribute_type}", *docstring(each.doc, " " * 4)]
            else:
                lines += ["    @builtins.property"]
                lines += [f"    def {each.name}(self) -> {each.attribute_type}:"]
                lines += docstring(each.doc or each.name, " " * 8)
        return lines

    def record_class(self, record: Record) -> list[str]:
        lines = ["", f"class {record.python_class}(NamedTuple):", *docstring(record.doc, " " * 4)]
        for name, member in record.python_fields():
            ignore = "  # type: ignore[assignment]" if hasattr(tuple, name) else ""
            lines += [f"    {name}: {result_annotation(member)}{ignore}"]
            lines += docstring(member.doc, " " * 4)
        return lines

    def text(self) -> str:
        modules = sorted({each.module for each in self.abi.conveniences})
        template = "from neverc_plugin._conveniences import {0} as _{0}_conveniences"
        lines = [PRELUDE.format(imports="\n".join(map(template.format, modules))).rstrip()]
        lines += [line for handle in self.abi.handles for line in self.handle_class(handle)]
        for record in self.abi.records:
            if record.tag == "record" and not record.is_descriptor:
                lines += self.record_class(record)
        return "\n".join([*lines, ""])
