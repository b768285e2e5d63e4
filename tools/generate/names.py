"""The closed sets of strings. Each is read from where it is defined, and becomes a `Literal`."""

from __future__ import annotations

import ctypes
import itertools
import re
import textwrap
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from tools.project import ROOT, run

from .model import Abi, DeclarationError, Member, Record, Slot
from .sdk import module

LLVM_INCLUDE = Path("/usr/lib/llvm-22/include")

Source = Callable[[Abi], Iterable[str]]


def string_literals(code: str) -> list[str]:
    return re.findall(r'"([^"\n]*)"', re.sub(r'"\s+"', "", code))


def expanded(code: str) -> list[str]:
    """The strings that are left once the preprocessor has read LLVM's lists into the code."""
    if "#include" in code:
        code = run("clang-22", "-E", "-P", f"-I{LLVM_INCLUDE}", "-", input=code)
    return string_literals(code)


@cache
def project_sources() -> list[Path]:
    return sorted([*ROOT.glob("neverc/**/*.c"), *ROOT.glob("llvm/*/*.cpp")])


def defined(name: str, file: str = "*") -> Source:
    """The words in a function or an array, ours unless the file's path is absolute."""
    function = rf"^\S[^\n;=]*\b{name}\([^;{{]*\{{\n.*?^\}}"
    array = rf"^\S[^\n;(]*\b{name}\[\w*\] =.*?\}};"

    def read(_: Abi) -> list[str]:
        ours = [each for each in project_sources() if each.match(file)]
        texts = [each.read_text() for each in ([Path(file)] if file.startswith("/") else ours)]
        pattern = re.compile(f"{function}|{array}", re.MULTILINE | re.DOTALL)
        found = [each for text in texts if name in text for each in pattern.findall(text)]
        if len(found) != 1:
            raise DeclarationError(f"{__file__}: '{name}' has {len(found)} definitions in {file}")
        return [each for each in expanded(found[0]) if each.isidentifier()]

    return read


def listed(header: str, *macros: str) -> Source:
    """The strings that these definitions of its macros make of one of Clang's lists."""
    code = "".join(f"#define {each}\n" for each in macros) + f'#include "clang/{header}"\n'
    return lambda _: expanded(code)


def documented(label: str) -> Source:
    """The strings in a public header's comment, for a set that no code of ours lists."""
    return lambda abi: string_literals(find_declaration(abi, label).doc)


def named_by_llvm(symbol: str) -> Source:
    """What a function of LLVM answers for 0, 1, 2..., until it calls a number invalid."""

    def read(_: Abi) -> list[str]:
        function = ctypes.CDLL("libLLVM-22.so")[symbol]
        # A StringRef comes back with its pointer first, and these point to whole C strings.
        function.restype = ctypes.c_char_p
        answers = (function(number).decode() for number in range(256))
        names = itertools.takewhile(lambda name: name != "<invalid operation>", answers)
        return [name for name in names if name.isidentifier() and name != "unknown"]

    return read


def find_declaration(abi: Abi, label: str) -> Slot | Member:
    """A slot as `TABLE.Slot`, or a field as `NevercRecord.Field`."""
    owner, _, name = label.partition(".")
    record = abi.types.get(owner)
    fields = record.fields if isinstance(record, Record) else []
    slots = [slot for slot in abi.slots if slot.table == owner]
    candidates: list[Slot | Member] = [*fields, *slots]
    for each in candidates:
        if each.name == name:
            return each
    raise DeclarationError(f"{__file__}: the headers have no {label}")


@dataclass
class NameSet:
    name: str
    sources: list[Source]
    # Slots that give one, fields that hold one, and parameters as `TABLE.Slot(parameter)`.
    uses: str


def documented_set(name: str, label: str, more_uses: str = "") -> NameSet:
    return NameSet(name, [documented(label)], f"{label} {more_uses}")


STATEMENTS = ("AST/StmtNodes.inc", "STMT(kind, base) #kind,")
DECLARATIONS = ("AST/DeclNodes.inc", 'DECL(kind, base) #kind "Decl",')
COMPARISONS = named_by_llvm("_ZN4llvm7CmpInst16getPredicateNameENS0_9PredicateE")
ATOMIC_OPERATIONS = named_by_llvm("_ZN4llvm13AtomicRMWInst16getOperationNameENS0_5BinOpE")
OPCODE_FLAGS = defined("engine_target_opcode_flag_name")

NAME_SETS = (
    NameSet("TaskKind", [defined("task_kind_name")], "CORE.GetTaskKind"),
    NameSet("Moment", [defined("scope_moment")], "CORE.GetWhen"),
    documented_set("RemarkKind", "DIAGNOSTICS.GetRemarkKind"),
    NameSet("PathEvent", [defined("sema_get_path_event")], "SEMA.GetPathEvent"),
    NameSet("SymbolicValueKind", [defined("sema_get_value_kind")], "SEMA.GetValueKind"),
    NameSet("JobKind", [defined("JOB_KINDS")], "DRIVER.GetJobKind"),
    documented_set("InputStep", "NevercInputFile.Steps"),
    documented_set("ConditionalDirective", "NevercConditional.Directive"),
    NameSet(
        "TokenKind",
        [
            listed(
                "Basic/TokenKinds.def",
                "TOK(name) #name,",
                "KEYWORD(name, flags) #name,",
                "ANNOTATION(name)",
            )
        ],
        "PREP.GetTokenKind",
    ),
    NameSet(
        "NodeKind",
        [
            listed(*STATEMENTS, "ABSTRACT_STMT(kind)"),
            listed(*DECLARATIONS, "ABSTRACT_DECL(kind)"),
            listed("Basic/AttrList.inc", 'ATTR(kind) #kind "Attr",'),
        ],
        "AST.GetKind",
    ),
    NameSet(
        "NodeClass",
        [defined("NAMES", "ast/kinds.c")],
        "AST.IsA(kinds) AST.Walk(kinds) AST_ANALYSIS.FindAncestor(kinds) "
        "NevercASTVisitorDescriptor.Kinds NevercASTEditorDescriptor.Kinds",
    ),
    documented_set("StorageClass", "AST.GetStorageClass"),
    documented_set("StorageDuration", "AST.GetStorageDuration"),
    NameSet("CLinkage", [defined("linkage", "ast/properties.cpp")], "AST.GetLinkage"),
    documented_set("Tag", "AST.GetTag"),
    documented_set("LiteralPrefix", "AST.GetPrefix"),
    NameSet(
        "Operator",
        [
            documented("AST.GetOperator"),
            listed(
                "AST/OperationKinds.def",
                "BINARY_OPERATION(name, text) text,",
                "UNARY_OPERATION(name, text) text,",
            ),
            listed("Basic/TokenKinds.def", "UNARY_EXPR_OR_TYPE_TRAIT(text, name, key) #text,"),
        ],
        "AST.GetOperator",
    ),
    NameSet(
        "CastKind",
        [listed("AST/OperationKinds.def", "CAST_OPERATION(name) #name,")],
        "AST.GetCastKind",
    ),
    NameSet("CTypeKind", [defined("ast_get_type_kind")], "AST.GetTypeKind"),
    documented_set("Qualifier", "AST.GetTypeQualifiers"),
    NameSet("IRTypeKind", [defined("kind_name", "ir/types.c")], "IR_CORE.GetTypeKind"),
    NameSet("IRValueKind", [defined("ir_kind_name")], "IR_CORE.GetValueKind"),
    NameSet(
        "IRLinkage",
        [defined("ir_linkage_name")],
        "IR_CORE.GetLinkage IR_BUILDER.SetLinkage(linkage) IR_BUILDER.AddFunction(linkage) "
        "IR_BUILDER.AddVariable(linkage)",
    ),
    NameSet(
        "IRVisibility",
        [defined("ir_visibility_name")],
        "IR_CORE.GetVisibility IR_BUILDER.SetVisibility(visibility)",
    ),
    NameSet(
        "IROpcode",
        [named_by_llvm("_ZN4llvm11Instruction13getOpcodeNameEj")],
        "IR_CORE.GetOpcode IR_CORE.FindInModule(opcodes) IR_CORE.FindInFunction(opcodes) "
        "IR_BUILDER.Binary(opcode) IR_BUILDER.Cast(opcode)",
    ),
    NameSet(
        "IRPredicate",
        [COMPARISONS, ATOMIC_OPERATIONS],
        "IR_CORE.GetPredicate IR_BUILDER.Icmp(predicate) IR_BUILDER.Fcmp(predicate) "
        "IR_BUILDER.AtomicRmw(operation)",
    ),
    NameSet(
        "IROrdering",
        [defined("toIRString", f"{LLVM_INCLUDE}/llvm/Support/AtomicOrdering.h")],
        "IR_CORE.GetOrdering IR_BUILDER.Load(ordering) IR_BUILDER.Store(ordering) "
        "IR_BUILDER.Fence(ordering) IR_BUILDER.AtomicRmw(ordering) IR_BUILDER.Cmpxchg(ordering)",
    ),
    NameSet(
        "Convention",
        [defined("convention_names"), defined("calling_convention_get_convention")],
        "CALLING_CONVENTION.GetConvention CALLING_CONVENTION.SetConvention(convention)",
    ),
    NameSet("OpcodeFlag", [OPCODE_FLAGS], "MC.GetFlags NevercOpcodeInfo.Flags"),
    documented_set("OpcodeOperandKind", "NevercOpcodeOperand.Kind"),
    NameSet("MachineFlag", [OPCODE_FLAGS, defined("mir_get_flags")], "MIR.GetFlags"),
    NameSet("MachineOperandKind", [defined("mir_kind_name")], "MIR.GetOperandKind"),
    NameSet(
        "ProductKind", [defined("mir_provider_get_product_kind")], "MIR_PROVIDER.GetProductKind"
    ),
    NameSet("ObjectKind", [defined("object_get_kind")], "OBJECT.GetKind"),
    documented_set("ObjectMachine", "OBJECT.GetMachine"),
    NameSet(
        "SectionType",
        [
            *map(defined, ("CONTENT_TYPES", "OTHER_TYPES", "object_name_of_section_type")),
            documented("OBJECT.GetSectionType"),
        ],
        "OBJECT.GetSectionType OBJECT.AddSection(type)",
    ),
    NameSet("LinkKind", [defined("link_get_kind")], "LINK.GetKind"),
    NameSet(
        "LinkInputKind", [defined("kind_of_bytes"), defined("link_input_kind")], "LINK.GetInputKind"
    ),
    documented_set("LTOMode", "LTO.GetMode", "LTO.GetInputMode"),
)


def assign_name_sets(abi: Abi) -> None:
    """Tells each result, field and parameter of a closed set which one it is."""
    for each in NAME_SETS:
        for use in each.uses.split():
            label, _, parameter = use.rstrip(")").partition("(")
            found = find_declaration(abi, label)
            if isinstance(found, Member):
                members = [found]
            else:
                inputs = [member for member in found.inputs if member.name == parameter]
                members = inputs if parameter else found.results
            if len(members) != 1:
                raise DeclarationError(f"{__file__}: the headers have no {use}")
            members[0].name_set = each.name


def names_module(abi: Abi) -> str:
    lines = ["from typing import Literal"]
    for each in NAME_SETS:
        names = sorted({name for source in each.sources for name in source(abi) if name})
        if len(names) < 2:
            raise DeclarationError(f"{__file__}: found no set of names for {each.name}")
        items = textwrap.wrap(", ".join(map(repr, names)), 96, break_on_hyphens=False)
        lines += ["", f"{each.name} = Literal[", *(f"    {line}" for line in items), "]"]
    return module("The closed sets of strings in the object layer, for annotations.", lines)
