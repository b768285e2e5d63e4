"""What a module's bytecode shows of the inputs and outputs that it can reach, for caches."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from types import CodeType

# As in the host's `code_trait`.
_USES_UNSEEN_INPUT = 1
_USES_FILES = 2

# The standard modules that only compute, or open files in a way that the compiler sees.
# fmt: off
_REPEATABLE_MODULES = {
    "__future__", "abc", "array", "ast", "base64", "binascii", "bisect", "builtins", "bz2", "cmath",
    "codecs", "collections", "colorsys", "configparser", "contextlib", "copy", "csv", "ctypes",
    "dataclasses", "decimal", "difflib", "enum", "errno", "fnmatch", "fractions", "functools", "gc",
    "graphlib", "hashlib", "heapq", "hmac", "html", "importlib", "inspect", "io", "itertools",
    "json", "keyword", "lzma", "marshal", "math", "numbers", "operator", "os", "pathlib", "pickle",
    "pprint", "queue", "random", "re", "shlex", "statistics", "string", "struct", "sys", "textwrap",
    "threading", "tomllib", "traceback", "types", "typing", "unicodedata", "warnings", "weakref",
    "xml", "zlib",
}
# What those modules have besides.
_UNSEEN_NAMES = {
    "environ", "environb", "getenv", "getenvb", "expandvars", "expanduser", "home", "cwd", "getcwd",
    "getlogin", "getpid", "getuid", "uname", "urandom", "SystemRandom", "stdin", "CDLL", "cdll",
    "popen", "fork", "posix_spawn", "exists", "isfile", "isdir", "is_file", "is_dir",
    "stat", "lstat", "getmtime", "getsize", "readlink", "listdir", "scandir", "iterdir", "glob",
    "rglob", "mkdir", "makedirs", "unlink", "symlink", "symlink_to", "chmod",
}
_FILE_NAMES = {
    "open", "read_text", "read_bytes", "write_text", "write_bytes", "touch", "write_output",
    "file_exists", "output_path", "os", "IO",
}
# fmt: on

# A cache's run with -E gets to see what these do.
_EARLY_FUNCTIONS = {"<module>", "on_process_begin", "register", "on_session_begin", "on_task_begin"}


def _traits_of_names(code: CodeType) -> int:
    traits = 0 if _UNSEEN_NAMES.isdisjoint(code.co_names) else _USES_UNSEEN_INPUT
    if code.co_name not in _EARLY_FUNCTIONS and not _FILE_NAMES.isdisjoint(code.co_names):
        traits |= _USES_FILES
    for constant in code.co_consts:
        if isinstance(constant, type(code)):
            traits |= _traits_of_names(constant)
    return traits


def _names_in(code: CodeType) -> set[str]:
    """Strings count too, since a module can be asked for by one."""
    names = {*code.co_names, *(each for each in code.co_consts if isinstance(each, str))}
    return names.union(*(_names_in(each) for each in code.co_consts if type(each) is type(code)))


def traits_of(code: CodeType, imports: Iterable[str]) -> int:
    unknown = sys.stdlib_module_names.intersection(imports) - _REPEATABLE_MODULES
    # Without the module, this is the target's `system`.
    names = _names_in(code)
    runs_commands = "system" in names and "os" in names
    return _traits_of_names(code) | (_USES_UNSEEN_INPUT if unknown or runs_commands else 0)
