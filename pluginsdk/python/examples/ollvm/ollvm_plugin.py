"""Obfuscates a program's logic and data. Each pass has a file of its own beside this one.

    neverc -fplugin=ollvm_plugin.py --ollvm-sub --ollvm-bcf --ollvm-fla input.c -o output

A function can ask for a pass with `__attribute__((annotate("fla")))`, or refuse one with "nofla";
likewise for the others. The passes run after optimisation, so that it cannot undo them.

Under -flto the plugin can be named when compiling, when linking or both: each function is protected
once, at the first chance.
"""

from __future__ import annotations

from importlib import import_module

import ollvm_annotations
import ollvm_report
import ollvm_running
from ollvm_folding import veil_constants, veil_results
from ollvm_inlining import borrowed_functions, keep_apart
from ollvm_pass import Unit
from ollvm_passes import PASSES
from ollvm_running import unprotected_functions
from ollvm_selection import Selection
from ollvm_start_up import warn_of_bare_link

from neverc_plugin import Plugin, phases
from neverc_plugin.objects import CallScope, Context, Frame, IRFunction, IRModule

NAMES = [each.name for each in PASSES]
NUMBERS = {
    "seed": "Seed of all random choices (default 0)",
    "probability": "Percentage of instructions, blocks and branches (default 100)",
    "iterations": "Rounds of substitution and bogus flow (default 1)",
    "budget": "Spare the hottest blocks, to add about this percentage of run time at most",
}
LISTS = {
    "include": ("GLOB", "Protect only the functions and variables that match"),
    "exclude": ("GLOB", "Leave the functions and variables that match alone"),
    "ignore-annotation": ("TEXT", "This annotation is another tool's, not a misspelling"),
}


class Task:
    """What the callbacks on one module leave for each other."""

    unit: Unit
    matched: set[str] | None = None
    seen: set[str] | None = None


@Plugin(id="org.neverc.ollvm", name="OLLVM", version="1.0.0", concurrency="thread_safe")
class OllvmPlugin:
    def register(self, ctx: Context) -> None:
        for each in PASSES:
            ctx.option(f"--ollvm-{each.name}", multiplicity="last_wins", help=each.help)
        for name, text in NUMBERS.items():
            ctx.option(f"--ollvm-{name}", "separate", "uint", "last_wins", help=text, metavar="N")
        for name, (value, text) in LISTS.items():
            ctx.option(f"--ollvm-{name}", "separate", "string", "append", help=text, metavar=value)
        text = "A Python file whose choose(function, passes) gives each function's passes"
        ctx.option("--ollvm-policy", "separate", "path", "last_wins", help=text, metavar="FILE")
        text = "Say what was protected, and what not: in remarks, or on one page for the program"
        ctx.option("--ollvm-report", "optional", "path", "last_wins", help=text, metavar="PAGE")
        ctx.declare_behaviour_kept()
        ctx.observer(phases.SEMA_ANALYZE, "after", fn=self.check_source)
        ctx.module_pass(phases.IR_PASS_PRE_OPT, fn=self.prepare)
        # A pass this early also stops ThinLTO from copying unprotected code between modules.
        ctx.module_pass(phases.LTO_PRE_OPT, fn=self.prepare)
        for phase in (phases.IR_PASS_POST_OPT, phases.LTO_POST_OPT):
            ctx.module_pass(phase, fn=self.begin)
            ctx.function_pass(phase, fn=self.proceed)
            ctx.module_pass(phase, fn=self.finish)
        for_data = ["--ollvm-strings", "--ollvm-constants"]
        ctx.observer(phases.DRIVER_BUILD_JOBS, "after", fn=warn_of_bare_link, enabled_by=for_data)
        find = self.find_latecomers
        ctx.observer(phases.IR_PASS_POST_OPT, "after", fn=find)
        # A callback this late costs --incremental some of its reuse, as a report does anyway.
        ctx.observer(phases.IR_PASS_PRE_CODEGEN, "after", fn=find, enabled_by=["--ollvm-report"])

    def on_session_begin(self, ctx: Context) -> None:
        self.selection = Selection(ctx, NAMES)
        self.tasks: list[Task] = []
        self.thin_modules = 0
        self.report: str | None = ctx.option_value("--ollvm-report")
        if self.report:
            self.page = import_module("ollvm_page").Page(self.report)
            ctx.bypass_caches()
        else:
            ctx.declare_cacheable()

    def on_task_begin(self, ctx: Context) -> None:
        ctx.state = Task()
        if ctx.kind in ("translation_unit", "lto"):
            self.tasks.append(ctx.state)
        elif ctx.kind == "link" and self.report:
            ctx.bypass_lto_cache()

    def check_source(self, frame: Frame) -> None:
        ignored = frame.option_values("--ollvm-ignore-annotation")
        names = [name for name in NAMES if name not in ignored]
        ollvm_annotations.check_source(frame, names, self.selection.usual)

    def prepare(self, frame: Frame, module: IRModule) -> None:
        ignored = frame.option_values("--ollvm-ignore-annotation")
        ollvm_annotations.check(frame, module, NAMES, ignored)
        functions = unprotected_functions(module)
        keep_apart(frame, self.selection, functions + borrowed_functions(self.selection, module))
        veil_constants(self.selection, module)
        for function in functions:
            if "constants" in function.annotations:
                veil_results(function)
        frame.task_state.matched = self.selection.matched_globs(module)
        if frame.kind == "lto" and frame.lto_mode == "thin":
            self.thin_modules = len(frame.lto_inputs)
        # Saying it here keeps --incremental from storing the file, and so from losing the remark.
        if frame.kind != "lto" and len(frame.jobs) == 1:
            self.report_globs(frame, f" in '{module.name}'")

    def begin(self, frame: Frame, module: IRModule) -> None:
        frame.task_state.unit = Unit(frame, module, self.selection)
        ollvm_running.begin(frame.task_state.unit)

    def proceed(self, frame: Frame, function: IRFunction) -> None:
        ollvm_running.proceed(frame.task_state.unit.resumed(frame), function)

    def finish(self, frame: Frame, module: IRModule) -> None:
        unit = vars(frame.task_state).pop("unit").resumed(frame)
        ollvm_running.finish(unit)
        frame.task_state.seen = {function.name for function in unprotected_functions(module)}
        if not ollvm_report.check_promises(unit):
            return
        if self.report:
            self.page.add(unit, frame.task_state.matched or ())
        elif self.report is not None:
            for subject in ollvm_report.reported(unit):
                frame.emit_remark(ollvm_report.describe(subject), at=subject.place)
            if names := ollvm_report.readable_names(unit):
                frame.emit_remark(names)

    def find_latecomers(self, frame: Frame) -> None:
        seen = frame.task_state.seen
        for function in unprotected_functions(frame.module) if seen is not None else ():
            if function.name not in seen and self.selection.choose(function)[0]:
                seen.add(function.name)
                frame.emit_warning(
                    f"'{function.demangled_name}' is not protected: another plugin added it "
                    "afterwards. Name OLLVM last, and add code no later than at ir.pass.post_opt"
                )

    def report_globs(self, scope: CallScope, where: str) -> None:
        """It is a remark, since the glob may be meant for a file of another command."""
        tasks, self.tasks = self.tasks, []
        known = [task.matched for task in tasks if task.matched is not None]
        # Nothing is known of a module that came from a cache.
        if known and len(known) >= max(len(tasks), self.thin_modules) and not self.report:
            for glob in ollvm_report.unmatched_globs(self.selection, set().union(*known)):
                scope.emit_remark(f"{glob} matches nothing{where}")

    def on_task_end(self, ctx: Context) -> None:
        if ctx.kind == "link" and self.report:
            for glob in self.page.update(ctx):
                ctx.emit_remark(f"{glob} matches nothing in the program")

    def on_session_end(self, ctx: Context) -> None:
        self.report_globs(ctx, "")
