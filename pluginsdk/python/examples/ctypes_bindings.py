"""Writes a Python module that calls a C library through ctypes.

    neverc -fplugin=ctypes_bindings.py --bindings=shapes.py -fsyntax-only shapes.h

The module has the enum constants, structs and unions that the unit declares outside system
headers. Its `load(path)` opens the library and gives each function its signature.
"""

from __future__ import annotations

import keyword

from neverc_plugin import Plugin, phases
from neverc_plugin.objects import Context, CType, Frame, Node

SCALARS = {
    "_Bool": "c_bool",
    "bool": "c_bool",
    "char": "c_char",
    "float": "c_float",
    "double": "c_double",
    "long double": "c_longdouble",
}


class NoEquivalentError(Exception):
    """ctypes cannot describe a type."""


def python_name(name: str) -> str:
    return f"{name}_" if keyword.iskeyword(name) else name


class Module:
    def __init__(self) -> None:
        self.lines = ["import ctypes", ""]
        self.signatures: list[str] = []
        self.classes: dict[Node, str] = {}
        self.completed: set[Node] = set()

    def spell(self, c_type: CType, *, behind_pointer: bool = False) -> str:
        c_type = c_type.canonical.unqualified
        if c_type.is_void:
            return "None"
        if c_type.is_pointer:
            return self.pointer(c_type.pointee.canonical.unqualified)
        if c_type.is_array:
            return f"({self.spell(c_type.element)} * {c_type.length if c_type.has_size else 0})"
        if c_type.is_record and (record := c_type.declaration):
            return self.declare(record) if behind_pointer else self.complete(record)
        if scalar := SCALARS.get(str(c_type)):
            return f"ctypes.{scalar}"
        if c_type.is_integer and c_type.size <= 8:
            return f"ctypes.c_{'int' if c_type.is_signed else 'uint'}{c_type.size * 8}"
        raise NoEquivalentError(f"ctypes has no '{c_type}'")

    def pointer(self, pointee: CType) -> str:
        if pointee.is_function:
            signature = ", ".join(map(self.spell, (pointee.return_type, *pointee.parameters)))
            return f"ctypes.CFUNCTYPE({signature})"
        if plain := {"void": "c_void_p", "char": "c_char_p"}.get(str(pointee)):
            return f"ctypes.{plain}"
        return f"ctypes.POINTER({self.spell(pointee, behind_pointer=True)})"

    def declare(self, record: Node) -> str:
        if record not in self.classes:
            tag = record.name or len(self.classes)
            name = python_name(record.typedef_name or f"{record.tag}_{tag}")
            base = "Union" if record.tag == "union" else "Structure"
            self.lines.append(f"class {name}(ctypes.{base}): pass")
            self.classes[record] = name
        return self.classes[record]

    def complete(self, record: Node) -> str:
        name = self.declare(record)
        if record in self.completed:
            return name
        fields, anonymous = [], []
        for index, field in enumerate(record.fields):
            label = field.name or f"_{index}"
            if field.is_bit_field and not field.bit_width:
                raise NoEquivalentError("ctypes has no bit-field of zero width")
            width = f", {field.bit_width}" if field.is_bit_field else ""
            fields.append(f"({label!r}, {self.spell(field.type)}{width})")
            anonymous += [label] if field.is_anonymous else []
        self.completed.add(record)
        if any(field.type.alignment > record.type.alignment for field in record.fields):
            self.lines.append(f"{name}._pack_ = {record.type.alignment}")
        if anonymous:
            self.lines.append(f"{name}._anonymous_ = {anonymous}")
        self.lines.append(f"{name}._fields_ = [{', '.join(fields)}]")
        # Where ctypes lays a record out differently, the import fails.
        self.lines.append(f"assert ctypes.sizeof({name}) == {record.type.size}")
        return name

    def add(self, node: Node) -> None:
        name = python_name(node.name or "")
        if node.kind == "EnumConstantDecl":
            self.lines.append(f"{name} = {node.value}")
        elif node.kind == "RecordDecl" and node.is_definition:
            self.complete(node)
        elif node.kind == "TypedefDecl" and node.type.is_record:
            self.lines.append(f"{name} = {self.spell(node.type, behind_pointer=True)}")
        elif node.linkage == "external" and node == node.first_declaration and not node.is_inline:
            result = self.spell(node.type.return_type)
            parameters = ", ".join(map(self.spell, node.type.parameters))
            self.signatures.append(f"({node.name!r}, {result}, [{parameters}], {node.comment!r})")

    def text(self) -> str:
        table = "".join(f"    {signature},\n" for signature in self.signatures)
        return "\n".join([*self.lines, f"\nFUNCTIONS = [\n{table}]", LOADER])


LOADER = """

def load(path):
    library = ctypes.CDLL(path)
    for name, result, parameters, comment in FUNCTIONS:
        if function := getattr(library, name, None):
            function.restype, function.argtypes, function.__doc__ = result, parameters, comment
    return library
"""


@Plugin(id="com.example.ctypes-bindings", name="ctypes bindings", version="1.0.0")
class CtypesBindings:
    def register(self, ctx: Context) -> None:
        ctx.option(
            "--bindings",
            kind="separate",
            value_type="path",
            required=True,
            help="The Python module to write",
        )
        ctx.observer(phases.SEMA_ANALYZE, when="after_commit", fn=self.write)

    def write(self, frame: Frame) -> None:
        module = Module()
        kinds = ("EnumConstantDecl", "RecordDecl", "TypedefDecl", "FunctionDecl")
        for node in frame.unit.walk(kinds, system_headers=False):
            if node.ancestor("FunctionDecl"):
                continue
            try:
                module.add(node)
            except NoEquivalentError as reason:
                frame.emit_warning(f"left out of the bindings: {reason}", code=1, at=node)
        frame.write_output(frame.option_value("--bindings"), module.text())
