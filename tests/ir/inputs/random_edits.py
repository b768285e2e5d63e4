"""Makes random edits to IR. RANDOM_EDITS is "MODE PHASE SEED ROUNDS".

rollback: long sequences of arbitrary edits, all undone.
commit:   short sequences of arbitrary edits, kept if they verify.
harmless: edits that keep the program's meaning, all kept.
"""

import os
import random
from collections import Counter

from neverc_plugin import Plugin, phases
from neverc_plugin.ffi import NevercError

MODE, PHASE, SEED, ROUNDS = os.environ["RANDOM_EDITS"].split()
pick = random.Random(int(SEED))
done = Counter()


class UndoError(Exception):
    pass


def snapshot(module):
    """The text, and the order of every use list."""
    functions = module.functions
    locals_ = [each for f in functions for each in (*f.arguments, *f.blocks, *f.instructions)]
    return str(module), [each.users for each in (*functions, *module.variables, *locals_)]


def same_state(module, before):
    text, users = snapshot(module)
    return text == before[0] and list(map(list, users)) == list(map(list, before[1]))


class Arbitrary:
    """Each public method is one edit, made with no regard for whether it is valid."""

    def __init__(self, b, module, function):
        self.b, self.module, self.f = b, module, function

    def _instruction(self, *opcodes):
        return pick.choice(self.f.find(*opcodes) if opcodes else self.f.instructions)

    def _block(self):
        return pick.choice(self.f.blocks)

    def _value(self, wanted):
        values = (*self.f.instructions, *self.f.arguments, *self.module.variables)
        return pick.choice([value for value in values if value.type == wanted] + [0])

    def _placed(self):
        self.b.position_before(self._instruction())
        return self.b

    def _global(self):
        return pick.choice([*self.module.functions, *self.module.variables])

    def arithmetic(self):
        value = self._instruction("add", "mul", "load", "phi")
        self._placed().xor(value, self._value(value.type))

    def call(self):
        b = self._placed()
        b.call(b.declare_function("note", "void (ptr, ...)"), b.string("text"), 1)
        b.call(b.intrinsic("llvm.ctpop", "i32 (i32)"), 7)

    def stack(self):
        self._placed().store(1, self.b.alloca("i16"))

    def replace(self):
        value = self._instruction()
        self.b.replace(value, self._value(value.type))

    def replace_uses(self):
        value = self._instruction()
        self.b.replace_uses(value, self._value(value.type))

    def replace_global(self):
        self.b.replace(self._global(), self.b.add_variable("stand_in", "i64"))

    def erase(self):
        self.b.erase(self._instruction("store", "call", "br", "switch", "ret", "invoke"))

    def erase_block(self):
        block = self._block()
        for value in block.instructions:
            if value.users:
                self.b.replace_uses(value, self.b.poison(value.type))
        self.b.erase(block, *(user for user in block.users if user.kind == "instruction"))

    def set_operand(self):
        user = self._instruction()
        index = pick.randrange(len(user.operands) or 1)
        self.b.set_operand(user, index, self._value(user.operands[index].type))

    def move(self):
        self._placed().move(self._instruction())

    def clone(self):
        self._placed().clone(self._instruction())

    def jump(self):
        terminator = self._instruction("br", "switch")
        self.b.position_before(terminator)
        if pick.random() < 0.5:
            self.b.erase(terminator)
            self.b.br(self._block())
        else:
            self.b.br(self._block())
            self.b.erase(terminator)

    def computed_jump(self):
        block = self._block()
        self.b.add_variable("labels", "[1 x ptr]", self._table(self.b.block_address(block)))

    def _table(self, address):
        return self.b.aggregate("[1 x ptr]", [address])

    def add_block(self):
        self.b.position_at_end(self.b.add_block("entry", after=self._block()))
        self.b.unreachable()

    def move_block(self):
        self.b.move_block(self._block(), self._block())

    def split(self):
        self.b.split(self._instruction())

    def split_edge(self):
        self.b.split_edge(self._instruction("br", "switch", "invoke", "callbr"), pick.randrange(2))

    def clone_block(self):
        self.b.clone_block(self._block())

    def set_successor(self):
        self.b.set_successor(self._instruction("br", "switch"), pick.randrange(2), self._block())

    def add_incoming(self):
        phi = self._instruction("phi")
        for _ in range(pick.randrange(1, 6)):
            self.b.add_incoming(phi, self._value(phi.type), self._block())

    def remove_incoming(self):
        phi = self._instruction("phi")
        self.b.remove_incoming(phi, pick.choice(phi.incoming).block)

    def add_case(self):
        for _ in range(pick.randrange(1, 12)):
            self.b.add_case(self._instruction("switch"), pick.randrange(99), self._block())

    def remove_case(self):
        switch = self._instruction("switch")
        self.b.remove_case(switch, pick.choice(switch.cases).value)

    def demote(self):
        self.b.demote(self._instruction())

    def demote_all(self):
        self.b.demote_all(self.f)

    def rename(self):
        self.b.set_name(pick.choice([self._instruction(), self._block()]), "entry")
        self.b.set_name(self._global(), f"renamed{pick.random()}")

    def qualify(self):
        instruction = self._instruction()
        self.b.set_location(instruction, 9)
        self.b.set_metadata(instruction, "note", self.b.node("x", self.f))
        self.b.set_metadata(instruction, "tbaa")
        self.b.set_flags(instruction, pick.choice([(), "nuw", "volatile", "tail", "inbounds"]))
        self.b.set_alignment(instruction, 1)

    def attribute(self):
        holder = pick.choice([self.f, self._instruction("call")])
        self.b.remove_attribute(holder, "nounwind")
        self.b.add_attribute(holder, "cold")

    def relink(self):
        symbol = self._global()
        self.b.keep(symbol)
        self.b.set_section(symbol, f"own_{symbol.kind}_{pick.randrange(10**9)}")
        self.b.set_linkage(symbol, pick.choice(["internal", "weak", "external"]))
        self.b.set_visibility(symbol, "hidden")

    def initialize(self):
        variable = pick.choice(self.module.variables)
        self.b.set_constant(variable, False)
        self.b.set_initializer(variable, self.b.zero(variable.value_type))

    def clone_function(self):
        self.b.clone_function(self.f, "main")

    def erase_function(self):
        other = pick.choice([each for each in self.module.functions if each != self.f])
        self.b.replace(other, self.f)

    def add_function(self):
        function = self.b.add_function(f"added{pick.random()}", "void ()")
        self.b.ret()
        self.b.add_constructor(function)

    def inline(self):
        calls = [call for call in self.f.calls if call.callee and not call.callee.is_declaration]
        self.b.inline(pick.choice(calls))

    def outline(self):
        region = [self._block()]
        for _ in range(pick.randrange(8)):
            ways = [way for block in region for way in block.successors if way not in region]
            region += [way for way in ways if set(way.predecessors) <= set(region)][:1]
        self.b.outline(region)

    def nest(self):
        with self.module.edit() as inner:
            Arbitrary(inner, self.module, self.f).run(2)
            if pick.random() < 0.5:
                inner.rollback()

    def run(self, count):
        names = [name for name in vars(type(self)) if name[0] != "_" and name != "run"]
        for name in pick.choices(names, k=count):
            try:
                getattr(self, name)()
                done[name] += 1
            except (NevercError, IndexError):
                pass


class Harmless(Arbitrary):
    split, split_edge, move_block = Arbitrary.split, Arbitrary.split_edge, Arbitrary.move_block
    demote, demote_all, stack = Arbitrary.demote, Arbitrary.demote_all, Arbitrary.stack
    inline, outline = Arbitrary.inline, Arbitrary.outline

    def substitute(self):
        value = self._instruction("add")
        self.b.position_before(value)
        self.b.replace(value, self.b.sub(value.operands[0], self.b.neg(value.operands[1])))

    def duplicate(self):
        value = self._instruction("load", "call", "phi", "icmp", "getelementptr")
        self.b.position_before(value)
        self.b.replace(value, self.b.clone(value))

    def detour(self):
        """Sends control through a copy of a piece of code."""
        body = self.b.split(self._instruction("store", "call"))
        head = body.predecessors[0]
        self.b.split(body.instructions[1])
        if not body.instructions[0].users:
            self.b.set_successor(head.terminator, 0, self.b.clone_block(body))
            self.b.erase(body)

    def rotate(self):
        """Leaves no block dominated by more than the entry and a dispatcher."""
        b = self.b
        b.demote_all(self.f)
        jumps = [each for each in self.f.find("br") if each.condition is None]
        state = b.alloca("i32")
        b.position_at_end(dispatcher := b.add_block(after=self.f.blocks[0]))
        switch = b.switch(b.load("i32", state), dispatcher)
        for number, jump in enumerate(jumps):
            b.add_case(switch, number, jump.successors[0])
            b.position_before(jump)
            b.store(number, state)
            b.set_successor(jump, 0, dispatcher)


def one_round(module, function):
    if MODE == "harmless":
        with module.edit() as b:
            Harmless(b, module, function).run(3)
        return
    before = snapshot(module)
    try:
        with module.edit() as b:
            if MODE == "commit":
                Arbitrary(b, module, function).run(pick.randrange(1, 3))
            else:
                Arbitrary(b, module, function).run(pick.randrange(1, 30))
                raise UndoError
        done["committed"] += 1
    except (UndoError, NevercError):
        done["undone"] += 1
        assert same_state(module, before)


@Plugin(id="test.random-edits", name="Random edits", version="1.0.0")
class RandomEdits:
    def register(self, ctx):
        ctx.module_pass(getattr(phases, PHASE), fn=self.run)
        if MODE == "rollback":
            ctx.declare_behaviour_kept()
        else:
            ctx.keep_symbols_open()

    def run(self, frame, module):
        for _ in range(int(ROUNDS)):
            defined = [each for each in module.functions if not each.is_declaration]
            one_round(module, frame.function or pick.choice(defined))
        print(*done)
