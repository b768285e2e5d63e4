"""Keeps the optimiser from moving code to where it would get other passes."""

from __future__ import annotations

from ollvm_annotations import INHERITED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ollvm_selection import Selection

    from neverc_plugin.objects import Frame, IRCall, IRFunction, IRModule


def borrowed_functions(selection: Selection, module: IRModule) -> list[IRFunction]:
    """Annotated bodies, such as C's `inline` ones, that are here only to be inlined."""
    return [
        function
        for function in module.functions
        if function.linkage == "available_externally" and selection.asked(function)
    ]


def report_forced(frame: Frame, selection: Selection, function: IRFunction, call: IRCall) -> None:
    assert call.function
    problem = (
        f"'{function.demangled_name}' is always_inline, so its copy in "
        f"'{call.function.demangled_name}' would not get its protection; treat the two alike, "
        "or drop always_inline"
    )
    if selection.asked(function):
        frame.emit_error(problem, at=function)
    elif not selection.usual:
        frame.emit_warning(problem, at=function)


def keep_apart(frame: Frame, selection: Selection, functions: list[IRFunction]) -> None:
    passes = {function: {*selection.choose(function)[0]} for function in functions}
    is_uniform = all(each == {*selection.usual} for each in passes.values())
    for function, own in passes.items():
        notes = [
            each for each in function.annotations if each.removeprefix("no") in selection.names
        ]
        if notes:
            with function.edit() as b:
                b.add_attribute(function, INHERITED, " ".join(notes))
        # One that asks is special in any case: its passes must succeed, and no budget spares it.
        is_special = own != {*selection.usual} or selection.asked(function)
        if is_uniform and not is_special:
            continue
        calls = [(call, call.function) for call in function.call_sites]
        weaker = [
            (call, caller) for call, caller in calls if caller and own - passes.get(caller, own)
        ]
        if function.has_attribute("alwaysinline"):
            for call, _ in weaker[:1]:
                report_forced(frame, selection, function, call)
            continue
        if is_special:
            with function.edit() as b:
                b.add_attribute(function, "noinline")
        elif function.has_attribute("inlinehint"):
            # Code that was excluded for speed needs its accessors inlined.
            continue
        for call, caller in weaker:
            with caller.edit() as b:
                # A `flatten` caller has this on its calls.
                b.remove_attribute(call, "alwaysinline")
                b.add_attribute(call, "noinline")
