"""What the bridge calls to start Python's side, load a script and finish."""

from __future__ import annotations

import _io
import gc
import posix
import sys

from neverc_plugin import Plugin, _imports
from neverc_plugin._lifecycle import HOOKS, Lifecycle, intended_hook, running

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from types import ModuleType
    from typing import NoReturn

_ABI_VERSION = 1
_BUFFERED_FILES = (_io.TextIOWrapper, _io.BufferedWriter, _io.BufferedRandom)


def _refuse(message: str) -> NoReturn:
    from neverc_plugin._errors import LoadError

    raise LoadError(message)


def _use_environment(root: str) -> None:
    import site
    from pathlib import Path

    version = f"python{sys.version_info.major}.{sys.version_info.minor}"
    # A conda environment also has a link named python3.1.
    found = sorted({path.resolve().parent.name for path in Path(root).glob("lib/*/site-packages")})
    if version not in found:
        has = f"it is for {', '.join(found)}" if found else "it has no lib/*/site-packages"
        _refuse(f"--plugin-python-env={root} is not an environment for {version}: {has}")
    site.addsitedir(str(Path(root).resolve() / "lib" / version / "site-packages"))


def start(environment: bytes | None, stdout_reserved: bool, debug: bool) -> None:
    if stdout_reserved:
        sys.stdout = sys.stderr
    if debug:
        from neverc_plugin import _errors

        _errors.open_debugger = True
    _imports.install()
    # From here on, the collector sees only what plugins make.
    gc.freeze()
    gc.enable()
    if environment is not None:
        _use_environment(environment.decode(errors="surrogateescape"))


def _plugin_class(module: ModuleType) -> type:
    classes = [each for each in vars(module).values() if isinstance(each, type)]
    plugins = [each for each in dict.fromkeys(classes) if "__neverc_plugin__" in vars(each)]
    # A package may take its class from one of its modules.
    marked = [each for each in plugins if each.__module__ == module.__name__] or [
        each for each in plugins if each.__module__.startswith(f"{module.__name__}.")
    ]
    if not marked:
        _refuse("it declares no plugin; put @Plugin(id=..., name=..., version=...) on one class")
    if len(marked) > 1:
        names = " and ".join(each.__name__ for each in marked)
        _refuse(f"it declares more than one plugin ({names}); give each a file of its own")
    return marked[0]


def _check_hook_names(plugin_class: type) -> None:
    missing = [hook for hook in HOOKS if not hasattr(plugin_class, hook)]
    for name, member in vars(plugin_class).items():
        if name in HOOKS or name.startswith("_") or not callable(member):
            continue
        if hook := intended_hook(name, missing):
            _refuse(f"{plugin_class.__name__}.{name} is not a hook; did you mean '{hook}'?")


def _requirements(interfaces: Iterable[object]) -> list[object]:
    listed = [interfaces] if isinstance(interfaces, str) else interfaces
    return [
        (each.name, each.version) if hasattr(each, "name") and hasattr(each, "version") else each
        for each in listed
    ]


def _import(source: str) -> ModuleType:
    if source.startswith("/") and not source.endswith("/"):
        return _imports.import_script(source)
    from neverc_plugin import _packages

    if source.endswith("/"):
        return _packages.import_folder(source.rstrip("/"))
    return _packages.import_named(source)


def find(name: str) -> bytes:
    """The file of the module with this name."""
    return str(_import(name).__file__).encode(errors="surrogateescape")


def load(source: str) -> dict[str, object]:
    """Imports a plugin, and returns the fields of its NevercPluginDescriptor."""
    plugin_class = _plugin_class(_import(source))
    _check_hook_names(plugin_class)
    declared: Plugin = vars(plugin_class)["__neverc_plugin__"]
    lifecycle = Lifecycle(plugin_class())
    running.setdefault(declared.id, lifecycle)
    return {
        **vars(declared),
        "abi_version": _ABI_VERSION,
        "required_interfaces": _requirements(declared.required_interfaces),
        "optional_interfaces": _requirements(declared.optional_interfaces),
        **lifecycle.callbacks(),
    }


def _flush_files() -> None:
    for each in gc.get_objects():
        # isinstance() would ask the object, and a proxy answers with any exception.
        if issubclass(type(each), _BUFFERED_FILES):
            try:
                each.flush()
            except ValueError:
                continue  # It is closed.


def finish() -> None:
    """Does what Python does at exit, short of finalising."""
    if threading := sys.modules.get("threading"):
        # After a fatal error on a worker, the main thread never ends.
        threading._shutdown_locks.discard(threading.main_thread()._tstate_lock)
        threading._shutdown()
    if atexit := sys.modules.get("atexit"):
        atexit._run_exitfuncs()
    # Collecting a cycle closes its files in any order, which can lose what they have buffered.
    _flush_files()
    running.clear()
    gc.collect()
    while _imports.loaded_modules:
        sys.modules.pop(_imports.loaded_modules.pop().__name__, None)
    gc.collect()
    _flush_files()
    flush_standard_streams()


def flush_standard_streams() -> None:
    """A plugin may have closed or replaced them."""
    for stream in (sys.__stdout__, sys.stdout, sys.__stderr__, sys.stderr):
        if stream is not None and not getattr(stream, "closed", False):
            stream.flush()


def end_forked_child(exception: BaseException | None) -> NoReturn:
    """Exits as a script would. Back in the compiler, the child would take the parent's outputs."""
    code = exception.code if isinstance(exception, SystemExit) else exception
    try:
        if isinstance(code, BaseException):
            sys.excepthook(type(code), code, code.__traceback__)
        elif not isinstance(code, int | None):
            print(code, file=sys.stderr)
        flush_standard_streams()
    finally:
        posix._exit(code & 0xFF if isinstance(code, int) else int(code is not None))
