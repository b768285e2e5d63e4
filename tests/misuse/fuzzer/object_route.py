"""Calls slots through the object layer, with the mistakes that only Python can make."""

import copy
import pickle

import words

from neverc_plugin import NevercError, abi, objects
from neverc_plugin.objects import Collection, Object
from tools.generate.model import Record

# How a mistake may be refused. SystemError, above all, is not among these.
REFUSALS = (NevercError, TypeError, ValueError, OverflowError, LookupError, AttributeError)


class Unruly:
    """Fails at whatever is asked of it."""

    def _refuse(self, *_):
        raise ValueError("unruly")

    __iter__ = __index__ = __float__ = __bool__ = __len__ = __fspath__ = __buffer__ = _refuse


def cut_short():
    yield 1
    raise ValueError("cut short")


def looped():
    items = []
    items.append(items)
    return items


# None of these is a string, so none can become a path or a command.
JUNK = [
    *(lambda each=each: each for each in (None, -1, 2**200, 1.5, True, (), {}, [None], [()], int)),
    *(Unruly, cut_short, looped, object, lambda: {1: 2}, lambda: [(1, 2, 3)], lambda: [Unruly()]),
]

PROTOCOLS = [
    *(repr, str, hash, len, list, bool, dir, copy.copy, pickle.dumps),
    lambda found: list(reversed(found)),
    lambda found: (found[-1], found[::-2], found[2**62]),
    lambda found: (found == copy, found in found, found < found),
    lambda found: found.__enter__(),
    lambda found: type(found)(),
    lambda found: object.__new__(type(found)),
    lambda found: setattr(found, "name", None),
    lambda found: delattr(found, "name"),
]


class ObjectRoute:
    def __init__(self, values, model, visit):
        self.values = values
        self.random = values.random
        self.visit = visit
        self.attributes = [each for each in model.conveniences if each.attribute_type]
        self.collections = []

    def call(self, slot, given):
        """Returns the status, and the name of the argument at fault."""
        try:
            self._gather(slot, self._call(slot, given))
        except NevercError as error:
            return error.status, error.argument
        except REFUSALS:
            return abi.NEVERC_STATUS_INVALID_ARGUMENT, None
        return abi.NEVERC_STATUS_OK, None

    def _call(self, slot, given):
        # Taken from the class, a member can be handed an object of another class.
        member = getattr(getattr(objects, slot.inputs[0].type.python_class), slot.python_name)
        if slot.python_role == "property":
            return member.__get__(given[0])
        arguments, keywords = [], {}
        for parameter, value in zip(slot.inputs[1:], given[1:], strict=True):
            if isinstance(parameter.type, Record) and parameter.type.is_descriptor:
                fields = parameter.type.python_fields()
                found = ((name, each, value[each.name]) for name, each in fields if value)
                keywords = {name: self.convert(each.type, v) for name, each, v in found if v}
            elif parameter.spread:
                arguments += [self.convert(parameter.type.item, each) for each in value or ()]
            else:
                arguments.append(self.convert(parameter.type, value))
        if self.values.is_spoilt():
            arguments = self.random.choice((arguments[:-1], [*arguments, None]))
        return member(given[0], *arguments, **keywords)

    def convert(self, declared, value):
        if self.values.is_spoilt():
            return self.random.choice(JUNK)()
        if value is None:
            return None
        match declared.tag:
            case "handle" if self.random.random() < 0.1:
                # Some classes are also made from plain values.
                return self.random.choice((0, 1, -1, 2**70, 0.5, *words.IR_TEXT[:9], "eax", "x0"))
            case "list":
                return [self.convert(declared.item, each) for each in value]
            case "record":
                return tuple(self.convert(each.type, value[each.name]) for each in declared.fields)
            case "enum" | "flags":
                numbers = (each.value for each in declared.constants)
                return dict(zip(numbers, declared.python_names(), strict=True)).get(value, value)
            case "callback":
                return self.callback(declared)
        return value

    def callback(self, declared):
        def callback(*arguments):
            self.visit(*(each for each in arguments if isinstance(each, Object)))
            for member in declared.results:
                return self.convert(member.type, self.values.make(declared, member))
            return None

        return callback

    def _gather(self, slot, result):
        if isinstance(result, Object):
            self.values.pool.add(result)
        elif isinstance(result, str) and slot:
            self.values.pool.add_name(slot, slot.results[0].python_name, result)
        elif isinstance(result, Collection | tuple):
            self.collections = [result, *self.collections[:7]]
            for index in self.random.sample(range(len(result)), min(len(result), 8)):
                self._gather(slot, result[index])

    def poke(self):
        """Applies one of Python's protocols, or reads an attribute that is written in Python."""
        pool, choice = self.values.pool, self.random.choice
        attribute = choice(self.attributes)
        try:
            choice(PROTOCOLS)(choice([pool.pick_wrong(), *self.collections[-2:]]))
        except (*REFUSALS, pickle.PicklingError):
            self.collections = self.collections[:-1]
        try:
            self._gather(None, getattr(pool.pick(attribute.python_class), attribute.name))
        except REFUSALS:
            return
