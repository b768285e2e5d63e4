"""Obfuscates a program: instruction substitution, bogus control flow and control-flow flattening.

    neverc -fplugin=ollvm_plugin.py --ollvm-sub --ollvm-bcf --ollvm-fla input.c -o output

A function can ask for a pass with `__attribute__((annotate("fla")))`, or refuse one with "nofla";
likewise "sub" and "bcf". The passes run after optimisation, so that it cannot undo them.

Under -flto the plugin can be named when compiling, when linking or both: each function is protected
once, at the first chance.
"""

from __future__ import annotations

from itertools import groupby

from ollvm_pass import Code, Subject, Unit
from ollvm_passes import PASSES
from ollvm_selection import Selection

from neverc_plugin import Plugin, phases
from neverc_plugin.objects import Context, Frame, IRFunction, IRModule

PROTECTED = "ollvm-protected"


def seal(function: IRFunction) -> None:
    """Marks a function as done, and keeps the link's optimiser off it, with or without us."""
    with function.edit() as b:
        b.add_attribute(function, PROTECTED, "" if function.has_attribute("optnone") else "sealed")
        for name in ("alwaysinline", "minsize", "optsize", "optdebug"):
            b.remove_attribute(function, name)
        b.add_attribute(function, "noinline")
        b.add_attribute(function, "optnone")


def run_passes(code: Code, iterations: int) -> None:
    chosen = [each for each in PASSES if each.name in code.passes]
    for repeats, group in groupby(chosen, lambda each: each.repeats):
        for each in list(group) * (iterations if repeats else 1):
            if each.on_function:
                with code.function.edit() as b:
                    code.record(each.name, each.on_function(code, b))


def describe(subject: Subject) -> str:
    if not any(subject.counts.values()):
        why = "nothing in it was eligible and chosen" if subject.passes else subject.reason
        return f"left '{subject.title}' alone: {why}"
    done = ", ".join(f"{name} {subject.counts[name]}" for name in subject.passes)
    except_for = f"; left alone: {' and '.join(subject.visible)}" if subject.visible else ""
    return f"protected '{subject.title}': {done}{except_for}"


@Plugin(id="org.neverc.ollvm", name="OLLVM", version="1.0.0", concurrency="thread_safe")
class OllvmPlugin:
    def register(self, ctx: Context) -> None:
        for each in PASSES:
            ctx.option(f"--ollvm-{each.name}", multiplicity="last_wins", help=each.help)
        ctx.option(
            "--ollvm-report", multiplicity="last_wins", help="Say what was protected, and what not"
        )
        for name, text in (
            ("seed", "Seed of all random choices (default 0)"),
            ("probability", "Percentage of instructions, blocks and branches (default 100)"),
            ("iterations", "Rounds of substitution and bogus flow (default 1)"),
        ):
            ctx.option(f"--ollvm-{name}", "separate", "uint", "last_wins", help=text, metavar="N")
        for name, text in (
            ("include", "Protect only the functions that match"),
            ("exclude", "Leave the functions that match alone"),
        ):
            ctx.option(f"--ollvm-{name}", "separate", "string", "append", help=text, metavar="GLOB")
        ctx.declare_behaviour_kept()
        ctx.declare_cacheable()
        ctx.function_pass(phases.IR_PASS_PRE_OPT, fn=self.keep_apart)
        ctx.module_pass(phases.IR_PASS_POST_OPT, fn=self.protect)
        # A pass this early also stops ThinLTO from copying unprotected code between modules.
        ctx.function_pass(phases.LTO_PRE_OPT, fn=self.keep_apart)
        ctx.module_pass(phases.LTO_POST_OPT, fn=self.protect)

    def on_session_begin(self, ctx: Context) -> None:
        self.selection = Selection(ctx, [each.name for each in PASSES])
        self.report: bool = ctx.option_value("--ollvm-report", False)

    def keep_apart(self, frame: Frame, function: IRFunction) -> None:
        """Inlining would give a function that is treated specially its caller's treatment."""
        usual = [] if self.selection.include else self.selection.enabled
        if self.selection.choose(function)[0] != usual and not function.has_attribute(
            "alwaysinline"
        ):
            with function.edit() as b:
                b.add_attribute(function, "noinline")

    def protect(self, frame: Frame, module: IRModule) -> None:
        unit = Unit(frame, module, self.selection)
        for function in module.functions:
            if function.is_declaration or function.linkage == "available_externally":
                continue
            if not function.has_attribute(PROTECTED):
                code = unit.functions[function] = Code(unit, function)
                if code.passes:
                    code.pin_assembly()
            elif function.attribute(PROTECTED) == "sealed" and not frame.awaits_lto:
                with function.edit() as b:
                    b.remove_attribute(function, "optnone")
        asked = {note for each in module.variables for note in each.annotations}
        for each in PASSES:
            wanted = each.name in asked or each.name in self.selection.enabled
            if each.on_module and (wanted or unit.having(each.name)):
                each.on_module(unit)
        for code in unit.functions.values():
            run_passes(code, self.selection.iterations)
            if code.passes and frame.awaits_lto:
                seal(code.function)
            if self.report:
                frame.emit_remark(describe(code), at=code.function)
