"""Rewrites every `x + y` as `x - (0 - y)`, by calling the C tables through ctypes.

    neverc -fplugin=negate_raw.py -S -emit-llvm input.c

negate.py is the same pass on the object layer.
"""

import ctypes
from typing import Any

from neverc_plugin import Plugin, abi, phases
from neverc_plugin.domains import ir
from neverc_plugin.ffi import Scope, Table, Transaction, bind_callbacks, require_ok
from neverc_plugin.objects import Context


def fetch(table: Table, slot: str, result_type: Any, *arguments: object) -> Any:
    result = result_type()
    require_ok(table.call(slot, *arguments, result))
    return result


def rewrite(scope: Scope, frame: Any, function: Any) -> None:
    core, builder = ir.CORE.query(scope), ir.BUILDER.query(scope)
    opcodes = abi.NevercStringList((ctypes.c_char_p * 1)(b"add"), 1)
    found = fetch(core, "FindInFunction", abi.NevercIRInstructionList, function, opcodes)
    zero = fetch(builder, "Literal", abi.NevercIRLiteral, 0)
    b = fetch(builder, "EditFunction", abi.NevercIRBuilder, function)
    with Transaction(builder, b):
        for addition in found.Items[: found.Count]:
            x, y = fetch(core, "GetOperands", abi.NevercIRValueList, addition).Items[:2]
            require_ok(builder.call("PositionBefore", b, addition))
            negated = fetch(builder, "Sub", abi.NevercIRInstruction, b, zero, y)
            difference = fetch(builder, "Sub", abi.NevercIRInstruction, b, x, negated)
            require_ok(builder.call("Replace", b, addition, difference))


@Plugin(id="org.neverc.negate-raw", name="Negate", version="1.0.0", concurrency="thread_safe")
class Negate:
    def register(self, ctx: Context) -> None:
        scope = ctx.ffi
        descriptor = abi.NevercIRFunctionPassDescriptor(Phase=phases.IR_PASS_PRE_OPT.name.encode())
        bind_callbacks(scope, descriptor, {"Callback": rewrite})
        require_ok(ir.PASS.query(scope).call("RegisterFunctionPass", scope.handle, descriptor))
