"""Keeps the optimiser from copying annotated data into code that does not hide it."""

from __future__ import annotations

from ollvm_pass import PROTECTED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ollvm_selection import Selection

    from neverc_plugin.objects import IRFunction, IRModule

# Marks a constant that passes for a variable while the optimiser runs.
VEILED = "ollvm-constant"


def veil_constants(selection: Selection, module: IRModule) -> None:
    for variable in module.variables:
        if variable.is_constant and selection.asked(variable) and not variable.metadata(PROTECTED):
            with module.edit() as b:
                b.set_constant(variable, False)
                b.set_metadata(variable, VEILED, b.node())


def unveil_constants(module: IRModule) -> None:
    for variable in module.variables:
        if variable.metadata(VEILED):
            with module.edit() as b:
                b.set_constant(variable, True)
                b.set_metadata(variable, VEILED, None)


def veil_results(function: IRFunction) -> None:
    """Callers learn a result that is constant, even if the function is not inlined."""
    if any("musttail" in call.flags for call in function.calls):
        return
    with function.edit() as b:
        for ret in function.find("ret"):
            for result in ret.operands:
                b.position_before(ret)
                slot = b.alloca(result.type)
                b.store(result, slot, "volatile")
                b.set_operand(ret, 0, b.load(result.type, slot, "volatile"))
