"""Finds the Python functions that extend the object layer, and checks the layer's names."""

from __future__ import annotations

import ast
from collections import Counter
from pathlib import Path

from .model import Abi, Convenience, DeclarationError


def convenience_of(function: ast.FunctionDef, module: str) -> Convenience | None:
    first = function.args.args[0] if function.args.args else None
    is_private = function.name.startswith("_") and not function.name.endswith("__")
    if is_private or not first or first.arg != "self" or not first.annotation:
        return None
    decorators = [ast.unparse(each) for each in function.decorator_list]
    attribute = next((each for each in decorators if each.startswith("attribute(")), None)
    return Convenience(
        python_class=ast.unparse(first.annotation),
        name=function.name,
        module=module,
        attribute_type=ast.unparse(function.returns) if attribute and function.returns else None,
        writable=attribute not in (None, "attribute()"),
        doc=ast.get_docstring(function) or "",
    )


def read_conveniences(folder: Path) -> list[Convenience]:
    """Overloads of one function count once."""
    found = [
        convenience_of(node, path.stem)
        for path in sorted(folder.glob("*.py"))
        for node in ast.parse(path.read_bytes()).body
        if isinstance(node, ast.FunctionDef)
    ]
    return list({(each.module, each.name): each for each in found if each}.values())


def check_python_names(abi: Abi) -> None:
    classes = [each.python_class for each in abi.handles]
    names = classes + [each.python_class for each in abi.records]
    for handle in abi.handles:
        members = [slot.python_name for slot in abi.members_of(handle)]
        members += [each.name for each in abi.conveniences_of(handle)]
        names += [f"{handle.python_class}.{member}" for member in members]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise DeclarationError(f"these Python names are declared twice: {', '.join(repeated)}")
    if strays := [each.name for each in abi.conveniences if each.python_class not in classes]:
        raise DeclarationError(f"`self` is no class of the object layer in: {', '.join(strays)}")
