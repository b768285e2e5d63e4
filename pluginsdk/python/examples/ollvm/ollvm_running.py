"""Runs the passes on a module: `begin`, then `proceed` for each function, then `finish`.

A callback's IR objects are freed when it ends, so one for each function holds far less memory.
"""

from __future__ import annotations

from itertools import groupby

from ollvm_budget import spare_hot_blocks
from ollvm_folding import unveil_constants
from ollvm_pass import PROTECTED, Code
from ollvm_passes import PASSES
from ollvm_start_up import run_when_loaded
from ollvm_vault import guard_readers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ollvm_pass import Unit

    from neverc_plugin.objects import IRFunction, IRModule


def unprotected_functions(module: IRModule) -> list[IRFunction]:
    return [
        function
        for function in module.functions
        if not function.is_declaration
        and function.linkage != "available_externally"
        and not function.has_attribute(PROTECTED)
    ]


def seal(function: IRFunction) -> None:
    """Marks a function as done, and keeps the link's optimiser off it, with or without us."""
    with function.edit() as b:
        b.add_attribute(function, PROTECTED, "" if function.has_attribute("optnone") else "sealed")
        for name in ("alwaysinline", "minsize", "optsize", "optdebug"):
            b.remove_attribute(function, name)
        b.add_attribute(function, "noinline")
        b.add_attribute(function, "optnone")


def unseal(module: IRModule) -> None:
    for function in module.functions:
        if function.attribute(PROTECTED) == "sealed":
            with function.edit() as b:
                b.remove_attribute(function, "optnone")


def run_on_module(unit: Unit) -> None:
    asked = {
        name
        for variable in unit.module.variables
        if unit.selection.asked(variable)
        for name in unit.variable(variable).asked
    }
    hides_data = False
    for each in PASSES:
        is_wanted = each.name in asked or each.name in unit.selection.enabled
        if each.on_module and (is_wanted or unit.having(each.name)):
            for code in unit.functions.values():
                code.draws = 0
            each.on_module(unit)
            hides_data = True
    if hides_data:
        guard_readers(unit)
    for subject in unit.variables.values() if unit.frame.awaits_lto else ():
        if subject.asked and (variable := subject.place):
            with unit.module.edit() as b:
                b.set_metadata(variable, PROTECTED, b.node())


def run_on_function(code: Code) -> None:
    chosen = [each for each in PASSES if each.name in code.passes]
    # One edit for all, since the compiler verifies the function after each.
    with code.function.edit() as b:
        for repeats, group in groupby(chosen, lambda each: each.repeats):
            for each in list(group) * (code.unit.selection.iterations if repeats else 1):
                if each.on_function:
                    code.draws = 0
                    code.record(each.name, each.on_function(code, b))
    if code.unit.frame.awaits_lto:
        seal(code.function)
    if code.unit.is_measured:
        code.size_after = len(code.function.instructions)


def begin(unit: Unit) -> None:
    if unit.frame.kind == "lto":
        unseal(unit.module)
    unveil_constants(unit.module)
    for function in unprotected_functions(unit.module):
        code = unit.functions[function] = Code(unit, function)
        if code.passes:
            code.pin_assembly()
    if (budget := unit.frame.option_value("--ollvm-budget")) is not None:
        spare_hot_blocks(unit, budget)
    run_on_module(unit)
    for code in unit.functions.values():
        if code.passes and code.function.name:
            code.suspend()
            unit.waiting[code.function.name] = code
        elif code.passes:
            run_on_function(code)


def proceed(unit: Unit, function: IRFunction) -> None:
    if code := unit.waiting.pop(function.name, None):
        code.resume(function)
        run_on_function(code)
        code.spared, code.pinned = set(), set()


def finish(unit: Unit) -> None:
    """A function pass leaves out the helpers of plugins."""
    for function in unit.module.functions if unit.waiting else ():
        proceed(unit, function)
    for name in unit.exporters:
        run_when_loaded(unit, name)
