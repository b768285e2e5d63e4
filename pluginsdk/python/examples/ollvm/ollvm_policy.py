"""The user's own Python file, which chooses the passes for each function."""

from __future__ import annotations

import sys
from importlib.machinery import PathFinder
from importlib.util import module_from_spec
from pathlib import Path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from neverc_plugin.objects import Context, IRFunction

    Policy = Callable[[IRFunction, list[str]], list[str]]


def load(ctx: Context, file: str, names: list[str]) -> Policy | None:
    # An import, unlike exec, tells depfiles and caches of the file and of what its code can reach.
    path = Path(file).absolute()
    spec = PathFinder.find_spec(path.stem, [str(path.parent)])
    if not spec or not spec.loader or spec.origin != str(path):
        ctx.emit_error(
            f"--ollvm-policy: '{file}' must be an existing file with a name like NAME.py"
        )
        return None
    sys.path.append(str(path.parent))
    module = module_from_spec(spec)
    sys.modules.setdefault(spec.name, module)
    spec.loader.exec_module(module)
    if not callable(getattr(module, "choose", None)):
        ctx.emit_error(f"--ollvm-policy: '{file}' has no function choose(function, passes)")
        return None

    def choose(function: IRFunction, passes: list[str]) -> list[str]:
        answer: Iterable[str] | None = module.choose(function, passes)
        chosen = None if answer is None or isinstance(answer, str) else list(answer)
        if chosen is None or any(each not in names for each in chosen):
            raise ValueError(
                f"choose() in '{file}' gave {answer!r} for '{function.demangled_name}'; "
                f"it must give a list of any of {', '.join(map(repr, names))}"
            )
        return chosen

    return choose
