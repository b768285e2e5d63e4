"""Chooses which slots to call inside one callback."""

import sys
import threading
from collections import defaultdict

from object_route import ObjectRoute
from raw_route import RawRoute
from values import Pool, Values

from neverc_plugin import abi, objects
from tools.generate.model import Handle

# These end the compile when they succeed, which would leave little else to test.
FATAL = {"emit_error", "emit_fatal"}
# The bridge keeps its own state there, and the host cannot check an untyped pointer.
BRIDGE_ONLY = "CORE.SetState"


def receiver(slot):
    first = slot.inputs[0].type if slot.inputs else None
    return first.python_class if isinstance(first, Handle) else None


class Caller:
    def __init__(self, model, random, scope, visit, *, trace):
        self.random = random
        self.trace = trace
        self.pool = Pool(random)
        self.values = Values(self.pool)
        self.raw = RawRoute(self.values, model, scope, visit)
        self.objects = ObjectRoute(self.values, model, visit)
        self.slots = model.slots
        self.calls = 0
        self.called, self.succeeded = set(), set()
        self.out_of_place, self.scope, self.subjects = set(), None, []
        self.builders = {each.python_class for each in model.handles if model.is_transaction(each)}
        self.members, self.openers = defaultdict(list), []
        self.is_careless = random.random() < 0.03
        # Each run leaves out some edits, so that one that fails the compile does not hide the rest.
        share = random.choice((0.2, 0.5, 0.8))
        for slot in self.slots:
            if any(getattr(each.type, "python_class", 0) in self.builders for each in slot.results):
                self.openers.append(slot)
            elif slot.python_name not in FATAL and (
                not self._edits(slot) or random.random() < share
            ):
                self.members[receiver(slot)].append(slot)

    def _edits(self, slot):
        is_needed = slot.python_name.startswith(("position", "commit", "rollback"))
        return not is_needed and ("edits" in slot.flags or receiver(slot) in self.builders)

    def call(self, slot, malice, first=None, tries=1):
        """Each further try replaces the argument that was refused, or else any one."""
        self.values.malice = malice
        given = [self.values.make(slot, each) for each in slot.inputs]
        if first is not None:
            given[0] = first
        changeable = range(first is not None, len(given))
        for _ in range(tries):
            status, blamed = self.call_with(slot, given)
            if status == abi.NEVERC_STATUS_INVALID_STATE and not malice:
                self.out_of_place.add(slot)
            if status in (abi.NEVERC_STATUS_OK, abi.NEVERC_STATUS_INVALID_STATE) or not changeable:
                break
            named = [index for index in changeable if slot.inputs[index].python_name == blamed]
            index = self.random.choice(
                named if named and self.random.random() < 0.7 else changeable
            )
            # Operands often have to be of one type.
            alike = [at for at in changeable if slot.inputs[at].type is slot.inputs[index].type]
            is_repeated = slot.inputs[index].type.tag == "handle" and self.random.random() < 0.3
            fresh = self.values.make(slot, slot.inputs[index])
            given[index] = given[self.random.choice(alike)] if is_repeated else fresh
        return status == abi.NEVERC_STATUS_OK

    def call_with(self, slot, given):
        if slot.label == BRIDGE_ONLY:
            given[1] = None
        has_member = slot.python_role in ("property", "method") and given[0] is not None
        route = self.objects if has_member and self.random.random() < 0.5 else self.raw
        if self.trace:
            print(f"{slot.label}{describe(given)} {type(route).__name__}", end="", file=sys.stderr)
            sys.stderr.flush()
        status, blamed = route.call(slot, given)
        if self.trace:
            print(" ->", status, file=sys.stderr)
        self.calls += 1
        self.called.add(slot.label)
        if status == abi.NEVERC_STATUS_OK:
            self.succeeded.add(slot.label)
        return status, blamed

    def _malice(self):
        return self.random.choice((0, 0, 0, 0, 0.1, 0.4))

    def begin(self, given):
        """Takes a callback's arguments, and what the properties of the first one lead to."""
        self.pool.sift(self.raw.is_usable)
        self.out_of_place, self.scope = set(), given[0]
        for each in given:
            self.pool.add(each)
        self.subjects = [*self._read(given[0], ("handle", "any", "list", "record")), *given]
        for each in given:
            self.pool.add(each)

    def _read(self, found, tags):
        """Reads the properties of these sorts, and returns the objects that they gave."""
        self.pool.fresh.clear()
        for slot in self._members_of(found):
            if slot.python_role == "property" and slot.results[0].type.tag in tags:
                self.call(slot, 0, found)
        return list(self.pool.fresh)

    def _explore(self, found):
        """Fills the pool with what lies near the object, for an edit of it to work with."""
        for _ in range(self.random.randrange(1, 5)):
            parts = self._read(found, ("list",))
            found = self.random.choice(parts or [found])
            self.pool.add(found)

    def sweep(self):
        """Calls every slot once."""
        for slot in self.random.sample(self.slots, len(self.slots)):
            self.call(slot, 1 if slot.python_name in FATAL else self._malice())

    def wander(self, calls):
        """Calls mostly what can succeed, since a refusal tests little but the first check."""
        end = self.calls + calls
        while self.calls < end:
            luck = self.random.random()
            if luck < 0.1:
                self._edit()
            elif luck < 0.102:
                self._from_another_thread()
            elif luck < 0.13:
                self.objects.poke()
            elif luck < 0.16:
                self._edit_subject()
            else:
                self._step()

    def _step(self):
        classes = [each for each in self.pool.live if each not in self.builders]
        slots = self.members.get(self.random.choice([*classes, None]))
        for _ in range(4 if slots else 0):
            if (slot := self.random.choice(slots)) not in self.out_of_place:
                self.call(slot, self._malice(), tries=1 + 3 * self._edits(slot))
                return

    def _edit_subject(self):
        """Most edits of a frame belong to other phases, so this looks for one that does not."""
        subject = self.random.choice([self.scope, *self.subjects[-4:]])
        slots = [each for each in self._members_of(subject) if self._edits(each)]
        for slot in self.random.sample(slots, len(slots)):
            if slot not in self.out_of_place and self.call(slot, 0, subject, tries=4):
                return

    def _members_of(self, found):
        return [
            slot for each in type(found).__mro__ for slot in self.members.get(each.__name__, ())
        ]

    def _edit(self):
        """Transactions are short, or hardly any would pass verification."""
        usable = (each for each in self.openers if each not in self.out_of_place)
        openers = [each for each in usable if self.pool.live.get(receiver(each))]
        if not openers:
            return
        opener = self.random.choice(openers)
        wanted = getattr(objects, receiver(opener))
        own = [each for each in self.subjects if isinstance(each, wanted)]
        subject = self.random.choice([*own[-3:], self.pool.pick(receiver(opener))])
        if not self.call(opener, 0, subject):
            if self.random.random() < 0.9:
                self.out_of_place.discard(opener)
            return
        kind = opener.results[0].type.python_class
        builder, slots = self.pool.live[kind][-1], self.members[kind]
        self._explore(subject)
        placing = [each for each in slots if each.python_name.startswith("position")]
        for slot in self.random.sample(placing, len(placing)):
            if self.call(slot, 0, builder, tries=3):
                break
        steps = [each for each in slots if self._edits(each)] * 8 + slots
        for _ in range(self.random.choice((1, 1, 2, 4, 12))):
            self.call(self.random.choice(steps), self._malice() / 4, builder, tries=8)
            if self.random.random() < 0.3:
                self._edit() if self.random.random() < 0.05 else self._step()
        self._end(builder, "commit" if self.random.random() < 0.8 else "rollback")

    def _end(self, builder, ending):
        for slot in self.members[type(builder).__name__]:
            if slot.python_name == ending:
                self.call(slot, 0, builder)

    def _from_another_thread(self):
        slots = self.random.sample(self.slots, 20)
        known = set(self.out_of_place)
        thread = threading.Thread(target=lambda: [self.call(each, 0) for each in slots])
        thread.start()
        thread.join()
        self.out_of_place = known

    def end(self):
        """Usually closes what is still open, which would otherwise fail the callback."""
        if not self.is_careless:
            for kind in sorted(self.builders):
                for builder in self.pool.live.pop(kind, ()):
                    self._end(builder, "rollback")


def describe(value):
    """As repr, without asking the compiler anything."""
    if isinstance(value, list):
        return f"({', '.join(map(describe, value))})"
    if isinstance(value, dict):
        return describe(list(value.values()))
    plain = value is None or isinstance(value, str | bytes | int | float)
    return f"{value!r:.60}" if plain else type(value).__name__
