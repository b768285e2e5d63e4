"""Follows properties from the frame of each phase, and times each one that it can read.

`$SURVEY` is a folder with slots.json and slot_timer.so. The times go to times.json there.
"""

import ctypes
import json
import os
import timeit
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from neverc_plugin import NevercError, Plugin, abi, domains, phases
from neverc_plugin.ffi import handle_of, require_ok
from neverc_plugin.objects import Collection, Context, Frame, Object

FOLDER = Path(os.environ["SURVEY"])
# For each class: the table, slot and Python name of each reader, and its one argument, if any.
READERS: dict[str, list[list[str]]] = json.loads((FOLDER / "slots.json").read_bytes())
INTERFACES = {each.name: each for each in domains.ALL_INTERFACES}
ENOUGH_SECONDS = 2e-4
REPEATS = 3

call_slot = ctypes.CDLL(str(FOLDER / "slot_timer.so")).call_slot
call_slot.argtypes = (
    ctypes.c_char_p,
    ctypes.c_size_t,
    abi.NevercHandle,
    ctypes.c_char_p,
    ctypes.c_size_t,
)


def seconds_each(run: Callable[[int], float]) -> float:
    count = 1
    while run(count) < ENOUGH_SECONDS:
        count *= 4
    return min(run(count) for _ in range(REPEATS)) / count


def time_routes(frame: Frame, receiver: Object, reader: list[str]) -> list[float]:
    table, slot, name, *words = reader
    interface = INTERFACES[table]
    word = words[0].encode() if words else None
    raw = frame.ffi.query(interface)
    handle_type, *_, result_pointer = getattr(interface.struct(), slot).argtypes
    arguments = (handle_of(receiver, handle_type), *[word] * len(words), result_pointer._type_())
    where = (table.encode(), getattr(interface.struct, slot).offset, handle_of(receiver), word)

    def through_c(count: int) -> float:
        return timeit.timeit(lambda: require_ok(call_slot(*where, count)), number=1)

    names = {"receiver": receiver, "raw": raw, "slot": slot, "arguments": arguments}
    statements = (expression(name, words), "raw.call(slot, *arguments)")
    timers: list[Callable[[int], float]] = [
        timeit.Timer(each, globals=names).timeit for each in statements
    ]
    return [*map(seconds_each, timers), seconds_each(through_c)]


def expression(name: str, words: list[str]) -> str:
    return f"receiver.{name}" + "".join(f"({word!r})" for word in words)


def objects_in(value: Any) -> Iterator[Object]:
    """Of a list the last items, which a search from its start would take longest to find."""
    if isinstance(value, Object):
        yield value
    elif isinstance(value, Collection | tuple):
        for item in reversed(value[-8:]):
            yield from objects_in(item)


def is_elsewhere(frame: Frame) -> bool:
    """Whether the frame is about another function than the one that grows."""
    for name in ("function", "machine_function"):
        try:
            if (function := getattr(frame, name)) and function.name != "main":
                return True
        except NevercError:
            continue
    return False


@Plugin(id="org.neverc.bench.survey", name="Survey", version="1.0.0")
class Survey:
    def __init__(self) -> None:
        self.times: dict[str, list[float]] = {}
        self.visited: set[object] = set()

    def register(self, ctx: Context) -> None:
        for phase in phases.ALL_PHASES:
            ctx.observer(phase, when=("before", "after"), fn=self.visit)
        ctx.attribute("surveyed", fn=lambda frame, text: self.follow(frame))
        ctx.ast_visitor(
            "AsmLabelAttr", fn=lambda frame, node: frame.rewrite({node.range.begin: " "})
        )

    def visit(self, frame: Frame) -> None:
        if (frame.phase, frame.when) not in self.visited and not is_elsewhere(frame):
            self.visited.add((frame.phase, frame.when))
            self.follow(frame)

    def follow(self, frame: Frame) -> None:
        pending: list[Object] = [frame]
        kinds = set()
        while pending:
            receiver = pending.pop(0)
            kind = type(receiver), getattr(receiver, "kind", None)
            if kind not in kinds:
                kinds.add(kind)
                for base in type(receiver).__mro__:
                    for reader in READERS.get(base.__name__, ()):
                        pending += self.read(frame, receiver, reader)

    def read(self, frame: Frame, receiver: Object, reader: list[str]) -> Iterator[Object]:
        table, slot, name, *words = reader
        try:
            value = eval(expression(name, words))
        except (NevercError, AttributeError):
            return
        if value not in (None, ()) and f"{table}.{slot}" not in self.times:
            self.times[f"{table}.{slot}"] = time_routes(frame, receiver, reader)
        yield from objects_in(value)

    def on_destroy(self, ctx: Context) -> None:
        (FOLDER / "times.json").write_text(json.dumps(self.times))
