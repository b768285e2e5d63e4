"""What a symbol's annotations ask for, and the errors for those that would do nothing."""

from __future__ import annotations

import re

from neverc_plugin import NevercError
from neverc_plugin.objects import IRCall, IRFunction, IRVariable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from neverc_plugin.objects import Frame, IRGlobal, IRModule, Node

# The optimiser's copies and parts of a function get its attributes, but not its annotations.
INHERITED = "ollvm-annotations"

OTHER_NAMES = {
    "sub": r"subst(itut(e|ion))?|mba",
    "bcf": r"bogus(control)?(flow|cf)?|boguscfg",
    "fla": r"(cfg?|controlflow)?flatt?(en(ing)?)?|cff",
    "strings": r"strs?|str(ing)?s?(enc|obf)[a-z]*|sobf|cse",
    "constants": r"consts?|const(ant)?s?(enc|obf)[a-z]*",
    "calls": r"(i|ind|indirect)(calls?|br|branch(es)?)",
}
# One slip away from a pass, but far more likely to be meant for another tool.
ORDINARY_WORDS = {"flag", "fly", "sum", "sun", "sup", "stub", "bpf", "cells", "strong", "springs"}


def annotations_of(symbol: IRGlobal) -> tuple[str, ...]:
    inherited = symbol.attribute(INHERITED) if isinstance(symbol, IRFunction) else None
    return (*symbol.annotations, *(inherited or "").split())


def is_one_slip(word: str, name: str) -> bool:
    """Whether a letter after the first was added, dropped, mistyped or swapped with the next."""
    same = next((i for i, (a, b) in enumerate(zip(word, name, strict=False)) if a != b), None)
    if same is None:
        return abs(len(word) - len(name)) <= 1
    word, name = word[same:], name[same:]
    is_swap = word[1::-1] + word[2:] == name
    return is_swap or (same > 0 and (word[1:] in (name, name[1:]) or word == name[1:]))


def intended(text: str, names: list[str]) -> str | None:
    """The annotation of ours that a text resembles."""
    word = re.sub(r"[^a-z0-9]|^\W*(ollvm|obf(uscate)?)", "", text.partition("=")[0].lower())
    for prefix in ("", "no"):
        rest = word.removeprefix(prefix)
        for name in names if rest not in ORDINARY_WORDS else ():
            if is_one_slip(rest, name) or re.fullmatch(OTHER_NAMES.get(name, name), rest):
                return prefix + name
    return None


def correction(text: str, names: list[str]) -> str | None:
    if meant := intended(text, names):
        return f"did you mean '{meant}'?"
    parts = [intended(part, names) for part in re.findall(r"\w+", text)]
    if len(parts) > 1 and all(parts):
        return "write " + ", ".join(f'annotate("{part}")' for part in parts)
    return None


def local_annotations(module: IRModule) -> dict[tuple[str, IRFunction | None], IRCall]:
    """Those of local variables, parameters and fields, which are calls in the IR."""
    found = {}
    for intrinsic in module.functions:
        if intrinsic.name.startswith(("llvm.var.annotation", "llvm.ptr.annotation")):
            for call in intrinsic.call_sites:
                text = call.arguments[1]
                if isinstance(text, IRVariable) and text.initializer:
                    data = (text.initializer.data or b"").rstrip(b"\0")
                    found[data.decode(errors="replace"), call.function] = call
    return found


def check(frame: Frame, module: IRModule, names: list[str], ignored: Collection[str]) -> None:
    ours = {*names, *(f"no{name}" for name in names)}
    for symbol in (*module.functions, *module.variables):
        for text in dict.fromkeys(symbol.annotations):
            if text not in ours and text not in ignored and (hint := correction(text, names)):
                problem = f"'{text}' on '{symbol.demangled_name}' is not one of OLLVM's annotations"
                frame.emit_error(f"{problem}; {hint}", at=symbol)
    for (text, function), call in local_annotations(module).items():
        if function and text not in ignored and correction(text, names):
            frame.emit_error(
                f"'{text}' does nothing on a local variable, parameter or field; annotate "
                f"'{function.demangled_name}', or a static variable",
                at=call if call.location else function,
            )


def is_folded(declaration: Node) -> bool:
    """Clang puts the value of such a constant into its users, and may emit no variable at all."""
    if declaration.kind != "VarDecl" or declaration.storage_duration != "static":
        return False
    qualifiers, layout = declaration.type.canonical.qualifiers, declaration.type
    is_scalar = layout.is_integer or layout.is_floating or layout.is_pointer
    is_fixed = "const" in qualifiers and "volatile" not in qualifiers
    return is_scalar and is_fixed and bool(declaration.initializer) and declaration.is_referenced


def check_source(frame: Frame, names: list[str], everywhere: Collection[str]) -> None:
    """Finds the annotations that never reach the IR. `everywhere` has the passes that all get."""
    try:
        unit = frame.unit
    except NevercError:
        return  # Only C has a syntax tree.
    for note in unit.walk("AnnotateAttr"):
        text, holder = note.values[0], note.parent
        if text not in names or text in everywhere or not holder:
            continue
        if is_folded(holder):
            frame.emit_error(
                f"cannot apply '{text}' to '{holder.name}': its value is copied into the code that "
                "uses it; make it volatile or an array",
                at=holder,
            )
        elif holder.is_a("TypeDecl", "EnumConstantDecl"):
            frame.emit_error(f"'{text}' does nothing on a type or enumerator", at=holder)
