"""Writes a Python module that calls a C library through ctypes.

    neverc -fplugin=ctypes_bindings.py --bindings=shapes.py -fsyntax-only shapes.h

The module has the constants and types that the unit declares outside system headers, and the
structs that those need. Its `load(path)` opens the library, with each function and variable typed.
What ctypes cannot express is left out with a warning. A name that Python cannot take gets a `_`.

Every offset is the compiler's: ctypes places bit-fields and packed fields by rules of its own.
A struct is made with C's alignment, but an array that Python makes is aligned to 16 bytes at most.
"""

from __future__ import annotations

import itertools
import keyword
import platform
import re
import sys
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager

from neverc_plugin import Context, CType, Frame, Node, Plugin, phases

SCALARS = {
    "_Bool": "c_bool",
    "bool": "c_bool",
    "char": "c_char",
    "float": "c_float",
    "double": "c_double",
}
LONG_DOUBLE_DIGITS = {"x86_64": 64, "aarch64": 113}
WORD_REGISTER = re.compile(r"R\w+|X\d+|XMM\d+")
MODULE_NAMES = re.compile(r"ctypes|load|FUNCTIONS|VARIABLES|LEFT_OUT|_c|_support|__\w*[^_]__")


class NoEquivalentError(Exception):
    """ctypes cannot describe something."""


def is_word(c_type: CType) -> bool:
    return c_type.is_integer and c_type.size <= 8 and c_type.kind != "BitIntType"


def encoded(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


class Module:
    def __init__(self, frame: Frame) -> None:
        self.frame = frame
        self.is_host = re.fullmatch(
            rf"{platform.machine()}-\w+-linux-(gnu|musl)", frame.target_triple
        )
        self.classes: dict[Node, str] = {}
        self.plain: dict[Node, bool] = {}
        self.renamed: dict[str, str] = {}
        self.made_up_names: set[str] = set()
        self.wanted: list[Node] = []
        self.defined: set[Node] = set()
        # The parts of the module, in their order.
        self.declarations: list[str] = []
        self.definitions: list[str] = []
        self.functions: list[str] = []
        self.variables: list[str] = []
        self.left_out: list[str] = []
        self.constants: list[str] = []

    def predefined(self, name: str) -> object:
        expression = self.frame.macro_expression(name)
        return expression.evaluate() if expression else None

    @contextmanager
    def leaving_out(self, node: Node) -> Iterator[None]:
        try:
            yield
        except NoEquivalentError as reason:
            self.frame.emit_warning(f"left out of the bindings: {reason}", code=1, at=node)
            self.left_out += [repr(node.name)] if node.linkage else []

    # Names.

    def python_name(self, name: str) -> str:
        is_valid = name.isidentifier() and unicodedata.is_normalized("NFKC", name)
        if is_valid and not keyword.iskeyword(name) and not MODULE_NAMES.fullmatch(name):
            return name
        if name not in self.renamed:
            self.renamed[name] = self.made_up_name(f"{name}_")
        return self.renamed[name]

    def made_up_name(self, name: str) -> str:
        """The name, with as many underscores after it as keep it apart from all of C's."""
        name = unicodedata.normalize("NFKC", name)
        name = "".join(each if f"_{each}".isidentifier() else "_" for each in name)
        while name in self.made_up_names or self.frame.lookup(name) or self.frame.find_macro(name):
            name += "_"
        self.made_up_names.add(name)
        return name

    def symbol(self, node: Node) -> str:
        """The name for dlsym, which adds any prefix that the target gives to symbols."""
        prefix = self.frame.find_macro("__USER_LABEL_PREFIX__")
        return (node.symbol_name or "").removeprefix(prefix.body if prefix else "")

    # Types.

    def spell(self, c_type: CType) -> str:
        """The ctypes type of an object. The records that it is made of are defined first."""
        c_type = c_type.canonical.unqualified
        if c_type.is_void:
            return "None"
        if c_type.is_pointer:
            return self.pointer(c_type.pointee.unqualified)
        if c_type.is_array and not c_type.is_variably_modified:
            return f"({self.spell(c_type.element)} * {c_type.length if c_type.has_size else 0})"
        if c_type.is_record and c_type.declaration:
            return self.define(c_type.declaration)
        if c_type.kind == "AtomicType" and c_type.size == c_type.element.size:
            return self.spell(c_type.element)
        if scalar := SCALARS.get(str(c_type)):
            return f"ctypes.{scalar}"
        if is_word(c_type):
            return f"ctypes.c_{'int' if c_type.is_signed else 'uint'}{c_type.size * 8}"
        usual_digits = LONG_DOUBLE_DIGITS.get(platform.machine())
        if str(c_type) == "long double" and self.predefined("__LDBL_MANT_DIG__") == usual_digits:
            return "ctypes.c_longdouble"
        raise NoEquivalentError(f"ctypes has no '{c_type}'")

    def pointer(self, pointee: CType) -> str:
        if plain := {"void": "c_void_p", "char": "c_char_p"}.get(str(pointee)):
            return f"ctypes.{plain}"
        if pointee.is_record and pointee.declaration:
            return f"ctypes.POINTER({self.declare(pointee.declaration)})"
        try:
            if pointee.is_function:
                return f"ctypes.CFUNCTYPE({', '.join(self.signature(pointee, is_callback=True))})"
            return f"ctypes.POINTER({self.spell(pointee)})"
        except NoEquivalentError:
            return "ctypes.c_void_p"

    def signature(self, function: CType, *, is_callback: bool) -> list[str]:
        if function.calling_convention != "cdecl":
            raise NoEquivalentError(f"ctypes cannot call by '{function.calling_convention}'")
        types = (function.return_type, *function.parameters)
        return [self.passed(each.canonical.unqualified, is_callback) for each in types]

    def passed(self, c_type: CType, is_callback: bool) -> str:
        if c_type.is_record and (record := c_type.declaration):
            if self.is_plain(c_type):
                return self.declare(record)
            if not is_callback and (words := self.words(c_type)):
                return f"_c.carrier({self.declare(record)}, {words!r})"
        elif c_type.kind != "AtomicType":
            return self.spell(c_type)
        raise NoEquivalentError(f"ctypes cannot pass '{c_type}' by value")

    def is_plain(self, c_type: CType) -> bool:
        """Whether libffi, which knows only scalars and structs of them, sees the type as C does."""
        c_type = c_type.canonical.unqualified
        if not c_type.has_size or not c_type.size:
            return False
        if c_type.is_array:
            return not c_type.element.is_array and self.is_plain(c_type.element)
        if not (c_type.is_record and (record := c_type.declaration)):
            return is_word(c_type) or c_type.is_pointer or str(c_type) in SCALARS
        if record not in self.plain:
            fields = record.fields
            self.plain[record] = (
                record.tag == "struct"
                and all(self.is_plain(field.type) and not field.is_bit_field for field in fields)
                and all(field.alignment == field.type.canonical.alignment for field in fields)
                and c_type.alignment == max(field.alignment for field in fields)
            )
        return self.plain[record]

    def words(self, c_type: CType) -> str | None:
        """How C passes a record: "memory", or "i" and "f" for each register of 8 bytes."""
        if not (self.is_host and c_type.has_size and c_type.alignment <= 16):
            return None
        registers = self.frame.target.signature(c_type.function([c_type])).parameters[0].registers
        words = "".join("f" if each.startswith("XMM") else "i" for each in registers)
        if not all(map(WORD_REGISTER.fullmatch, registers)):
            return None
        if c_type.size > 16:
            return None if "f" in words else "memory"
        return words if c_type.alignment <= 8 and len(words) == (c_type.size + 7) // 8 else None

    # Records.

    def declare(self, record: Node) -> str:
        if record not in self.classes:
            if record.typedef_name:
                name = self.python_name(record.typedef_name)
            else:
                name = self.made_up_name(f"{record.tag}_{record.name or len(self.classes)}")
            base = "Union" if record.tag == "union" else "Structure"
            self.declarations.append(f"class {name}(_c.Record, ctypes.{base}): pass")
            self.classes[record] = name
            self.wanted.append(record)
        return self.classes[record]

    def define(self, record: Node) -> str:
        name = self.declare(record)
        if record.is_definition and record not in self.defined:
            self.defined.add(record)
            members = []
            for field in record.fields:
                with self.leaving_out(field):
                    if field.name or field.is_anonymous:
                        kind = self.member_kind(field)
                        members.append(f"    ({field.name!r}, {field.bit_offset}, {kind}),")
            shape = f"{record.type.size}, {record.type.alignment}, {self.is_plain(record.type)}"
            self.definitions += [f"_c.define({name}, {shape}, [", *members, "])"]
        return name

    def member_kind(self, field: Node) -> str:
        c_type = field.type.canonical.unqualified
        if field.is_bit_field or str(c_type).endswith("__int128"):
            kind = "signed" if c_type.is_signed else "unsigned"
            kind = "bool" if SCALARS.get(str(c_type)) == "c_bool" else kind
            return f"({field.bit_width}, {kind!r})"
        return self.spell(c_type)

    # Declarations.

    def add(self, node: Node) -> None:
        name = node.name or ""
        if node.kind == "RecordDecl":
            self.declare(node.type.canonical.declaration or node)
        elif node.kind == "TypedefDecl":
            self.add_typedef(name, node.underlying_type.canonical)
        elif node.kind == "EnumConstantDecl":
            self.constants.append(f"{self.python_name(name)} = {node.value}")
        elif node.kind == "FunctionDecl" and node.linkage == "external":
            self.add_function(node)
        elif node.storage_duration == "thread" and node.linkage == "external":
            raise NoEquivalentError("ctypes has no thread-local variables")
        elif node.linkage == "external" and not node.type.is_void:
            # An array of unknown length is reached through a pointer to its first element.
            decays = node.type.is_array and not node.type.has_size
            spelled = self.spell(node.type.element.pointer() if decays else node.type)
            self.variables.append(f"({name!r}, {spelled}, {decays}, {self.symbol(node)!r})")
        elif node.kind == "VarDecl" and "const" in node.type.qualifiers and node.initializer:
            self.add_constant(name, node.initializer)

    def add_function(self, node: Node) -> None:
        result, *parameters = self.signature(node.type, is_callback=False)
        if self.is_host and any(each.is_record for each in node.type.parameters):
            # libffi copies all of such a struct to the place of R9, and so overwrites XMM0.
            for each in self.frame.target.signature(node.type).parameters:
                if each.registers[:1] == ("R9",) and each.registers[1:] not in ((), ("XMM0",)):
                    raise NoEquivalentError("ctypes mispasses a struct that starts in R9")
        has_prototype = node.type.canonical.kind == "FunctionProtoType"
        listed = f"[{', '.join(parameters)}]" if has_prototype else "None"
        self.functions.append(
            f"({node.name!r}, {result}, {listed}, {node.comment!r}, {self.symbol(node)!r})"
        )

    def add_typedef(self, name: str, c_type: CType) -> None:
        record = c_type.declaration if c_type.is_record else None
        if not record or record.typedef_name != name:
            spelled = self.pointer(c_type) if c_type.is_function else self.spell(c_type)
            self.definitions.append(f"{self.python_name(name)} = {spelled}")

    def add_constant(self, name: str, expression: Node) -> None:
        value, literal = expression.evaluate(), expression.stripped
        if value is None:
            return
        if isinstance(value, str):
            is_wide = literal.prefix in ("L", "u", "U")
            data = literal.data if literal.kind == "StringLiteral" else encoded(value)
            text = repr(value if is_wide else data)
        elif expression.type.is_pointer:
            text = f"ctypes.cast({value}, {self.spell(expression.type)})"
        else:
            text = re.sub("inf", "1e999", re.sub("nan", "1e999 * 0", repr(value)))
        self.constants.append(f"{self.python_name(name)} = {text}")

    def text(self) -> str:
        while self.wanted:
            self.define(self.wanted.pop())
        order = "big" if self.predefined("__BYTE_ORDER__") == 4321 else "little"
        machine = (order, self.frame.lookup_type("void *").size * 8)
        if machine != (sys.byteorder, sys.maxsize.bit_length() + 1):
            self.frame.emit_warning(
                "this machine is left out of the bindings: they import only in a"
                " {}-endian Python of {} bits".format(*machine),
                code=2,
            )
        lines = [SUPPORT, f"_c = _support{machine}", "", *self.declarations, *self.definitions]
        tables = (self.functions, self.variables, self.left_out)
        for name, rows in zip(("FUNCTIONS", "VARIABLES", "LEFT_OUT"), tables, strict=True):
            lines += [f"{name} = [", *(f"    {row}," for row in rows), "]"]
        return "\n".join([*lines, "load = _c.load", *self.constants, ""])


SUPPORT = '''\
import ctypes


def _support(byte_order, pointer_bits):
    # C's names may hide Python's own in the rest of this module, but not in here.
    import contextlib, keyword, sys, types
    from builtins import (
        AttributeError, ImportError, TypeError, ValueError, all, any, bool, bytearray, bytes,
        dir, enumerate, getattr, hasattr, int, isinstance, issubclass, len, max, min, property,
        setattr, staticmethod, super, tuple, type, vars, zip,
    )

    if (byte_order, pointer_bits) != (sys.byteorder, 8 * ctypes.sizeof(ctypes.c_void_p)):
        raise ImportError(f"made for a {byte_order}-endian machine of {pointer_bits} bits")
    ALIGNED = {ctypes.alignment(each): each for each in (
        ctypes.c_longdouble, ctypes.c_int64, ctypes.c_int32, ctypes.c_int16, ctypes.c_int8)}
    SPECIAL = {"_fields_", "_pack_", "_anonymous_", "_align_", "_layout_", "_abstract_",
               "_swappedbytes_", "_as_parameter_", "_check_retval_", "_members_", "_alignment_",
               "from_param", "from_address", "from_buffer", "from_buffer_copy", "in_dll",
               *dir(ctypes.Structure)}

    class Record:
        def __new__(cls, *values, **named):
            if not hasattr(cls, "_members_"):
                raise TypeError(f"{cls.__name__} is incomplete: only C can make one")
            if cls._alignment_ <= ctypes.alignment(cls):
                return super().__new__(cls)
            room = bytearray(ctypes.sizeof(cls) + cls._alignment_)
            start = ctypes.addressof(ctypes.c_char.from_buffer(room))
            return cls.from_buffer(room, -start % cls._alignment_)

        def __init__(self, *values, **named):
            if len(values) > len(self._members_):
                raise TypeError("too many initializers")
            for name, value in (*zip(self._members_, values), *named.items()):
                setattr(self, name, value)

    class Member(property):
        """A member that ctypes does not place itself. `offset` is that of its first byte."""

    def bit_field(start, width, kind):
        offset, size = start // 8, (start % 8 + width + 7) // 8
        shift = start % 8 if byte_order == "little" else -(start + width) % 8
        mask = (1 << width) - 1

        def read(self):
            data = ctypes.string_at(ctypes.addressof(self) + offset, size)
            return int.from_bytes(data, byte_order)

        def get(self):
            value = read(self) >> shift & mask
            if kind == "signed" and value >> width - 1:
                value -= 1 << width
            return bool(value) if kind == "bool" else value

        def put(self, value):
            value = bool(value) if kind == "bool" else value
            unit = read(self) & ~(mask << shift) | (value & mask) << shift
            ctypes.memmove(ctypes.addressof(self) + offset, unit.to_bytes(size, byte_order), size)

        member = Member(get, put)
        member.offset, member.size = offset, size
        return member

    def forward(holder, offset, name, inner):
        member = Member(lambda self: getattr(getattr(self, holder), name),
                        lambda self, value: setattr(getattr(self, holder), name, value))
        member.offset, member.size = offset + inner.offset, inner.size
        return member

    def packed(kind):
        body = {"_pack_": 1, "_layout_": "ms", "_fields_": [("value", kind)]}
        return type("packed", (ctypes.Structure,), body)

    def fill(cls, size, alignment, is_plain, slots):
        """Gives ctypes fields that it can only put at these offsets, with bytes in between."""
        fields, end = [], 0
        if issubclass(cls, ctypes.Union):
            fields, end = [("(bytes)", ctypes.c_uint8 * size)], size
        for name, offset, kind in slots:
            if offset > end + (-end % ctypes.alignment(kind) if is_plain else 0):
                fields.append((f"(before {name})", ctypes.c_uint8 * (offset - end)))
            fields.append((name, kind))
            end = max(end, offset + ctypes.sizeof(kind))
        if size > end + (-end % alignment if is_plain else 0):
            fields.append(("(tail)", ctypes.c_uint8 * (size - end)))
        widest = min(alignment, max(ALIGNED))
        if all(ctypes.alignment(kind) < widest for _, kind in fields):
            fields.append(("(alignment)", ALIGNED[widest] * 0))
        cls._fields_ = fields
        assert ctypes.sizeof(cls) == size, cls
        assert all(getattr(cls, name).offset == offset for name, offset, _ in slots), cls

    def define(cls, size, alignment, is_plain, members):
        """A member is (name, offset in bits, type), with (width, kind) for a bit-field's type."""
        taken, names, slots, others = {each[0] for each in members}, [], [], {}
        for index, (name, start, kind) in enumerate(members):
            if name is None:
                name = f"(member {index})"
                for each, inner in vars(kind).items():
                    if hasattr(inner, "offset") and each[0] != "(":
                        others[each] = forward(name, start // 8, each, inner)
            elif name in SPECIAL:
                while name in taken:
                    name += "_"
            names.append(name)
            if isinstance(kind, tuple):
                others[name] = bit_field(start, *kind)
            elif start // 8 % ctypes.alignment(kind) or ctypes.alignment(kind) > alignment:
                slots.append((f"(packed {index})", start // 8, holder := packed(kind)))
                others[name] = forward(f"(packed {index})", start // 8, "value", holder.value)
            else:
                slots.append((name, start // 8, kind))
        fill(cls, size, alignment, is_plain, slots)
        for name, member in others.items():
            setattr(cls, name, member)
        for name in {*names, *others} & {*keyword.kwlist}:
            # Not hasattr: a union's class would remember the miss.
            if f"{name}_" not in vars(cls):
                setattr(cls, f"{name}_", getattr(cls, name))
        cls._members_, cls._alignment_ = names, alignment

    def carrier(cls, words):
        """A struct with the bytes of `cls`, which libffi passes as C passes `cls`."""
        if words == "memory":
            kinds = [ctypes.c_uint8 * ctypes.sizeof(cls), ALIGNED[cls._alignment_] * 0]
        else:
            kinds = [ctypes.c_double if each == "f" else ctypes.c_uint64 for each in words]

        class Carrier(ctypes.Structure):
            _fields_ = [(f"word{index}", kind) for index, kind in enumerate(kinds)]

            def from_param(value):
                return Carrier.from_buffer_copy(bytes(cls.from_param(value)) + bytes(8))

            def _check_retval_(self):
                return cls.from_buffer_copy(self)

        return Carrier

    def lenient(kind):
        """As in C, a callback may be None, and a pointer to bytes may be given a string."""
        if issubclass(kind, ctypes._CFuncPtr):
            body = {key: getattr(kind, key) for key in ("_flags_", "_argtypes_", "_restype_")}
            accepted = type(None)
        elif kind is ctypes.POINTER(ctypes.c_uint8):
            body, accepted = {"_type_": ctypes.c_uint8}, bytes
        else:
            return kind
        body["from_param"] = staticmethod(
            lambda value: value if isinstance(value, accepted) else kind.from_param(value))
        return type(kind)(kind.__name__, (kind,), body)

    class Library(ctypes.CDLL):
        def __getattr__(self, name):
            if name in LEFT_OUT or any(name == row[0] for row in FUNCTIONS + VARIABLES):
                raise AttributeError(f"{name} is left out of the bindings, or not in the library")
            return super().__getattr__(name)

    def load(path):
        """Opens the library, with each of its functions and variables typed."""
        library, found = Library(path), {}
        for name, result, parameters, comment, symbol in FUNCTIONS:
            with contextlib.suppress(AttributeError):
                function = found[name] = library[symbol]
                function.restype, function.__doc__ = result, comment
                if parameters is not None:
                    function.argtypes = [lenient(each) for each in parameters]
        for name, kind, decays, symbol in VARIABLES:
            with contextlib.suppress(ValueError):
                address = ctypes.addressof(ctypes.c_char.in_dll(library, symbol))
                found[name] = ctypes.cast(address, kind) if decays else kind.from_address(address)
        vars(library).update(found)
        return library

    return types.SimpleNamespace(Record=Record, define=define, carrier=carrier, load=load)

'''


@Plugin(id="com.example.ctypes-bindings", name="ctypes bindings", version="1.0.0")
class CtypesBindings:
    def on_session_begin(self, ctx: Context) -> Iterator[int]:
        return itertools.count()

    def on_session_end(self, ctx: Context) -> None:
        # An error here also removes the module that the first file has written.
        if next(ctx.state) > 1:
            ctx.emit_error("--bindings takes one file: give it a header that includes the others")

    def register(self, ctx: Context) -> None:
        ctx.option(
            "--bindings",
            kind="separate",
            value_type="path",
            multiplicity="last_wins",
            required=True,
            help="The Python module to write",
        )
        ctx.observer(phases.SEMA_ANALYZE, when="after_commit", fn=self.write)

    def write(self, frame: Frame) -> None:
        if next(frame.session_state):
            return
        module = Module(frame)
        kinds = ("EnumConstantDecl", "RecordDecl", "TypedefDecl", "FunctionDecl", "VarDecl")
        # The last declaration of a thing knows the most about it.
        latest = {
            node.first_declaration: node
            for node in frame.unit.walk(kinds, system_headers=False)
            if node.kind != "ParmVarDecl" and not node.ancestor("FunctionDecl")
        }
        if any(node.is_invalid for node in latest.values()):
            return
        for node in latest.values():
            with module.leaving_out(node):
                module.add(node)
        for macro in frame.macros:
            if macro.is_predefined or not macro.location or macro.location.in_system_header:
                continue
            if expression := frame.macro_expression(macro.name):
                module.add_constant(macro.name, expression)
        frame.write_output(frame.option_value("--bindings"), module.text())
