"""Tells the user what became of each function and variable, and of each glob."""

from __future__ import annotations

from ollvm_pass import Code

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from ollvm_pass import Subject, Unit
    from ollvm_selection import Selection


def why_unchanged(subject: Subject) -> str:
    if not subject.passes:
        return subject.reason
    if isinstance(subject, Code) and subject.spared_count == subject.block_count:
        return "--ollvm-budget spares all of it"
    return (
        "; ".join(dict.fromkeys(subject.failures.values()))
        or "nothing in it was eligible and chosen"
    )


def work_done(subject: Subject) -> str:
    return ", ".join(f"{name} {subject.counts[name]}" for name in subject.passes)


def left_visible(subject: Subject) -> list[str]:
    visible = [*subject.visible]
    visible += [f"{name} could not be applied: {why}" for name, why in subject.failures.items()]
    if isinstance(subject, Code) and subject.spared_count:
        visible.append(f"{subject.spared_count} of {subject.block_count} blocks, which are hot")
    return visible


def describe(subject: Subject) -> str:
    if not subject.is_changed:
        return f"left '{subject.title}' alone: {why_unchanged(subject)}"
    visible = " and ".join(left_visible(subject))
    return f"protected '{subject.title}': {work_done(subject)}" + (
        visible and f"; left alone: {visible}"
    )


def reported(unit: Unit) -> list[Subject]:
    """Every function, and the variables that a pass has looked at, apart from plain literals."""
    variables = [
        each
        for each in unit.variables.values()
        if each.asked or each.failures or each.visible or (each.is_changed and each.is_named)
    ]
    return [*unit.functions.values(), *variables]


def has_debug_information(unit: Unit) -> bool:
    return bool(unit.module.named_metadata("llvm.dbg.cu"))


def readable_names(unit: Unit) -> str | None:
    """No pass hides them, and they lead straight to what is protected."""
    if not any(each.is_changed for each in reported(unit)):
        return None
    what = "symbols and debug information" if has_debug_information(unit) else "symbols"
    return f"the {what} of '{unit.module.name}' show its names until the program is stripped"


def unkept_promises(subject: Subject) -> list[str]:
    """Why a symbol lacks protection that it has asked for."""
    if not subject.asked or subject.reason == "it matches --ollvm-exclude":
        return []
    problems = {name: subject.reason for name in subject.asked if name not in subject.passes}
    problems |= subject.failures
    if not problems and not subject.is_changed:
        problems = {subject.asked[0]: why_unchanged(subject)}
    return [f"cannot apply '{name}' to '{subject.title}': {why}" for name, why in problems.items()]


def check_promises(unit: Unit) -> bool:
    is_kept = True
    for subject in (*unit.functions.values(), *unit.variables.values()):
        if subject.asked and subject.reason == "it matches --ollvm-exclude":
            text = f"'{subject.title}' asks for '{subject.asked[0]}', but {subject.reason}"
            unit.frame.emit_warning(text, at=subject.place)
        for problem in unkept_promises(subject):
            unit.frame.emit_error(problem, at=subject.place)
            is_kept = False
    return is_kept


def unmatched_globs(selection: Selection, matched: Collection[str]) -> list[str]:
    options = {"--ollvm-include": selection.include, "--ollvm-exclude": selection.exclude}
    return [
        f"{option} '{glob}'"
        for option, globs in options.items()
        for glob in globs
        if glob not in matched
    ]
