"""Makes the edits of plan.json, and writes down which it made and the IR right after them.

An edit returns False, having changed nothing, if the optimiser has left it nothing to work on.
"""

import json
import re
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path

from neverc_plugin import Plugin, phases

BUFFER = "[4 x i32]"
REPLACEMENTS = {
    "i64 (ptr)": "other_strlen",
    "i32 (ptr)": "other_strlen",
    "i32 (i32)": "other_scalar",
    "i32 (ptr, i32)": "other_buffer",
}


def source_name(symbol):
    """ThinLTO adds a suffix to a static symbol that another module may import."""
    return re.sub(r"\.llvm\.\d+$", "", symbol.name)


def is_integer(value):
    return re.fullmatch(r"i\d+", str(value.type)) is not None


def is_pointer(value):
    return str(value.type) == "ptr"


def is_undefined(value):
    return value.reference in ("poison", "undef")


def first(values):
    return next(iter(values), None)


class Edit:
    """One planned edit of the function `host`. Each public method is a kind of edit."""

    def __init__(self, b, host, details):
        self.b, self.host, self.details = b, host, details
        self.prefix, self.number = details["prefix"], details["number"]
        b.position_at_start(host.blocks[0])

    def _show(self, value):
        self.b.call(self.b.declare_function("show", "void (i64)"), self.b.convert(value, "i64"))

    def _scrambled(self, value):
        return self.b.xor(value, self.number % (1 << value.type.width))

    def _increment(self, variable):
        self.b.store(self.b.add(self.b.load("i32", variable), 1), variable)

    def _counter(self):
        return self.b.declare_variable("counter", "i32")

    def _word(self, buffer, index):
        return self.b.gep("i32", buffer, index)

    def _parameter(self, has_type):
        """Callers may pass poison for a parameter that is unused."""
        return first(each for each in self.host.arguments if has_type(each) and each.users)

    def _call(self):
        """The first call that leads down the chain, or to the library."""
        for call in self.host.calls:
            name = call.operands[-1].name
            if not call.callee or name.startswith(self.prefix) or name == "strlen":
                return call
        return None

    def _argument(self, has_type):
        """That call, and the index of one of its arguments."""
        call = self._call()
        arguments = enumerate(call.arguments if call else ())
        return call, first(i for i, each in arguments if has_type(each) and not is_undefined(each))

    def _variable(self, word):
        """LLVM may have split the variable, or shrunk it to a flag."""
        for each in self.host.module.variables:
            if source_name(each) == self.prefix + word and str(each.value_type) in ("i32", BUFFER):
                return each
        return None

    def _uses_in_host(self, variable):
        return [
            (user, index)
            for user in self.host.find("load", "store", "call", "getelementptr")
            for index, operand in enumerate(user.operands)
            if operand == variable
        ]

    def count(self):
        if "variable" not in self.details:
            return self._increment(self._counter())
        variable = self._variable(self.details["variable"])
        if variable is None or not self._uses_in_host(variable):
            return False
        return self._increment(variable)

    def log_argument(self):
        parameter = self._parameter(is_integer)
        return parameter is not None and self._show(parameter)

    def read_parameter(self):
        parameter = self._parameter(is_pointer)
        return parameter is not None and self._show(self.b.load("i32", parameter))

    def leak_parameter(self):
        parameter = self._parameter(is_pointer)
        if parameter is None:
            return False
        return self.b.call(self.b.declare_function("remember", "void (ptr)"), parameter)

    def write_parameter(self):
        parameter = self._parameter(is_pointer)
        if parameter is None:
            return False
        if self.details["at_exit"]:
            self.b.position_before(self.host.find("ret")[0])
        value = self.b.constant("i32", self.number)
        return self.b.store(value, self._word(parameter, self.details["word"]))

    def replace_result(self):
        exits = [each for each in self.host.find("ret") if each.operands]
        for each in exits:
            self.b.position_before(each)
            self.b.set_operand(each, 0, self._scrambled(each.operands[0]))
        return bool(exits)

    def replace_call_result(self):
        call = self._call()
        if call is None or not call.users:
            return False
        self.b.position_after(call)
        return self.b.replace_uses(call, self._scrambled(call))

    def change_argument(self):
        call, index = self._argument(is_integer)
        if index is None:
            return False
        self.b.position_before(call)
        return self.b.set_operand(call, index, self._scrambled(call.arguments[index]))

    def new_buffer(self):
        call, index = self._argument(is_pointer)
        if index is None:
            return False
        buffer = self.b.alloca(BUFFER)
        self.b.position_before(call)
        for i in range(4):
            self.b.store(self.b.constant("i32", self.number >> i), self._word(buffer, i))
        self.b.set_operand(call, index, buffer)
        # Otherwise a tail call stays the last thing that its function does.
        if self.details["word"] == 0:
            self.b.position_after(call)
            self._show(self.b.load("i32", buffer))
        return True

    def redirect_call(self):
        call = self._call()
        if call is None or any(map(is_undefined, call.arguments)):
            return False
        if self.details["everywhere"] and call.callee:
            return self._replace_function(call.callee)
        signature = f"{call.type} ({', '.join(str(each.type) for each in call.arguments)})"
        if signature not in REPLACEMENTS:
            return False
        replacement = self.b.declare_function(REPLACEMENTS[signature], signature)
        return self.b.set_operand(call, len(call.arguments), replacement)

    def _replace_function(self, old):
        b = self.b
        # Other cases call the library too.
        kept = [call for call in old.call_sites if not call.function.name.startswith(self.prefix)]
        new = b.add_function(f"{self.prefix}new_{self.details['name']}", old.value_type)
        for extension in ("signext", "zeroext"):
            if old.has_attribute(extension, 0):
                b.add_attribute(new, extension, index=0)
        self._increment(self._counter())
        result = None
        if self.details["wraps"]:
            result = b.call(old, *new.arguments)
            kept.append(result)
        if str(old.value_type.result) == "void":
            b.ret()
        elif result is None:
            b.ret(self._scrambled(b.convert(b.load("i32", self._counter()), old.value_type.result)))
        else:
            b.ret(self._scrambled(result))
        b.replace_uses(old, new, keep=kept)

    def swap_variable(self):
        b, old = self.b, self._variable(self.details["variable"])
        if old is None:
            return False
        if self.details["everywhere"]:
            values = [self.number >> i for i in range(4)]
            value = b.aggregate(BUFFER, values) if str(old.value_type) == BUFFER else self.number
            name = f"{self.prefix}new_{self.details['name']}"
            # This leaves the new variable no more aligned than it asks to be.
            padding = b.add_variable(f"{name}_padding", "i32", 1)
            b.set_alignment(padding, 16)
            b.keep(padding)
            return b.replace_uses(old, b.add_variable(name, old.value_type, value))
        uses = self._uses_in_host(old)
        for user, index in uses:
            b.set_operand(user, index, b.declare_variable("spare", BUFFER))
        return bool(uses)

    def _touched(self, symbol):
        """An edit that has nothing to do with the new use must not hide it."""
        if self.details["touches"] and not symbol.is_declaration:
            self.b.set_alignment(symbol, 32)
        return symbol

    def _calls_to_leaf(self, signature="i32 (i32)"):
        return [
            call
            for call in self.host.calls
            if call.callee
            and source_name(call.callee) == self.prefix + "leaf"
            and str(call.callee.value_type) == signature
        ]

    def new_call(self):
        call = first(self._calls_to_leaf())
        return call is not None and self._show(self.b.call(self._touched(call.callee), self.number))

    def call_clone(self):
        call = first(self._calls_to_leaf())
        if call is None:
            return False
        clone = self.b.clone_function(call.callee, self.prefix + "clone")
        return self._show(self.b.call(clone, self.number))

    def export_function(self):
        call = first(self._calls_to_leaf())
        return call is not None and self.b.set_linkage(call.callee, "external")

    def new_argument(self):
        call = first(each for each in self._calls_to_leaf() if each.arguments[0].integer != 2)
        if call is None:
            return False
        self._touched(call.callee)
        return self.b.set_operand(call, 0, self.number)

    def null_argument(self):
        call = first(self._calls_to_leaf("void (ptr)"))
        return call is not None and self.b.set_operand(call, 0, self.b.zero("ptr"))

    def log_unused_argument(self):
        return len(self.host.arguments) == 2 and self._show(self.host.arguments[0])

    def read_old_value(self):
        return self.read_parameter()

    def write_variable(self):
        variable = self._variable("state")
        if variable is None:
            return False
        return self.b.store(self.b.constant("i32", self.number), self._touched(variable))

    def read_variable(self):
        variable = self._variable("state")
        if variable is None:
            return False
        self.b.position_before(self.host.find("ret")[0])
        return self._show(self.b.load("i32", self._touched(variable)))


class Task:
    def __init__(self, unit, in_link):
        self.unit, self.in_link = unit, in_link
        self.functions = None
        # The edit that awaits the compiler's verdict.
        self.edit = None
        self.has_changed = False

    def note(self, outcome, edit):
        with Path("dumps", "outcomes").open("a") as log:
            print(edit["name"], self.unit, outcome, file=log)


@Plugin(id="test.campaign", name="Campaign", version="1.0.0")
class Campaign:
    def register(self, ctx):
        self.plan = plan = json.loads(Path("plan.json").read_text())
        self.firings = Counter()
        if plan["keeps_open"]:
            ctx.keep_symbols_open()
        phase = getattr(phases, plan["point"].upper().replace(".", "_"))
        # A unit that is not edited must behave as its source says, until LTO has mixed the units.
        if not plan["in_link"]:
            ctx.observer(phases.IR_PASS_PRE_OPT, when="before", fn=self.dump_unedited)
        elif plan["unit"] == "module":
            ctx.observer(phase, when="before", fn=self.dump_unedited)
        # Each edit has a callback of its own, so that a refusal falls on that edit alone.
        if plan["unit"] == "module":
            for edit in plan["edits"]:
                ctx.module_pass(phase, fn=partial(self.visit_module, edit))
                ctx.module_pass(phase, fn=self.confirm)
            return
        add_pass = ctx.function_pass if plan["unit"] == "function" else ctx.loop_pass
        self.edits_of = defaultdict(list)
        for edit in plan["edits"]:
            self.edits_of[edit["prefix"] + edit["host"]].append(edit)
        for turn in range(max(map(len, self.edits_of.values()))):
            add_pass(phase, fn=partial(self.visit_function, turn))
            add_pass(phase, fn=self.confirm)

    def on_task_begin(self, ctx):
        return Task(unit=Path(ctx.task_name).stem, in_link=ctx.kind == "lto")

    def dump(self, frame, label):
        Path("dumps", f"{label}.{frame.task_state.unit}.ll").write_text(str(frame.module))

    def dump_unedited(self, frame):
        self.dump(frame, "unedited")

    def visit_module(self, edit, frame, module):
        task = frame.task_state
        if task.functions is None:
            defined = (each for each in module.functions if each.blocks)
            task.functions = {source_name(each): each.name for each in defined}
        if name := task.functions.get(edit["prefix"] + edit["host"]):
            self.apply(task, module, module.function(name), edit)

    def visit_function(self, turn, frame, _):
        task, function = frame.task_state, frame.function
        edits = self.edits_of.get(function.name, ())
        if turn < len(edits) and task.in_link == self.plan["in_link"]:
            edit = edits[turn]
            self.firings[edit["name"]] += 1
            if self.firings[edit["name"]] == edit["firing"]:
                self.apply(task, function, function, edit)

    def apply(self, task, subject, host, edit):
        task.note("tried", edit)
        with subject.edit() as b:
            task.edit = edit
            task.has_changed = getattr(Edit(b, host, edit), edit["kind"])() is not False

    def confirm(self, frame, _):
        """Runs only if the compiler has accepted the callback before."""
        task = frame.task_state
        if task.edit:
            task.note("applied" if task.has_changed else "skipped", task.edit)
            if task.has_changed:
                self.dump(frame, task.edit["prefix"])
            task.edit = None
