"""What objects print as if they have no source or IR text."""

from __future__ import annotations

import shlex

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sized
    from typing import Any

    from neverc_plugin import objects


def _count(items: Sized, noun: str) -> str:
    return f"{len(items)} {noun}{'' if len(items) == 1 else 's'}"


def _scope(scope: objects.CallScope) -> str:
    return scope.plugin_id + (f" for {scope.task_name}" if scope.task_name else "")


def _macro(macro: objects.Macro) -> str:
    parameters = list(macro.parameters)
    if macro.is_variadic and parameters:
        parameters[-1] = parameters[-1].removeprefix("__VA_ARGS__") + "..."
    head = macro.name + (f"({', '.join(parameters)})" if macro.is_function_like else "")
    return f"{head} {macro.body}".rstrip()


def _expansion(use: objects.Expansion) -> str:
    return use.name + (f"({', '.join(use.arguments)})" if use.arguments else "")


def _match(match: objects.Match) -> str:
    return f"{match.node}" + (f", binding {', '.join(match.names)}" if match.names else "")


def _flow_block(block: objects.CFGBlock) -> str:
    successors = ", ".join(f"B{each.index}" for each in block.successors)
    nodes = "; ".join(map(str, block.nodes))
    return f"B{block.index} -> {successors or 'nothing'}" + (f": {nodes}" if nodes else "")


def _loop(loop: objects.IRLoop) -> str:
    header, function = loop.header.reference, loop.header.function
    return f"{_count(loop.blocks, 'block')} from {header} in {function and function.name}"


def _relocation(relocation: objects.ObjectRelocation) -> str:
    target = f"{relocation.symbol or ''}{relocation.addend:+}"
    return f"{relocation.type} {target} at {relocation.section}+{relocation.offset:#x}"


def _object_file(file: objects.ObjectFile) -> str:
    return f"{file.machine} {file.kind} with {_count(file.sections, 'section')}"


def _object_symbol(symbol: objects.ObjectSymbol) -> str:
    return symbol.name or str(symbol.section or "unnamed")


# Any other class goes by the first of these that it has.
_NAMES = ("name", "path", "kind")
_DESCRIBERS: dict[str, Callable[[Any], str]] = {
    "Context": _scope,
    "Frame": lambda frame: f"{frame.phase} ({frame.when}) of {_scope(frame)}",
    "Continuation": lambda _: "the rest of the phase",
    "Diagnostic": lambda diagnostic: f"{diagnostic.severity}: {diagnostic.message}",
    "OptimizationRemark": lambda remark: f"{remark.pass_name} ({remark.kind}): {remark.message}",
    "Job": lambda job: f"{job.kind} {shlex.join(job.inputs or job.command)}",
    "SourceRange": lambda empty: f"empty, at {empty.begin}",
    "SourceEdit": lambda edit: f"{edit.old_text!r} to {edit.text!r} in {edit.path}",
    "Expansion": _expansion,
    "Macro": _macro,
    "Include": lambda include: f"<{include.name}>" if include.is_angled else f'"{include.name}"',
    "FeatureQuery": lambda query: f"{query.name}({query.argument})",
    "Match": _match,
    "CFG": lambda graph: "\n".join(map(str, graph.blocks)),
    "CFGBlock": _flow_block,
    "IRLiteral": lambda _: "a number without a type",
    "IRLoop": _loop,
    "Target": lambda target: f"{target.triple} {target.cpu}".rstrip(),
    "MachineLoop": lambda loop: " ".join(f"bb.{block.number}" for block in loop.blocks),
    "ObjectFile": _object_file,
    "ObjectSymbol": _object_symbol,
    "ObjectRelocation": _relocation,
    "Link": lambda link: f"{link.kind} of {_count(link.inputs, 'input')}",
}


def describe(thing: objects.Object, transaction_ended: bool) -> str:
    if hasattr(thing, "commit"):
        return f"{'an ended' if transaction_ended else 'an open'} transaction"
    if describer := _DESCRIBERS.get(type(thing).__name__):
        return describer(thing)
    return next(filter(None, (getattr(thing, name, None) for name in _NAMES)), "unnamed")
