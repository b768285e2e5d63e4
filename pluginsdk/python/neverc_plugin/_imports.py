"""How a plugin's script and the modules beside it are imported.

The compiler learns of every such file, for depfiles and caches. Bytecode is cached by the hash of
its source, since a time stamp misses an edit within the same second.
"""

from __future__ import annotations

import _imp
import builtins
import encodings
import marshal
import posix
import sys
from _frozen_importlib import ModuleSpec, module_from_spec
from _frozen_importlib_external import (  # type: ignore[attr-defined]
    MAGIC_NUMBER,
    ExtensionFileLoader,
    FileFinder,
    PathFinder,
    SourceFileLoader,
    _path_isdir,
    _path_isfile,
    cache_from_source,
    spec_from_file_location,
)

import _neverc
import neverc_plugin
from neverc_plugin._code_traits import traits_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence
    from types import CodeType, ModuleType

_IMPORT_NAME = 108
_EXTENDED_ARG = 144
_STANDARD_FOLDERS = 2

_plugin_folders: list[str] = []
_builtins_by_folder: dict[str, dict[str, object]] = {}
_scanned: set[str] = set()
loaded_modules: list[ModuleType] = []


class InstalledLoader(SourceFileLoader):
    """For installed packages, whose own bytecode can be trusted."""

    def exec_module(self, module: ModuleType) -> None:
        _neverc.depend_on(self.path)
        super().exec_module(module)


class CompiledLoader(ExtensionFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        _neverc.depend_on(self.path)
        super().exec_module(module)


class PluginLoader(SourceFileLoader):
    """For a plugin's own files."""

    def get_code(self, fullname: str) -> CodeType:
        source = self.get_data(self.path)
        header = MAGIC_NUMBER + _imp.source_hash(0, source + self.path.encode(errors="replace"))
        cache = cache_from_source(self.path, optimization="neverc")
        try:
            cached = self.get_data(cache)
            if cached.startswith(header):
                return marshal.loads(cached[len(header) :])  # type: ignore[no-any-return]
        except (OSError, EOFError, ValueError):
            pass
        code = _neverc.compile_source(source, self.path)
        if not sys.dont_write_bytecode:
            self.set_data(cache, header + marshal.dumps(code))
        return code

    def exec_module(self, module: ModuleType) -> None:
        self.run(module, self.get_code(module.__name__))

    def run(self, module: ModuleType, code: CodeType) -> None:
        if "_neverc_script" not in module.__name__:
            _neverc.depend_on(self.path)
        for folder, redirected in _builtins_by_folder.items():
            if self.path.startswith(folder + "/"):
                module.__dict__["__builtins__"] = redirected
        loaded_modules.append(module)
        exec(code, module.__dict__)
        _declare_code(self.path, code)


def _instruction_at(instructions: bytes, position: int) -> tuple[int, int]:
    """Its argument, and the position of the instruction before it."""
    argument, shift = instructions[2 * position + 1], 8
    while position and instructions[2 * position - 2] == _EXTENDED_ARG:
        position -= 1
        argument, shift = argument | instructions[2 * position + 1] << shift, shift + 8
    return argument, position - 1


def _imports_of(code: CodeType) -> Iterator[tuple[int, str]]:
    """How many dots each import starts with, and the first name after them."""
    operations = code.co_code[::2]
    position = operations.find(_IMPORT_NAME)
    while position >= 0:
        # The two instructions before it load the number of dots, and the names after `import`.
        name, before = _instruction_at(code.co_code, position)
        members, before = _instruction_at(code.co_code, before)
        level = code.co_consts[_instruction_at(code.co_code, before)[0]]
        module = code.co_names[name].partition(".")[0]
        yield from ((level, each) for each in ([module] if module else code.co_consts[members]))
        position = operations.find(_IMPORT_NAME, position + 1)
    for constant in code.co_consts:
        if isinstance(constant, type(code)):
            yield from _imports_of(constant)


def _source_files(folder: str) -> Iterator[str]:
    for entry in sorted(posix.scandir(folder), key=lambda entry: entry.name):
        if entry.name.endswith(".py"):
            yield entry.path
        elif entry.name.isidentifier() and entry.is_dir(follow_symlinks=False):
            yield from _source_files(entry.path)


def _loader_for(path: str) -> type[SourceFileLoader]:
    return InstalledLoader if "/site-packages" in path else PluginLoader


def declare_sources(root: str) -> None:
    """Declares a module's file, or every module in a package's folder."""
    if root in _scanned:
        return
    _scanned.add(root)
    for path in _source_files(root) if _path_isdir(root) else [root]:
        _neverc.depend_on(path)
        try:
            code = _loader_for(path)("module", path).get_code("module")
        except (SyntaxError, OSError):
            continue  # Importing it, if that ever happens, reports this.
        assert code
        _declare_code(path, code)


def _declare_code(file: str, code: CodeType) -> None:
    """Declares what a callback may do or import later: a cache decides before any has run."""
    imports = list(dict.fromkeys(_imports_of(code)))
    _neverc.note_code(file, traits_of(code, [name for level, name in imports if not level]))
    for level, name in imports:
        if not level and (name in sys.stdlib_module_names or name == __package__):
            continue
        spec = PathFinder.find_spec(name, [file.rsplit("/", level)[0]] if level else None)
        if spec and isinstance(spec.loader, PluginLoader):
            folders = spec.submodule_search_locations
            declare_sources(folders[0] if folders else spec.loader.path)


def install() -> None:
    # Modules that are frozen into the runtime or the bridge find their files through these.
    sys._stdlib_dir = sys.path[0]  # type: ignore[attr-defined]
    encodings.__path__ = [f"{sys.path[0]}/encodings"]
    untracked = (sys.path[0], *neverc_plugin.__path__)

    def find_in(folder: str) -> FileFinder:
        if folder.startswith(untracked) or not folder:
            raise ImportError(folder)
        if _path_isfile(folder):
            _neverc.depend_on(folder)  # An archive, which a later hook opens.
        if not _path_isdir(folder):
            raise ImportError(folder)
        loader = _loader_for(folder)
        return FileFinder(folder, (CompiledLoader, _imp.extension_suffixes()), (loader, [".py"]))

    sys.path_hooks.insert(0, find_in)
    for folder in sys.path[_STANDARD_FOLDERS:]:
        sys.path_importer_cache.pop(folder, None)


def _module_names(folder: str) -> set[str]:
    return {name.partition(".")[0] for name in posix.listdir(folder)} - sys.stdlib_module_names


def _redirecting_import(package: str, names: set[str]) -> Callable[..., ModuleType]:
    def import_module(
        name: str,
        scope: dict[str, object] | None = None,
        local_scope: dict[str, object] | None = None,
        fromlist: Sequence[str] = (),
        level: int = 0,
    ) -> ModuleType:
        top = name.partition(".")[0]
        if level or top not in names:
            return __import__(name, scope, local_scope, fromlist, level)
        module = __import__(f"{package}.{name}", scope, local_scope, fromlist)
        return module if fromlist else sys.modules[f"{package}.{top}"]

    return import_module


def new_namespace(folder: str) -> str:
    """Makes a package of the folder's modules, and returns its name."""
    spec = ModuleSpec(f"_neverc_folder{len(sys.modules)}", None, is_package=True)
    spec.submodule_search_locations = [folder]
    sys.modules[spec.name] = module_from_spec(spec)
    return spec.name


def set_apart(folder: str, names: set[str], importers: str) -> str:
    """Has code below `importers` take these names from the folder. Returns their new package."""
    package = new_namespace(folder)
    redirect = _redirecting_import(package, names)
    _builtins_by_folder[importers] = {**vars(builtins), "__import__": redirect}
    return package


def _add_folder(folder: str) -> None:
    """Modules named like those beside an earlier plugin go into a package of their own."""
    shared = {
        name for other in _plugin_folders for name in _module_names(other) & _module_names(folder)
    } - {__package__}
    if shared:
        set_apart(folder, shared, folder)
    sys.path.insert(_STANDARD_FOLDERS + len(_plugin_folders), folder)
    _plugin_folders.append(folder)


def import_script(path: str) -> ModuleType:
    folder = path.rpartition("/")[0] or "/"
    if folder not in _plugin_folders:
        _add_folder(folder)
    name = f"_neverc_script{len(loaded_modules)}"
    loader = PluginLoader(name, path)
    code = loader.get_code(name)
    if any(level for level, _ in _imports_of(code)):
        from neverc_plugin._packages import import_folder

        name = loader.name = f"{import_folder(folder).__name__}.{name}"
    spec = spec_from_file_location(name, path, loader=loader, submodule_search_locations=None)
    assert spec
    module = sys.modules[name] = module_from_spec(spec)
    loader.run(module, code)
    return module
