"""What a pass is, and what it is given: a unit, and the functions and variables in it."""

from __future__ import annotations

import re
from collections import Counter
from random import Random

from neverc_plugin.objects import IRCall, IRFunction

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ollvm_selection import Selection

    from neverc_plugin.objects import Frame, IRBlock, IRBuilder, IRGlobal, IRModule, IRValue

# Marks what an earlier step of an -flto build has dealt with: an attribute, or for data metadata.
PROTECTED = "ollvm-protected"


class Pass:
    """One protection. Its name gives the option --ollvm-NAME, and annotations NAME and noNAME.

    `on_module` runs first, once, if any function or variable has the pass. `on_function` then runs
    in an open edit on each function that has it, and returns how many places it changed. With
    `repeats` it runs --ollvm-iterations times. Neither may keep IR objects for a later call.
    """

    def __init__(
        self,
        name: str,
        help: str,
        *,
        on_module: Callable[[Unit], None] | None = None,
        on_function: Callable[[Code, IRBuilder], int] | None = None,
        repeats: bool = False,
    ) -> None:
        self.name = name
        self.help = help
        self.on_module = on_module
        self.on_function = on_function
        self.repeats = repeats


def is_immediate_assembly(value: IRValue) -> bool:
    """Such an operand must stay an expression that the back end can fold within the block."""
    assembly = value.assembly if isinstance(value, IRCall) else None
    return bool(
        assembly and re.search("[einsI-PSXZ]", re.sub("{.*?}|!i", "", assembly.constraints))
    )


class Subject:
    """A function or variable: the passes that it gets, and what became of them."""

    def __init__(self, unit: Unit, symbol: IRGlobal) -> None:
        self.unit = unit
        self.symbol = symbol
        self.title = symbol.demangled_name
        self.name = symbol.name
        self.is_named = symbol.linkage != "private"
        self.asked = [] if symbol.metadata(PROTECTED) else unit.selection.asked(symbol)
        self.passes, self.reason = unit.selection.choose(symbol)
        self.counts: Counter[str] = Counter()
        self.failures: dict[str, str] = {}
        self.visible: list[str] = []

    @property
    def is_changed(self) -> bool:
        return any(self.counts.values())

    @property
    def place(self) -> IRGlobal | None:
        """Where a message points. A pass may have erased the variable."""
        return self.unit.module.function(self.name) or self.unit.module.variable(self.name)

    def record(self, name: str, places: int = 1) -> None:
        """Counts what an `on_module` has changed."""
        self.counts[name] += places

    def fail(self, name: str, why: str) -> None:
        """A pass had work here and could not do it. That is an error if an annotation asked."""
        self.failures.setdefault(name, why)

    def leave_visible(self, what: str) -> None:
        """Names, for the report, something that a pass stepped around."""
        if what not in self.visible:
            self.visible.append(what)


class Code(Subject):
    """A function that the unit defines."""

    def __init__(self, unit: Unit, function: IRFunction) -> None:
        super().__init__(unit, function)
        self.function = function
        self.random = unit.random(function.name)
        # The budget's blocks, to which no pass may add run time.
        self.spared: set[IRBlock] = set()
        # Blocks whose instructions must stay as they are, and together.
        self.pinned: set[IRBlock] = set()
        # For the report, as they were before any pass.
        self.size = len(function.instructions) if unit.is_measured else 0
        self.block_count = len(function.blocks)
        self.size_after = self.size
        self.spared_count = 0
        self.draws = 0

    def pin_assembly(self) -> None:
        calls = self.function.find("call", "callbr")
        self.pinned = {call.block for call in calls if is_immediate_assembly(call)}
        if self.pinned:
            self.leave_visible("blocks with assembly that takes immediates")

    def suspend(self) -> None:
        """IR objects last for one callback, so blocks are kept by their numbers."""
        blocks = [*self.function.blocks] if self.spared or self.pinned else []
        self.marks = [(each in self.spared, each in self.pinned) for each in blocks]

    def resume(self, function: IRFunction) -> None:
        self.symbol = self.function = function
        marked = [*zip(self.marks, function.blocks, strict=False)]
        self.spared = {block for (is_spared, _), block in marked if is_spared}
        self.pinned = {block for (_, is_pinned), block in marked if is_pinned}

    def may_touch(self, block: IRBlock) -> bool:
        return block not in self.spared and block not in self.pinned

    def inherit(self, part: IRBlock, whole: IRBlock) -> None:
        """Call it for a block that is split off a spared or pinned one."""
        for blocks in (self.spared, self.pinned):
            if whole in blocks:
                blocks.add(part)

    def chosen(self) -> bool:
        """Draws by --ollvm-probability. Chance never drops a whole pass that was asked for."""
        probability = self.unit.selection.probability
        self.draws += 1
        is_owed = self.draws == 1 and bool(self.asked and probability)
        return self.random.random() * 100 < probability or is_owed


class Unit:
    """The module that is being protected."""

    def __init__(self, frame: Frame, module: IRModule, selection: Selection) -> None:
        self.frame = frame
        self.module = module
        self.selection = selection
        self.is_measured = bool(frame.option_value("--ollvm-report"))
        # It lacks the functions that an earlier step of an -flto build has protected.
        self.functions: dict[IRFunction, Code] = {}
        self.variables: dict[IRGlobal, Subject] = {}
        # Those whose `on_function` passes have yet to run, by name.
        self.waiting: dict[str, Code] = {}
        # The names of the helpers that decrypt what other images can reach.
        self.exporters: list[str] = []

    def resumed(self, frame: Frame) -> Unit:
        self.frame, self.module = frame, frame.module
        return self

    def random(self, label: str) -> Random:
        """Seeding by name makes a result independent of the other symbols, and of threads."""
        return Random(f"{self.selection.seed}:{label}".encode(errors="surrogateescape"))

    def having(self, name: str) -> list[Code]:
        """The functions that get a pass."""
        return [code for code in self.functions.values() if name in code.passes]

    def variable(self, variable: IRGlobal) -> Subject:
        """A variable's passes, by its name and annotations. Ask before erasing it."""
        if variable not in self.variables:
            self.variables[variable] = Subject(self, variable)
        return self.variables[variable]

    def adopt(self, helper: IRFunction) -> Code:
        """Takes a function that an `on_module` has made. It gets every pass that the unit uses."""
        used = {name for code in self.functions.values() for name in code.passes}
        used.update(self.selection.enabled)
        code = self.functions[helper] = Code(self, helper)
        code.passes = [name for name in self.selection.names if name in used]
        return code
