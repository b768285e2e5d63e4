"""Steers the inliner by name, favours calls in loops, and explains each decision.

    neverc -fplugin=inline_advisor.py -O2 -g --inline-always='vec_*' --inline-never='*_slow' \
        --inline-loop-bonus=200 --inline-report -c input.c
"""

from __future__ import annotations

from fnmatch import fnmatchcase

from neverc_plugin import Plugin, phases
from neverc_plugin.objects import Context, Frame, IRFunction


def matches(frame: Frame, option: str, function: IRFunction) -> bool:
    names = function.name, function.qualified_name
    return any(fnmatchcase(name, each) for each in frame.option_values(option) for name in names)


def decide(frame: Frame, callee: IRFunction) -> tuple[bool, str]:
    if frame.inline_obstacle:
        return False, frame.inline_obstacle
    if matches(frame, "--inline-never", callee):
        return False, "--inline-never"
    if matches(frame, "--inline-always", callee):
        return True, "--inline-always"
    cost, threshold = frame.inline_cost
    loop = frame.call.block.loop
    bonus = frame.option_value("--inline-loop-bonus", 0) * (loop.depth if loop else 0)
    favoured = bonus > 0 and cost < threshold + bonus
    return frame.will_inline or favoured, f"cost {cost}, threshold {threshold + bonus}"


@Plugin(id="org.neverc.inline-advisor", name="Inlining advisor", version="1.0.0")
class InlineAdvisor:
    def register(self, ctx: Context) -> None:
        for verb in ("always", "never"):
            ctx.option(
                f"--inline-{verb}",
                kind="separate",
                value_type="string",
                multiplicity="append",
                metavar="PATTERN",
                help=f"{verb.capitalize()} inline the functions with such names",
            )
        ctx.option(
            "--inline-loop-bonus",
            kind="separate",
            value_type="uint",
            multiplicity="last_wins",
            metavar="COST",
            help="Raise the threshold by this much for each loop around a call",
        )
        ctx.option("--inline-report", multiplicity="last_wins", help="Explain each decision")
        ctx.provider(phases.IR_INLINE_DECISION, fn=self.advise)

    def advise(self, frame: Frame) -> None:
        call = frame.call
        assert call.callee and call.function
        wanted, reason = decide(frame, call.callee)
        frame.advise_inlining(wanted)
        if frame.option_value("--inline-report"):
            if frame.will_inline != wanted:
                reason = "always_inline"
            verdict = "inlined" if frame.will_inline else "not inlined"
            callee, caller = call.callee.demangled_name, call.function.demangled_name
            frame.emit_remark(f"{callee} {verdict} into {caller}: {reason}", at=call)
