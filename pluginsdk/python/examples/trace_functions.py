"""Makes a program print each function that it enters and leaves, indented by depth.

    neverc -fplugin=trace_functions.py main.c util.c -o program && ./program

The pass runs before inlining, so the trace is the same at every optimisation level.
"""

from __future__ import annotations

from neverc_plugin import Plugin, phases
from neverc_plugin.objects import Context, Frame, IRFunction, IRModule

RUNTIME = r"""
#include <errno.h>
#include <stdio.h>

static _Thread_local int depth;

void __trace_step(const char *function, int entering) {
  int saved_errno = errno;
  int level = entering ? depth++ : --depth;
  fprintf(stderr, "%*s%s %s\n", 2 * level, "", entering ? "->" : "<-", function);
  errno = saved_errno;
}
"""


@Plugin(id="org.neverc.trace-functions", name="Trace functions", version="1.0.0")
class TraceFunctions:
    def register(self, ctx: Context) -> None:
        ctx.module_pass(phases.IR_PASS_PRE_OPT, fn=self.add_runtime)
        ctx.function_pass(phases.IR_PASS_PRE_OPT, fn=self.instrument)

    def add_runtime(self, frame: Frame, module: IRModule) -> None:
        module.link_c(RUNTIME)

    def instrument(self, frame: Frame, function: IRFunction) -> None:
        # These are the inline functions of headers, which only optimised builds have.
        if function.linkage == "available_externally":
            return
        with function.edit() as b:
            step = b.declare_function("__trace_step", "void (ptr, i32)")
            name = b.string(function.name)
            b.call(step, name, 1)
            for way_out in function.find("ret", "resume"):
                # Nothing may come between a `musttail` call and its return.
                last = way_out.previous
                b.position_before(last if last and "musttail" in last.flags else way_out)
                b.call(step, name, 0)
