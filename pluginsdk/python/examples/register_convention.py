"""Passes the first integer and pointer arguments of internal functions in unusual registers.

    neverc -fplugin=register_convention.py -O2 main.c

A remark names each internal function that keeps the standard registers, and why.
"""

from neverc_plugin import NevercError, Plugin, phases
from neverc_plugin.objects import Context, Frame, IRModule

REGISTERS = {"x86_64": ["R10", "RAX", "R11"], "aarch64": ["X12", "X13", "X14"]}


@Plugin(id="com.example.register-convention", name="Register convention", version="1.0.0")
class RegisterConvention:
    def register(self, ctx: Context) -> None:
        ctx.module_pass(phases.IR_PASS_PRE_CODEGEN, fn=self.assign)

    def assign(self, frame: Frame, module: IRModule) -> None:
        for function in module.functions:
            if function.linkage != "internal" or not function.arguments:
                continue
            spare = iter(REGISTERS[frame.target.architecture])
            wanted = [
                next(spare, "") if str(argument.type) in ("i32", "i64", "ptr") else ""
                for argument in function.arguments
            ]
            try:
                function.assign_argument_registers(wanted)
            except NevercError as refusal:
                frame.emit_remark(str(refusal), at=function)
