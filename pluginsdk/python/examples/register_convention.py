"""Passes the integer and pointer arguments of internal functions in unusual registers.

    neverc -fplugin=register_convention.py -O2 main.c

A remark names each internal function that keeps the standard registers, and why.
"""

from neverc_plugin import NevercError, Plugin, phases
from neverc_plugin.objects import Context, Frame, IRFunction, IRModule


@Plugin(id="com.example.register-convention", name="Register convention", version="1.0.0")
class RegisterConvention:
    def register(self, ctx: Context) -> None:
        ctx.module_pass(phases.IR_PASS_PRE_CODEGEN, fn=self.assign)

    def on_session_begin(self, ctx: Context) -> None:
        if ctx.object_format != "elf":
            ctx.emit_warning(f"registers can be assigned on ELF, not for {ctx.target_triple}")

    def assign(self, frame: Frame, module: IRModule) -> None:
        for function in module.functions if frame.object_format == "elf" else ():
            if function.linkage != "internal" or not function.arguments:
                continue
            try:
                self.move_arguments(frame, function)
            except NevercError as refusal:
                frame.emit_remark(str(refusal), at=function)

    def move_arguments(self, frame: Frame, function: IRFunction) -> None:
        usual = function.argument_registers
        if not any(usual):
            frame.emit_remark(f"no argument of '{function.name}' has one register", at=function)
            return
        spare = iter(function.assignable_registers)
        function.assign_argument_registers(
            next(spare, "") if register and argument.type.kind in ("integer", "pointer") else ""
            for argument, register in zip(function.arguments, usual, strict=True)
        )
