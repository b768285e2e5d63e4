"""Indirect calls and branches: each takes its target from a table of encoded addresses."""

from __future__ import annotations

from ollvm_immediates import Masks
from ollvm_pass import Code, Pass
from ollvm_vault import is_systems

from neverc_plugin.objects import IRBuilder, IRCall, IRConstant, IRFunction, IRInstruction, IRValue

# The compiler has to see who is called, or has to leave a branch as it is.
DIRECT_ONLY = ("returns_twice", "dontcall-error", "dontcall-warn")
SIGNED_LABELS = "ptrauth-indirect-gotos"


def is_of_program(callee: IRFunction) -> bool:
    if not callee.is_declaration:
        return callee.linkage != "available_externally"
    is_foreign = is_systems(callee) or callee.is_intrinsic or callee.is_library_function
    return not is_foreign and callee.linkage != "extern_weak"


def find_calls(code: Code) -> list[tuple[IRCall, IRFunction]]:
    found = []
    for call in code.function.calls:
        callee = call.callee
        if not callee or not is_of_program(callee) or not code.may_touch(call.block):
            continue
        if "musttail" in call.flags or any(map(call.has_attribute, DIRECT_ONLY)):
            code.fail("calls", f"the call to '{callee.demangled_name}' has to stay direct")
        elif code.chosen():
            found.append((call, callee))
    return found


def find_branches(code: Code, has_addresses: bool) -> list[IRInstruction]:
    branches = [
        jump
        for jump in code.function.find("br")
        if len(set(jump.successors)) == 2 and not isinstance(jump.condition, IRConstant)
    ]
    if not has_addresses or code.function.funclets or code.function.has_attribute(SIGNED_LABELS):
        if branches:
            code.leave_visible("the targets of branches, which cannot be computed here")
        return []
    return [jump for jump in branches if code.may_touch(jump.block) and code.chosen()]


def hide_targets(code: Code, b: IRBuilder) -> int:
    # In WebAssembly a function has only an index, to which the linker can add nothing.
    has_addresses = code.unit.frame.object_format != "wasm"
    calls, branches = find_calls(code), find_branches(code, has_addresses)
    labels = {block: b.block_address(block) for jump in branches for block in jump.successors}
    targets: list[IRConstant] = [*dict.fromkeys(callee for _, callee in calls), *labels.values()]
    if not targets:
        return 0
    code.random.shuffle(targets)
    # An even key leaves alone the bit that marks Thumb code.
    key = code.random.randrange(0, 2**30, 4) if has_addresses else 0
    entries = [b.encoded_address(target, key) for target in targets]
    word = entries[0].type
    contents = b.aggregate(f"[{len(entries)} x {word}]", entries)
    table = b.add_variable(".ollvm.targets", contents.type, contents, "private", True)
    masks = Masks(code, b)
    masked = {each: (index * word.width // 8) ^ masks.seed for index, each in enumerate(targets)}
    start = None if masks.is_local else masks.opaque.next
    shared_key = masks.number(start, word.width, key) if start else None

    def decode(place: IRInstruction, masked_offset: IRValue | int) -> IRValue:
        hidden_key = shared_key or masks.number(place, word.width, key)
        offset = b.convert(b.xor(masks.opaque, masked_offset), word)
        return b.convert(b.sub(b.load(word, b.gep("i8", table, offset)), hidden_key), "ptr")

    for call, callee in calls:
        b.position_before(call)
        b.set_operand(call, len(call.operands) - 1, decode(call, masked[callee]))
    for jump in branches:
        assert jump.condition
        b.position_before(jump)
        taken, other = (masked[labels[way]] for way in jump.successors)
        address = decode(jump, b.select(jump.condition, taken, other, "i32"))
        b.indirect_br(address, jump.successors)
        b.erase(jump)
    return len(calls) + len(branches)


PASS = Pass("calls", "Call and branch through encoded addresses", on_function=hide_targets)
