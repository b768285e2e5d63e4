"""Which passes each function and variable gets."""

from __future__ import annotations

from fnmatch import fnmatchcase
from importlib import import_module

from ollvm_annotations import annotations_of

from neverc_plugin.objects import IRFunction

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from neverc_plugin.objects import Context, IRGlobal, IRModule

MAX_ITERATIONS = 5


def matching(symbol: IRGlobal, globs: Iterable[str]) -> list[str]:
    # A link adds suffixes to static functions, and `asm("name")` may add a prefix.
    names = {symbol.name.lstrip("\1").partition(".")[0], symbol.qualified_name}
    # Only a glob that spells types sees them, or `*Key*` would match by parameters.
    full = symbol.demangled_name
    typed = (full, full.rpartition("(")[0])
    return [
        glob
        for glob in globs
        if any(fnmatchcase(name, glob) for name in names)
        or (
            ("(" in glob or "<" in glob)
            and any(fnmatchcase(f" {name}", f"* {glob}") for name in typed)
        )
    ]


class Selection:
    def __init__(self, ctx: Context, names: list[str]) -> None:
        self.names = names
        self.enabled = [name for name in names if ctx.option_value(f"--ollvm-{name}")]
        self.seed: int = ctx.option_value("--ollvm-seed", 0)
        self.probability: int = ctx.option_value("--ollvm-probability", 100)
        self.iterations: int = ctx.option_value("--ollvm-iterations", 1)
        self.include = ctx.option_values("--ollvm-include")
        self.exclude = ctx.option_values("--ollvm-exclude")
        self.globs = (*self.include, *self.exclude)
        # What a function gets if nothing singles it out.
        self.usual = [] if self.include else self.enabled
        self.policy: Callable[[IRFunction, list[str]], list[str]] | None = None
        if file := ctx.option_value("--ollvm-policy"):
            self.policy = import_module("ollvm_policy").load(ctx, file, names)
        if self.probability > 100:
            ctx.emit_error("--ollvm-probability must be from 0 to 100")
        if not 1 <= self.iterations <= MAX_ITERATIONS:
            ctx.emit_error(f"--ollvm-iterations must be from 1 to {MAX_ITERATIONS}")

    def asked(self, symbol: IRGlobal) -> list[str]:
        """The passes that a symbol's annotations name."""
        notes = annotations_of(symbol)
        return [name for name in self.names if name in notes]

    def choose(self, symbol: IRGlobal) -> tuple[list[str], str]:
        """The passes for a symbol, and the reason in case there is none."""
        if isinstance(symbol, IRFunction) and symbol.has_attribute("naked"):
            return [], "it is naked"
        if self.exclude and matching(symbol, self.exclude):
            return [], "it matches --ollvm-exclude"
        given, reason = self.enabled, "no pass is enabled"
        if self.include and not matching(symbol, self.include):
            given, reason = [], "it does not match --ollvm-include"
        if self.policy and isinstance(symbol, IRFunction):
            given, reason = self.policy(symbol, [*given]), "--ollvm-policy says so"
        notes = annotations_of(symbol)
        wanted = [name for name in self.names if name in notes or name in given]
        if not wanted:
            return [], reason
        return [name for name in wanted if f"no{name}" not in notes], "its annotations say so"

    def matched_globs(self, module: IRModule) -> set[str]:
        """The globs that match something that the module defines."""
        unmatched = set(self.globs)
        for symbol in (*module.functions, *module.variables) if unmatched else ():
            if not symbol.is_declaration and symbol.linkage not in ("private", "appending"):
                unmatched.difference_update(matching(symbol, unmatched))
        return set(self.globs) - unmatched
