"""A plugin that misuses every slot. It reads plan.json and writes report.json.

The plan names a station: a phase, whose every role the plugin may take, a registering
slot such as PREP.RegisterMacro, or "hooks".
"""

import ctypes
import json
import os
import pickle
import sys
import threading
import traceback
from collections import Counter
from contextlib import suppress
from pathlib import Path
from random import Random

from caller import Caller

from neverc_plugin import NevercError, Plugin
from neverc_plugin.phases import ALL_PHASES

PLAN = json.loads(Path("plan.json").read_text())
MODEL = pickle.loads(Path(PLAN["model"]).read_bytes())
BROKEN_PROMISE = 70
VISITS_PER_ROLE = 3
MOMENTS = ("before", "after", "after_commit")

# What inputs/subject.c uses when the name of the slot is defined as a macro.
USABLE = {
    "Format": ("fuzzed",),
    "Parameters": (1,),
    "Pattern": ("expr()", "functionDecl()", 'varDecl(hasType(qualType().bind("x"))).bind("y")'),
    "Kinds": (["Expr"], ["Stmt"], ["Decl"], ["CallExpr"], ["FunctionDecl"], ["ReturnStmt"]),
    "Opcodes": (["RET64", "RET", "MOV32ri", "ADDXri", "CALL64pcrel32", "BL"],),
    "Suffix": (".o",),
    "Magic": (b"\x7fELF",),
    "Only": (None,),
}
NAMES = {"RegisterDirective": ".fuzzed", "ReplacePass": "machine-cse"}


def give_up(*_):
    traceback.print_exc()
    sys.stderr.flush()
    os._exit(BROKEN_PROMISE)


threading.excepthook = give_up


@Plugin(id="test.misuse", name="Misuse", version="1.0.0", reentrancy="allowed")
class Misuse:
    def on_process_begin(self, ctx):
        self.random = Random(PLAN["seed"])
        self.caller = Caller(MODEL, self.random, ctx.ffi, self.visit, trace=PLAN["trace"])
        self.visits = Counter()
        self.seen = Counter()
        self.depth = 0
        self.hook(ctx)

    def visit(self, scope, *given, role="callback"):
        place = f"{getattr(scope, 'phase', 'hooks')} {role}"
        if PLAN["places"] and place not in PLAN["places"]:
            return
        self.seen[place] += 1
        # Later events get their turn too, ever more rarely.
        is_due = self.random.random() * self.seen[place] ** 0.8 < 1
        if (
            is_due
            and self.visits[place] < (1 if role in MOMENTS else VISITS_PER_ROLE)
            and self.depth < 3
        ):
            self.visits[place] += 1
            self.depth += 1
            if PLAN["trace"]:
                print("==", place, file=sys.stderr)
            try:
                self.misuse(scope, *given)
            except BaseException:
                give_up()
            self.depth -= 1
        self.caller.values.malice = 0.03

    def misuse(self, *given):
        self.caller.begin(given)
        self.caller.wander(PLAN["calls"])
        if self.random.random() < PLAN["sweeps"]:
            self.caller.sweep()
        self.caller.end()

    def hook(self, ctx):
        if PLAN["station"] == "hooks":
            self.visit(ctx, role=sys._getframe(1).f_code.co_name)

    def register(self, ctx):
        phases = [each for each in ALL_PHASES if each.name == PLAN["station"]]
        for phase in phases:
            self.take_roles(ctx, phase)
        # Handles from anywhere else are stale or foreign by the time that the station comes.
        for phase in self.random.sample(ALL_PHASES, 6):
            ctx.observer(phase, when="after", fn=self.gather)
        for slot in MODEL.slots:
            if "registers" in slot.flags and slot.table != "CORE":
                self.register_typed(ctx, slot, phases)
        self.hook(ctx)

    def gather(self, frame):
        self.seen[frame.phase] += 1
        if self.seen[frame.phase] == 1 and not self.depth:
            self.caller.begin([frame])

    def take_roles(self, ctx, phase):
        def intercept(frame, proceed):
            self.visit(frame, proceed, role="interceptor")
            with suppress(NevercError):
                proceed()
            self.visit(frame, proceed, role="interceptor")

        ctx.observer(phase, when=MOMENTS, fn=lambda frame: self.visit(frame, role=frame.when))
        if {"edit", "steer"} & {*phase.powers}:
            ctx.editor(phase, fn=lambda frame: self.visit(frame, role="editor"))
        if "intercept" in phase.powers:
            ctx.interceptor(phase, fn=intercept)
        if "provide" in phase.powers and PLAN["provides"]:
            ctx.provider(phase, fn=lambda frame: self.visit(frame, role="provider"))

    def register_typed(self, ctx, slot, phases):
        """A slot that takes a phase is offered the station, and may refuse it."""
        values = self.caller.values
        fields = {each.name for each in getattr(slot.inputs[1].type, "fields", ())}
        is_station = slot.label == PLAN["station"]
        for phase in phases if "Phase" in fields else [None] * is_station:
            values.malice = 0
            given = [ctx, *(values.make(slot, each) for each in slot.inputs[1:])]
            if fields:
                usable = {name: self.random.choice(each) for name, each in USABLE.items()}
                given[1] |= usable | {"Phase": phase and phase.name}
                given[1]["Name"] = NAMES.get(slot.name, "fuzzed")
            self.caller.call_with(slot, given)

    def on_session_begin(self, ctx):
        self.hook(ctx)

    def on_task_begin(self, ctx):
        self.hook(ctx)

    def on_task_end(self, ctx):
        self.hook(ctx)

    def on_session_end(self, ctx):
        self.hook(ctx)

    def on_destroy(self, ctx):
        self.hook(ctx)
        if PLAN["seeks_leaks"]:
            ctypes.CDLL(None)["__lsan_do_recoverable_leak_check"]()
        report = {
            "calls": self.caller.calls,
            "called": list(self.caller.called),
            "succeeded": list(self.caller.succeeded),
            "visited": list(self.visits),
        }
        Path("report.json").write_text(json.dumps(report))
