"""Plain Python values for each type of the ABI, and the handles and names gathered so far."""

from collections import defaultdict, deque

import words

from neverc_plugin.phases import ALL_PHASES
from tools.generate.model import domain_of

EDGES = [-1, 63, 64, 65, 255, 256, 4096, 65536, 2**31, 2**32 - 1, -(2**31), -(2**63), 2**64 - 1]
REALS = [0.0, -1.5, 1e308, float("inf"), float("nan")]
KEPT_PER_CLASS = 48


class Pool:
    """Objects by class. An object is listed under each of its base classes too."""

    def __init__(self, random):
        self.random = random
        self.live = defaultdict(list)
        self.expired = []
        self.fresh = deque(maxlen=KEPT_PER_CLASS)
        self.names = defaultdict(list)

    def _keep(self, items, item):
        items.append(item)
        if len(items) > KEPT_PER_CLASS:
            del items[self.random.randrange(KEPT_PER_CLASS)]

    def add(self, found):
        self.fresh.append(found)
        for each in type(found).__mro__[:-1]:
            self._keep(self.live[each.__name__], found)

    def add_name(self, function, member_name, text):
        if words.NAME.fullmatch(text):
            self._keep(self.names[domain_of(function.header), member_name], text)
            self._keep(self.names[domain_of(function.header)], text)

    def pick(self, python_class):
        """Prefers the latest, so that one call builds on another."""
        found = self.live.get(python_class)
        if not found:
            return None
        return self.random.choice(found[-self.random.choice((2, 8, KEPT_PER_CLASS)) :])

    def pick_wrong(self):
        """An expired object, or one of any class."""
        if self.expired and self.random.random() < 0.5:
            return self.random.choice(self.expired)
        return self.pick(self.random.choice(list(self.live) or ["Object"]))

    def sift(self, is_usable):
        """What outlives its callback stays, to be used at phases where it is foreign."""
        everything = {id(each): each for found in self.live.values() for each in found}
        self.live.clear()
        for each in everything.values():
            if is_usable(each):
                self.add(each)
            else:
                self._keep(self.expired, each)


class Values:
    """Makes arguments. `malice` is the chance that each one is wrong on purpose."""

    def __init__(self, pool):
        self.pool = pool
        self.random = pool.random
        self.malice = 0.0

    def is_spoilt(self):
        return self.random.random() < self.malice

    def make(self, function, member):
        if member.optional and self.random.random() < 0.5:
            return None
        return self._make(function, member, member.type)

    def _make(self, function, member, declared):
        choice = self.random.choice
        match declared.tag:
            case "handle" | "any":
                wanted = getattr(declared, "python_class", "Object")
                return self.pool.pick_wrong() if self.is_spoilt() else self.pool.pick(wanted)
            case "string" | "name" | "path" | "text" | "phase":
                return self._string(function, member)
            case "list":
                count = choice((0, 1, 1, 1, 2, 2, 3, 7))
                return [self._make(function, member, declared.item) for _ in range(count)]
            case "record":
                return {each.name: self.make(function, each) for each in declared.fields}
            case "variant":
                handle = self.pool.pick("Object")
                return choice((None, True, self._number(), 0.5, choice(words.C_TEXT), handle))
            case "enum" | "flags":
                return self._number() if self.is_spoilt() else choice(declared.constants).value
            case _:
                return self._scalar(declared.tag)

    def _scalar(self, tag):
        choice = self.random.choice
        match tag:
            case "bool":
                return choice((False, True))
            case "signed" | "unsigned":
                return self._number()
            case "integer":
                return self._number() << choice((0, 0, 0, 100))
            case "real":
                return choice(REALS)
            case "bytes":
                start = choice((b"", b"", b"", b"\x7fELF\2\1\1", b"BC\xc0\xde"))
                return start + self.random.randbytes(choice((0, 1, 2, 4, 4, 8, 80)))
            case "callback" | "pointer":
                return tag
        raise NotImplementedError(f"the fuzzer has no values for the tag {tag!r}")

    def _number(self):
        if self.random.random() < 0.08 + self.malice:
            return self.random.choice(EDGES)
        return self.random.choice((0, 0, 0, 1, 1, 2, 3, 4, 8, 16, 32))

    def _string(self, function, member):
        choice = self.random.choice
        if only := words.confined(function, member):
            return choice(only)
        if self.random.random() < 0.04 + self.malice:
            return choice(choice((words.ODD, words.C_TEXT, words.IR_TEXT, words.ASSEMBLY)))
        if member.type.tag == "phase":
            return choice(ALL_PHASES).name
        domain, name = domain_of(function.header), member.python_name
        seen = self.pool.names.get((domain, name)) or self.pool.names.get(domain)
        is_seen = seen and self.random.random() < (0.1 if name == "text" else 0.5)
        return choice(seen if is_seen else words.likely(domain, name))
