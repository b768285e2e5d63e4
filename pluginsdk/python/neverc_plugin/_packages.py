"""Plugins that are packages, or are named as modules, and scripts with relative imports."""

from __future__ import annotations

import posix
import sys
from _frozen_importlib import _find_spec, module_from_spec  # type: ignore[attr-defined]
from _frozen_importlib_external import (  # type: ignore[attr-defined]
    _path_isfile,
    spec_from_file_location,
)

from neverc_plugin import _imports
from neverc_plugin._errors import LoadError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

_by_folder: dict[str, str] = {}


def _is_package(folder: str) -> bool:
    return bool(folder) and _path_isfile(f"{folder}/__init__.py")


def _outermost_package(folder: str) -> str:
    parent = folder.rpartition("/")[0]
    return _outermost_package(parent) if _is_package(parent) else folder


def _is_same_file(one: str | None, other: str) -> bool:
    return bool(one and _path_isfile(one)) and posix.stat(one or "")[1:3] == posix.stat(other)[1:3]


def _import_outermost(folder: str) -> str:
    """Imports a package without its neighbours, and returns the name that it has been given."""
    parent, _, name = folder.rpartition("/")
    start = f"{folder}/__init__.py"
    if _is_same_file(getattr(sys.modules.get(name), "__file__", None), start):
        return name
    if not name.isidentifier():
        name = f"_neverc_package{len(_by_folder)}"
    elif name in sys.modules or name in sys.stdlib_module_names:
        name = f"{_imports.set_apart(parent, {name} - sys.stdlib_module_names, folder)}.{name}"
    loader = _imports.PluginLoader(name, start)
    spec = spec_from_file_location(name, start, loader=loader, submodule_search_locations=[folder])
    assert spec
    sys.modules[name] = module_from_spec(spec)
    loader.exec_module(sys.modules[name])
    return name


def import_folder(folder: str) -> ModuleType:
    """A folder without `__init__.py` becomes a namespace package."""
    if not _is_package(folder):
        return sys.modules[_imports.new_namespace(folder)]
    root = _outermost_package(folder)
    if root not in _by_folder:
        _by_folder[root] = _import_outermost(root)
        _imports.declare_sources(root)
    name = _by_folder[root] + folder.removeprefix(root).replace("/", ".")
    __import__(name)
    return sys.modules[name]


def import_named(name: str) -> ModuleType:
    top = name.partition(".")[0]
    if top in sys.stdlib_module_names or not (top in sys.modules or _find_spec(top, None)):
        raise LoadError(
            "no file has this name, and no module on PYTHONPATH or in --plugin-python-env="
        )
    try:
        __import__(name)
    except ModuleNotFoundError as error:
        if not f"{name}.".startswith(f"{error.name}."):
            raise
        raise LoadError(f"no file has this name, and there is no module '{error.name}'") from None
    file = getattr(sys.modules[name], "__file__", None) or ""
    # Caches judge a plugin by its code.
    if not file.endswith(".py") or not _path_isfile(file):
        raise LoadError("it is neither a .py file nor a folder with an __init__.py")
    folder = file.rpartition("/")[0]
    _imports.declare_sources(_outermost_package(folder) if _is_package(folder) else file)
    return sys.modules[name]
