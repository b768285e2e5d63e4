"""Which passes each function and variable gets."""

from __future__ import annotations

from fnmatch import fnmatchcase

from neverc_plugin.objects import IRFunction

TYPE_CHECKING = False
if TYPE_CHECKING:
    from neverc_plugin.objects import Context, IRGlobal

MAX_ITERATIONS = 5


class Selection:
    def __init__(self, ctx: Context, names: list[str]) -> None:
        self.names = names
        self.enabled = [name for name in names if ctx.option_value(f"--ollvm-{name}")]
        self.seed: int = ctx.option_value("--ollvm-seed", 0)
        self.probability: int = ctx.option_value("--ollvm-probability", 100)
        self.iterations: int = ctx.option_value("--ollvm-iterations", 1)
        self.include = ctx.option_values("--ollvm-include")
        self.exclude = ctx.option_values("--ollvm-exclude")
        if self.probability > 100:
            ctx.emit_error("--ollvm-probability must be from 0 to 100")
        if not 1 <= self.iterations <= MAX_ITERATIONS:
            ctx.emit_error(f"--ollvm-iterations must be from 1 to {MAX_ITERATIONS}")

    def choose(self, symbol: IRGlobal) -> tuple[list[str], str]:
        """The passes for a symbol, and the reason in case there is none."""
        if isinstance(symbol, IRFunction) and symbol.has_attribute("naked"):
            return [], "it is naked"
        # A link adds suffixes to static functions.
        names = {symbol.name.partition(".")[0], symbol.qualified_name}
        if any(fnmatchcase(name, pattern) for name in names for pattern in self.exclude):
            return [], "it matches --ollvm-exclude"
        included = any(fnmatchcase(name, each) for name in names for each in self.include or "*")
        notes = symbol.annotations
        wanted = [
            each for each in self.names if each in notes or (included and each in self.enabled)
        ]
        if not wanted:
            return [], "no pass is enabled" if included else "it does not match --ollvm-include"
        return [name for name in wanted if f"no{name}" not in notes], "its annotations say so"
