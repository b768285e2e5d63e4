"""Reads the public headers through libclang."""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import Path

from clang.cindex import Config, Cursor, CursorKind, Diagnostic, Index

from .model import (
    DOMAINS,
    Abi,
    Callback,
    Constant,
    DeclarationError,
    Enum,
    Handle,
    List,
    Member,
    Record,
    Slot,
    Table,
    Type,
    domain_of,
)

KINDS_PER_DOMAIN = 64

PLAIN_TAGS = {
    "bool": "bool",
    "double": "real",
    "const char *": "string",
    "void *": "pointer",
    "const void *": "pointer",
    **dict.fromkeys(("int8_t", "int16_t", "int32_t", "int64_t"), "signed"),
    **dict.fromkeys(("uint8_t", "uint16_t", "uint32_t", "uint64_t"), "unsigned"),
    **dict.fromkeys(("size_t", "uintptr_t"), "unsigned"),
}

BASE_TAGS = {
    "NevercName": "name",
    "NevercPhase": "phase",
    "NevercPath": "path",
    "NevercBytes": "bytes",
    "NevercText": "text",
    "NevercInteger": "integer",
    "NevercVariant": "variant",
    "NevercHandle": "any",
}


def notes_of(cursor: Cursor) -> dict[str, str]:
    """The annotations of a declaration: each one's first word, and the rest."""
    children = cursor.get_children()
    texts = [each.spelling for each in children if each.kind == CursorKind.ANNOTATE_ATTR]
    return {text.partition(" ")[0]: text.partition(" ")[2] for text in texts}


def doc_of(cursor: Cursor) -> str:
    lines = (cursor.raw_comment or "").splitlines()
    return "\n".join(re.sub(r"^\s*///<? ?", "", line) for line in lines)


def children_of(cursor: Cursor, kind: CursorKind) -> list[Cursor]:
    return [each for each in cursor.get_children() if each.kind == kind]


class Reader:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.abi = Abi(types={name: Type(name, tag) for name, tag in PLAIN_TAGS.items()})
        self.header = ""

    def add(self, cursor: Cursor, declared: Type) -> None:
        declared.header, declared.doc = self.header, declared.doc or doc_of(cursor)
        self.abi.types[declared.name] = declared

    def resolve(self, spelling: str) -> tuple[Type, str]:
        """The type that a spelling names, and how it is passed."""
        types = self.abi.types
        spelling = spelling.replace("_Bool", "bool")
        if spelling in types:
            return types[spelling], "value"
        pointee = spelling.removesuffix("*").strip()
        if spelling.endswith("*") and pointee in types:
            return types[pointee], "out"
        if spelling.endswith("*") and pointee.removeprefix("const ") in types:
            return types[pointee.removeprefix("const ")], "in"
        raise DeclarationError(f"the type '{spelling}' is not one that the ABI uses")

    def member(self, cursor: Cursor, owner: str) -> Member:
        """Each callback field gets a type of its own, and with it its own trampoline."""
        name, passing = cursor.spelling, "value"
        if "(*)" in cursor.type.spelling:
            declared: Type = self.callback(cursor, owner + name)
        else:
            declared, passing = self.resolve(cursor.type.spelling)
            if isinstance(declared, Callback):
                declared = replace(declared, name=owner + name, is_typedef=False)
                self.add(cursor, declared)
        if isinstance(declared, Callback) and not owner:
            raise DeclarationError(f"{name}: a callback belongs in a descriptor")
        notes = notes_of(cursor)
        flags = {"optional": "optional" in notes, "spread": "spread" in notes}
        default = notes.get("default")
        return Member(name, declared, passing, **flags, default=default, doc=doc_of(cursor))

    def parameters(self, cursor: Cursor) -> list[Member]:
        found = [self.member(each, "") for each in children_of(cursor, CursorKind.PARM_DECL)]
        if not all(each.name for each in found):
            raise DeclarationError(f"{cursor.spelling}: every parameter needs a name")
        return found

    def callback(self, cursor: Cursor, name: str) -> Callback:
        callback = Callback(name, "callback", parameters=self.parameters(cursor))
        callback.is_typedef = cursor.kind == CursorKind.TYPEDEF_DECL
        if not callback.parameters or callback.parameters[0].type.name != "void *":
            raise DeclarationError(f"{name}: a callback takes `void *user_data` first")
        scope = callback.parameters[1].type if callback.parameters[1:] else None
        if not isinstance(scope, Handle) or scope.root.name != "NevercScope":
            raise DeclarationError(f"{name}: a callback takes its frame or context second")
        self.add(cursor, callback)
        return callback

    def slot(self, cursor: Cursor, table: str) -> Slot:
        notes = notes_of(cursor)
        role = next((each for each in ("property", "method", "converter") if each in notes), "")
        slot = Slot(cursor.spelling, "slot", self.header, doc_of(cursor), self.parameters(cursor))
        slot.table, slot.flags = table, frozenset(notes)
        slot.python_role, slot.python_name = role, notes.get(role, "")
        if not slot.doc:
            raise DeclarationError(f"{slot.label} needs a /// comment")
        if role in ("property", "method") and not isinstance(slot.parameters[0].type, Handle):
            raise DeclarationError(f"{slot.label}: a {role} takes a typed handle first")
        if role in ("property", "converter") and not (len(slot.inputs) == 1 and slot.results):
            raise DeclarationError(f"{slot.label}: a {role} has one input, and a result")
        return slot

    def table(self, cursor: Cursor, note: str) -> None:
        name, python_name, version = note.split()
        module, attribute = python_name.split(".")
        header, *fields = children_of(cursor, CursorKind.FIELD_DECL)
        if header.spelling != "Header":
            raise DeclarationError(f"{name} must start with `NevercTableHeader Header;`")
        slots = [self.slot(each, name) for each in fields]
        place = (self.header, doc_of(cursor))
        table = Table(name, cursor.spelling, module, attribute, int(version), *place, slots)
        self.abi.tables.append(table)

    def struct(self, cursor: Cursor) -> None:
        name, notes = cursor.spelling, notes_of(cursor)
        if "table" in notes:
            self.table(cursor, notes["table"])
        elif "handle" in notes:
            python_class, lifetime, *located = notes["handle"].split()
            self.add(cursor, Handle(name, "handle", "", "", python_class, lifetime, bool(located)))
        elif "list" in notes:
            self.add(cursor, List(name, "list", item=self.resolve(notes["list"])[0]))
        else:
            self.record(cursor)

    def record(self, cursor: Cursor) -> None:
        name = cursor.spelling
        fields = [self.member(each, name) for each in children_of(cursor, CursorKind.FIELD_DECL)]
        record = Record(name, BASE_TAGS.get(name, "record"), fields=fields)
        if record.tag == "record" and any(each.passing != "value" for each in fields):
            raise DeclarationError(f"{name}: a record holds values and lists, not pointers")
        has_callback = any(isinstance(each.type, Callback) for each in fields)
        if has_callback and not (record.is_descriptor and "UserData" in [f.name for f in fields]):
            raise DeclarationError(f"{name} has a callback, so it needs StructSize and UserData")
        self.add(cursor, record)

    def typedef(self, cursor: Cursor) -> None:
        name, notes = cursor.spelling, notes_of(cursor)
        underlying = cursor.underlying_typedef_type.spelling
        if "subhandle" in notes:
            base = self.abi.types[underlying]
            assert isinstance(base, Handle)
            handle = Handle(name, "handle", "", "", notes["subhandle"], base.lifetime, base=base)
            base.children.append(handle)
            self.add(cursor, handle)
        elif "enum" in notes or "flags" in notes:
            self.add(cursor, Enum(name, "enum" if "enum" in notes else "flags"))
        elif "(*)" in underlying:
            self.callback(cursor, name)
        elif name in self.abi.types:
            self.abi.types[name].doc = self.abi.types[name].doc or doc_of(cursor)
        elif name in BASE_TAGS:
            self.add(cursor, Type(name, BASE_TAGS[name]))

    def enum(self, cursor: Cursor) -> None:
        items = children_of(cursor, CursorKind.ENUM_CONSTANT_DECL)
        constants = [Constant(each.spelling, each.enum_value, doc_of(each)) for each in items]
        self.abi.constants += constants
        owner = self.abi.types.get(cursor.spelling.removesuffix("Values"))
        if isinstance(owner, Enum):
            owner.constants, owner.doc = constants, owner.doc or doc_of(cursor)

    def declaration(self, cursor: Cursor) -> None:
        path = Path(cursor.location.file.name)
        if not path.is_relative_to(self.root):
            return
        self.header = path.relative_to(self.root).as_posix()
        try:
            if cursor.kind == CursorKind.STRUCT_DECL and cursor.is_definition():
                self.struct(cursor)
            elif cursor.kind == CursorKind.TYPEDEF_DECL:
                self.typedef(cursor)
            elif cursor.kind == CursorKind.ENUM_DECL:
                self.enum(cursor)
        except DeclarationError as error:
            raise DeclarationError(f"{path}:{cursor.location.line}: {error}") from None


def number_kinds(abi: Abi) -> None:
    """Gives each domain its own range, so that a new kind recompiles only that domain."""
    for index, domain in enumerate(DOMAINS):
        roots = [each for each in abi.handles if not each.base and domain_of(each.header) == domain]
        kinds = [kind for root in roots for kind in root.family()]
        if len(kinds) >= KINDS_PER_DOMAIN:
            raise DeclarationError(f"the domain {domain} has too many kinds of handle")
        for offset, kind in enumerate(kinds, 1):
            kind.number = index * KINDS_PER_DOMAIN + offset


def read_headers(include: Path) -> Abi:
    root = include / "neverc"
    # plugin.h declares no type, and includes the generated phases.h.
    names = [path.relative_to(root).as_posix() for path in root.rglob("*.h")]
    names.remove("plugin.h")
    names.sort(key=lambda name: (DOMAINS.index(domain_of(name)), name))
    text = "".join(f'#include "neverc/{name}"\n' for name in names)
    if not Config.loaded:
        Config.set_library_file("libclang-22.so.22")
    flags = ["-std=c11", "-ffreestanding", "-DNEVERC_GENERATOR", f"-I{include}"]
    unit = Index.create().parse("abi.c", flags, [("abi.c", text)])
    errors = [str(each) for each in unit.diagnostics if each.severity >= Diagnostic.Error]
    if errors:
        raise DeclarationError("\n".join(errors))
    reader = Reader(root)
    for cursor in unit.cursor.get_children():
        reader.declaration(cursor)
    for name in names:
        included = re.findall(r'^#include "neverc/(.+)"', (root / name).read_text(), re.MULTILINE)
        reader.abi.headers[name] = [each for each in included if each in names]
    reader.abi.tables.sort(key=lambda table: DOMAINS.index(table.module))
    number_kinds(reader.abi)
    return reader.abi
