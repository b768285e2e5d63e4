"""Encrypting variables, and the code that decrypts them in place.

Decrypting only ever stores the same bytes, so threads and signal handlers can all be at it at once.
It takes no lock and calls nothing.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ollvm_pass import Unit

    from neverc_plugin.objects import IRBuilder, IRFunction, IRValue, IRVariable

# A place to decrypt to, and how many bytes. A length of zero ends a list of them.
RECORD = "{ ptr, i32 }"
# The distances of a xorshift generator, whose low bytes are the key stream.
SHIFTS = [(13, 17, 5), (5, 17, 13), (7, 13, 25), (3, 7, 29), (6, 21, 7), (9, 11, 19)]
STACK_GUARDS = ("ssp", "sspstrong", "sspreq", "safestack", "shadowcallstack", "split-stack")


def free_of_run_time(b: IRBuilder, helper: IRFunction) -> None:
    """It can run before the C library has set up what guards the stack."""
    for attribute in STACK_GUARDS:
        b.remove_attribute(helper, attribute)


def add_helper(unit: Unit, b: IRBuilder, name: str, signature: str) -> IRFunction:
    """An earlier step of an -flto build may have taken the name."""
    while unit.module.function(name):
        name += "_"
    helper = b.add_function(name, signature, "private")
    b.add_attribute(helper, "noinline")
    free_of_run_time(b, helper)
    return helper


def guard(
    unit: Unit,
    b: IRBuilder,
    function: IRFunction,
    flag: IRValue,
    callee: IRFunction,
    *arguments: IRValue | int,
) -> None:
    """Makes a function begin with a call, unless the flag is set."""
    entry = function.blocks[0]
    assert entry.first_insertion_point
    body = b.split(entry.first_insertion_point)
    jump, slow = entry.terminator, b.add_block("decode", after=entry)
    if code := unit.functions.get(function):
        code.inherit(body, entry)
        # Protecting this call would give a small, hot function a large prologue.
        code.inherit(slow, entry)
    assert jump
    b.position_before(jump)
    # An atomic load would be a call into a library on the smallest processors.
    test = b.cond_br(b.icmp("eq", b.load("i8", flag, "volatile"), 0), slow, body)
    b.set_metadata(test, "prof", b.node("branch_weights", 1, 2000))
    b.erase(jump)
    b.position_at_end(slow)
    b.call(callee, *arguments)
    b.br(body)
    b.position_at_start(body)
    b.fence("acquire")


class Cipher:
    def __init__(self, unit: Unit, b: IRBuilder, label: str) -> None:
        self.unit, self.b = unit, b
        self.shifts = unit.random(label).choice(SHIFTS)
        self.decoder = self.build_decoder(f".ollvm.decode.{label}")

    def encrypt(self, plain: bytes, state: int) -> bytes:
        first, second, third = self.shifts
        result = bytearray(plain)
        for index in range(len(plain)):
            state ^= state << first & 0xFFFFFFFF
            state ^= state >> second
            state ^= state << third & 0xFFFFFFFF
            result[index] ^= state & 0xFF
        return bytes(result)

    def build_decoder(self, name: str) -> IRFunction:
        b = self.b
        decoder = add_helper(self.unit, b, name, "void (ptr, ptr, i32)")
        (entry,) = decoder.blocks
        each_record, each_byte, done = b.add_block(), b.add_block(), b.add_block()
        b.br(each_record)

        b.position_at_end(each_record)
        outer = [b.phi(each.type, [(each, entry)]) for each in decoder.arguments]
        record = outer[0]
        target, length = b.load("ptr", record), b.load("i32", b.gep(RECORD, record, 0, 1))
        following = b.gep(RECORD, record, 1)
        # The last record sets the flag, which must not be seen before the data.
        b.fence("release")
        b.cond_br(b.icmp("eq", length, 0), done, each_byte)

        b.position_at_end(each_byte)
        inner = [b.phi(each.type, [(each, each_record)]) for each in (length, target, *outer[1:])]
        left, place, source, state = inner
        mixed: IRValue = state
        for shift, distance in zip((b.shl, b.lshr, b.shl), self.shifts, strict=True):
            mixed = b.xor(mixed, shift(mixed, distance))
        b.store(b.xor(b.load("i8", source), b.convert(mixed, "i8")), place, "volatile")
        steps = [b.sub(left, 1), b.gep("i8", place, 1), b.gep("i8", source, 1), mixed]
        for phi, value in zip(inner + outer, [*steps, following, *steps[2:]], strict=True):
            b.add_incoming(phi, value, each_byte)
        b.cond_br(b.icmp("eq", steps[0], 0), each_record, each_byte)

        b.position_at_end(done)
        b.ret()
        return decoder

    def blank(self, variable: IRVariable) -> Iterator[tuple[IRValue, bytes]]:
        """Leaves a variable only its addresses. Gives each place between them, with its bytes."""
        b, module = self.b, self.unit.module
        assert variable.initializer
        assert variable.value_type
        data, addresses = module.bytes_of(variable.initializer)
        b.set_constant(variable, False)
        b.set_initializer(variable, b.from_bytes(variable.value_type, bytes(len(data)), addresses))
        starts = [0, *(offset + module.size_of(value.type) for offset, value in addresses)]
        for start, end in zip(starts, [*(each for each, _ in addresses), len(data)], strict=True):
            if run := data[start:end].rstrip(b"\0"):
                yield b.offset_address(variable, start), run

    def lock(self, variables: list[IRVariable], functions: list[IRFunction]) -> None:
        """Encrypts the variables, which are then decrypted by the first of the functions to run."""
        b = self.b
        flag = b.add_variable(".ollvm.ready", "i8", linkage="private")
        runs = [run for each in variables for run in self.blank(each)] + [(flag, b"\1")]
        plain = b"".join(data for _, data in runs)
        seed = self.unit.random(plain.hex()).randrange(1, 2**32)
        records = [b.aggregate(RECORD, [place, len(data)]) for place, data in runs]
        tables = [
            b.aggregate(f"[{len(records) + 1} x {RECORD}]", [*records, b.zero(RECORD)]),
            b.byte_array(self.encrypt(plain, seed)),
        ]
        arguments = [b.add_variable(".ollvm.data", t.type, t, "private", True) for t in tables]
        for function in functions:
            guard(self.unit, b, function, flag, self.decoder, *arguments, seed)
