"""Writes the type stubs of the object layer."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable

from .frames import PHASE_OF_REGISTRATION, frame_class, member_groups, phase_frame_classes
from .model import (
    PYTHON_NOTICE,
    Abi,
    Callback,
    Convenience,
    Enum,
    Handle,
    List,
    Member,
    Record,
    Slot,
    Type,
)
from .schema import Phase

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
from collections.abc import Callable, Iterable, Iterator, Mapping, MutableMapping, Sequence
from os import PathLike
from typing import Any, Generic, Literal, NamedTuple, Self, TypeVar, overload

from neverc_plugin import ffi as _ffi
from neverc_plugin import names as _names
from neverc_plugin._descriptors import Interface, Phase
{{imports}}

_Item = TypeVar("_Item", covariant=True)
_Callback = TypeVar("_Callback", bound=Callable[..., object])
_Frame = TypeVar("_Frame", covariant=True)

class _PhaseOf(Phase, Generic[_Frame]):
    """A phase whose frame is known to have this type."""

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


def with_names(annotation: str, member: Member) -> str:
    """Narrows the `str` of a result whose strings are from a closed set."""
    return annotation.replace("str", f"_names.{member.name_set}") if member.name_set else annotation


def with_suggested_names(annotation: str, member: Member) -> str:
    """An argument may be any `str`, as it often comes from a table. The compiler checks it."""
    either = f"_names.{member.name_set} | str"
    return annotation.replace("str", either) if member.name_set else annotation


def result_annotation(member: Member) -> str:
    nullable = member.optional and member.type.tag not in ("bool", "signed", "unsigned", "real")
    nullable &= member.type.tag not in ("list", "enum", "flags", "variant")
    return with_names(result_type(member.type), member) + (" | None" if nullable else "")


def returned(annotations: list[str]) -> str:
    if len(annotations) > 1:
        return f"tuple[{', '.join(annotations)}]"
    return annotations[0] if annotations else "None"


def class_lines(name: str, bases: str, doc: str, members: Iterable[list[str]]) -> list[str]:
    body = [line for member in members for line in member]
    return ["", f"class {name}({bases}):", *docstring(doc, " " * 4), *body]


def convenience(member: Convenience) -> list[str]:
    if member.attribute_type is None:
        return [f"    {member.name} = _{member.module}_conveniences.{member.name}"]
    if member.writable:
        return [f"    {member.name}: {member.attribute_type}", *docstring(member.doc, " " * 4)]
    getter = f"    def {member.name}(self) -> {member.attribute_type}:"
    return ["    @builtins.property", getter, *docstring(member.doc or member.name, " " * 8)]


class Stubs:
    def __init__(self, abi: Abi, phases: list[Phase]) -> None:
        self.abi = abi
        self.phases = phases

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

    def parameter_type(self, member: Member, frame: str) -> str:
        """With a type for the frame, the phase and the callback must agree on it."""
        annotation = self.input_type(member.type)
        if frame and member.type.tag == "phase":
            return f"_PhaseOf[{frame}]"
        if frame and isinstance(member.type, Callback):
            return annotation.replace("[[Frame", f"[[{frame}")
        return with_suggested_names(annotation, member)

    def parameters(self, slot: Slot, *, without: str = "", frame: str = "") -> str:
        found, keyword_only, defaults = ["self"], False, False
        for name, _, member in slot.python_parameters():
            if member.spread and isinstance(member.type, List):
                found.append(
                    f"*{name}: {with_suggested_names(self.input_type(member.type.item), member)}"
                )
                keyword_only = True
                continue
            if not keyword_only and (name == without or (defaults and not member.omittable)):
                found.append("*")
                keyword_only = True
            if name != without:
                defaults |= member.omittable
                suffix = " | None = ..." if member.omittable else ""
                found.append(f"{name}: {self.parameter_type(member, frame)}{suffix}")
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
            overloads = ["    @overload", *lines, "    @overload", *second]
            return [*self.with_phase_frame(slot, result), *overloads]
        return lines

    def with_phase_frame(self, slot: Slot, result: str) -> list[str]:
        """The overload of a registration whose callback takes just the frame of its phase."""
        if any(each.type.tag == "phase" for _, _, each in slot.python_parameters()):
            frame = "_Frame"
        elif slot.python_name in PHASE_OF_REGISTRATION:
            frame = frame_class(PHASE_OF_REGISTRATION[slot.python_name])
        else:
            return []
        parameters = self.parameters(slot, frame=frame)
        if parameters == self.parameters(slot):
            return []
        signature = f"    def {slot.python_name}({parameters}) -> {result}:"
        return ["    @overload", signature, *docstring(slot.doc, " " * 8)]

    def members(self, handle: Handle) -> dict[str, list[str]]:
        """The lines of each member that the class itself declares."""
        found = {slot.python_name: self.member(slot) for slot in self.abi.members_of(handle)}
        if self.abi.is_transaction(handle):
            found["__enter__"] = ["    def __enter__(self) -> Self: ..."]
            found["__exit__"] = ["    def __exit__(self, *exception: object) -> None: ..."]
        return found | {each.name: convenience(each) for each in self.abi.conveniences_of(handle)}

    def handle_class(self, handle: Handle) -> list[str]:
        base = handle.base.python_class if handle.base else "Object"
        members = self.members(handle)
        if handle.python_class == "Frame":
            return self.frame_classes(base, members)
        return class_lines(handle.python_class, base, handle.doc or handle.name, members.values())

    def frame_classes(self, base: str, members: dict[str, list[str]]) -> list[str]:
        groups, lines = member_groups(self.phases), []
        for group, names in groups.items():
            lines += class_lines(group, "BaseFrame", "", [members.pop(name) for name in names])
        lines += class_lines("BaseFrame", base, "What every phase's frame holds.", members.values())
        everything = "The frame of any phase. A phase's own type has only what that phase holds."
        lines += class_lines("Frame", ", ".join(groups), everything, [])
        return lines + phase_frame_classes(self.phases)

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
