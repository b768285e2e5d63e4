"""Calls slots as a C plugin does, with the mistakes that only C can make."""

import ctypes
from collections import deque
from ctypes import c_uint8, c_uint64, cast, sizeof

from neverc_plugin import abi, domains
from neverc_plugin.ffi import handle_of, object_of
from neverc_plugin.objects import Object

UNTOUCHED = b"\xab"
STRINGS = ("string", "name", "path", "phase")
# What an untyped pointer points to. The host cannot check one, so it is always readable.
ZEROS = ctypes.create_string_buffer(256)


def encode(text):
    return text.encode(errors="surrogateescape")


class RawRoute:
    def __init__(self, values, model, scope, visit):
        self.values = values
        self.random = values.random
        self.visit = visit
        self.variant = model.types["NevercVariant"]
        self.callbacks = {}
        # Memory that recent arguments and results point to.
        self.kept = deque(maxlen=500)
        self.tables = {each.name: each.query(scope)._struct for each in domains.ALL_INTERFACES}
        self.core = self.tables["CORE"]

    def is_usable(self, found):
        return self.core.CheckHandle(handle_of(found)) == abi.NEVERC_STATUS_OK

    def call(self, slot, given):
        """Returns the status, and the name of the argument at fault."""
        arguments, results, given = [], [], iter(given)
        for member in slot.parameters:
            if member.passing != "out":
                arguments.append(self._argument(member, next(given)))
            elif self.random.random() < self.values.malice / 4:
                arguments.append(None)
            else:
                c_type = abi.type_of(member.type.name)
                arguments.append(c_type.from_buffer_copy(UNTOUCHED * sizeof(c_type)))
                results.append((member, arguments[-1]))
        status = getattr(self.tables[slot.table], slot.name)(*arguments)
        if status != abi.NEVERC_STATUS_OK:
            return status, self._check_failure(slot, status, results)
        for member, result in results:
            self._gather(slot, member.python_name, member.type, getattr(result, "value", result))
        return status, None

    def _check_failure(self, slot, status, results):
        error = abi.NevercErrorRecord()
        self.core.GetLastError(error)
        assert error.Status == status and error.Message is not None, f"{slot.label} is unexplained"
        for member, result in results:
            assert not bytes(result).strip(UNTOUCHED), f"{slot.label} failed but set {member.name}"
        return error.Argument and error.Argument.decode()

    def _gather(self, function, name, declared, value):
        pool = self.values.pool
        if declared.tag in ("handle", "any"):
            if (
                value.Seal
                and self.core.CheckHandle(abi.NevercHandle(value.Object, value.Seal)) == 0
            ):
                pool.add(object_of(value))
        elif declared.tag in STRINGS and value:
            pool.add_name(function, name, value.decode(errors="replace"))
        elif declared.tag in ("bytes", "text") and value.Size:
            ctypes.string_at(ctypes.c_void_p.from_buffer(value), value.Size)
        elif declared.tag == "list":
            for index in self.random.sample(range(value.Count), min(value.Count, 8)):
                self._gather(function, name, declared.item, value.Items[index])
        elif declared.tag == "record":
            for each in declared.fields:
                self._gather(function, each.python_name, each.type, getattr(value, each.name))

    def _argument(self, member, value):
        if member.passing == "in" and (value is None or self.values.is_spoilt()):
            return None
        return self.convert(member.type, value)

    def convert(self, declared, value):
        c_type = abi.type_of(declared.name)
        if value is None:
            return c_type()
        match declared.tag:
            case "handle" | "any":
                return self._handle(c_type, value)
            case tag if tag in STRINGS:
                return c_type(
                    None if self.random.random() < self.values.malice / 2 else encode(value)
                )
            case "text" | "bytes" | "integer" | "list":
                return self._array(declared, c_type, value)
            case "record":
                return self._record(declared, c_type, value)
            case "variant":
                return self._variant(value)
            case "callback":
                return self.callbacks.get(declared) or self._callback(declared, c_type)
            case "pointer":
                return cast(ZEROS, c_type)
        return c_type(value)

    def _handle(self, c_type, value):
        handle = handle_of(value, c_type)
        if self.random.random() < self.values.malice / 2:
            bit, bits = 1 << self.random.randrange(64), self.random.getrandbits(64)
            address, seal = handle.Object, handle.Seal
            forged = [(address ^ bit, seal), (address, seal ^ bit), (bits, bits), (0, seal)]
            return c_type(*self.random.choice([*forged, (address, 0), (address, seal + 1)]))
        return handle

    def _array(self, declared, c_type, value):
        if declared.tag == "list":
            item = abi.type_of(declared.item.name)
            items = [self.convert(declared.item, each) for each in value]
        elif declared.tag == "integer":
            item, items = c_uint64, [value >> at for at in range(0, value.bit_length() + 1, 64)]
        else:
            item, items = c_uint8, encode(value) if declared.tag == "text" else value
        array, count = (item * len(items))(*items), len(items)
        if self.values.is_spoilt():
            array, count = self.random.choice(((None, 3), (None, 0), (array, 2**40), (array, -1)))
        made = c_type(cast(array, c_type._fields_[0][1]), count)
        self.kept.append((array, items))
        return made

    def _record(self, declared, c_type, value):
        fields = [self.convert(each.type, value[each.name]) for each in declared.fields]
        record = c_type(*fields)
        if declared.is_descriptor:
            size = sizeof(c_type)
            wrong = (0, 8, 16, size - 8, size - 1, size + 8, 2**40)
            record.StructSize = self.random.choice(wrong) if self.values.is_spoilt() else size
        return record

    def _variant(self, value):
        kinds = (bool, int, float, str, Object)
        index = next(index for index, each in enumerate(kinds) if isinstance(value, each))
        member = self.variant.fields[index + 1]
        kind = self.random.randrange(8) if self.values.is_spoilt() else index + 1
        return abi.NevercVariant(kind, **{member.name: self.convert(member.type, value)})

    def _callback(self, declared, c_type):
        def callback(_user_data, *arguments):
            pairs = list(zip(declared.parameters[1:], arguments, strict=True))
            self.visit(*(object_of(each) for member, each in pairs if member.type.tag == "handle"))
            for member, place in pairs:
                if member.passing == "out":
                    self.kept.append(self.convert(member.type, self.values.make(declared, member)))
                    place[0] = self.kept[-1]
            return abi.NEVERC_STATUS_OK

        return self.callbacks.setdefault(declared, c_type(callback))
