"""Makes a program print each function that it enters and leaves, indented by depth.

    neverc -fplugin=trace_functions.py main.c util.c -o program && ./program

The pass runs before inlining, so the trace is the same at every optimisation level. Each thread has
its own depth. A function that is left by `longjmp` or `exit` prints no `<-`, and one with
`__attribute__((no_instrument_function))` prints nothing. Firmware prints through `printf`, and
needs that attribute on the code that runs before its variables are set up.
"""

from __future__ import annotations

import os

from neverc_plugin import Plugin, phases
from neverc_plugin.objects import Context, Frame, IRBuilder, IRCall, IRFunction, IRModule

LINUX = ("linux", "android")
RUNTIME = r"""
#ifdef __linux__
#include <errno.h>
#include <sys/syscall.h>
#include <sys/uio.h>
long syscall(long, ...);

extern _Thread_local int __trace_depth;

// An ifunc's resolver can call traced code before thread-local variables exist.
static volatile int has_started;
__attribute__((constructor(1))) static void start(void) { has_started = 1; }

// A bare system call works in a signal handler, and never leads back into traced code.
static void print(int level, const char *arrow, const char *name, unsigned size) {
  static const char spaces[4096] = {[0 ... 4095] = ' '};
  int saved_errno = errno;
  size_t indent = 2 * level;
  for (; indent > sizeof spaces; indent -= sizeof spaces)
    syscall(SYS_write, 2, spaces, sizeof spaces);
  struct iovec parts[] = {
      {(void *)spaces, indent}, {(void *)arrow, 3}, {(void *)name, size}, {"\n", 1}};
  while (syscall(SYS_writev, 2, parts, 4) < 0 && errno == EINTR)
    continue;
  errno = saved_errno;
}

// Out of line, so that the optimiser cannot reach for the variable before `has_started` is tested.
__attribute__((noinline)) static int *depth(void) {
  __asm__ volatile("");
  return &__trace_depth;
}
#else
#ifdef _WIN32
int _write(int, const void *, unsigned);
#define PUT(text, size) _write(2, text, size)
#elif defined __APPLE__ || defined __wasi__ || defined __unix__
long write(int, const void *, __SIZE_TYPE__);
#define PUT(text, size) write(2, text, size)
#else
int printf(const char *, ...);
#define PUT(text, size) printf("%.*s", (int)(size), text)
#define _Thread_local
#endif

// The functions that printing calls may be the program's own, and are then not traced.
static _Thread_local volatile int is_printing;
#define has_started (!is_printing)

static void print(int level, const char *arrow, const char *name, unsigned size) {
  is_printing = 1;
  while (level-- > 0)
    PUT("  ", 2);
  PUT(arrow, 3), PUT(name, size), PUT("\n", 1);
  is_printing = 0;
}

static int *depth(void) {
  static _Thread_local int value;
  return &value;
}
#endif

int __trace_enter(const char *name, unsigned size) {
  if (!has_started)
    return 0;
  int level = (*depth())++;
  print(level, "-> ", name, size);
  return level;
}

void __trace_resume(int level) {
  if (has_started)
    *depth() = level + 1;
}

void __trace_leave(int level, const char *name, unsigned size) {
  if (!has_started)
    return;
  print(level, "<- ", name, size);
  *depth() = level;
}
"""


def may_come_back_by_a_jump(call: IRCall) -> bool:
    """As `setjmp` and `swapcontext` do, and any function that calls them."""
    if call.opcode != "call" or call.assembly or "musttail" in call.flags:
        return False
    callee = call.callee
    if callee and callee.is_intrinsic:
        return callee.name == "llvm.eh.sjlj.setjmp"
    return not (callee and callee.may_instrument(early_safe=True))


@Plugin(id="org.neverc.trace-functions", name="Trace functions", version="1.0.0")
class TraceFunctions:
    def register(self, ctx: Context) -> None:
        ctx.module_pass(phases.IR_PASS_PRE_OPT, fn=self.instrument)
        ctx.editor(phases.DRIVER_BUILD_JOBS, fn=self.share_with_loaded_libraries)

    def instrument(self, frame: Frame, module: IRModule) -> None:
        with module.edit() as b:
            if frame.target.system in LINUX:
                # A helper's variables are one for each library. This is one for the process.
                depth = b.add_variable("__trace_depth", "i32", linkage="weak", is_thread_local=True)
                b.set_visibility(depth, "default")
            for function in module.functions:
                if function.may_instrument(early_safe=True):
                    self.trace(b, function)
        module.link_c(RUNTIME)

    def trace(self, b: IRBuilder, function: IRFunction) -> None:
        landings = [*filter(may_come_back_by_a_jump, function.calls), *function.find("landingpad")]
        text = function.demangled_name
        name = b.string(text), len(os.fsencode(text))
        b.position_at_start(function.blocks[0])
        level = b.call(b.declare_function("__trace_enter", "i32 (ptr, i32)"), *name)
        for landing in landings:
            b.position_after(landing)
            b.call(b.declare_function("__trace_resume", "void (i32)"), level)
        for way_out in function.find("ret", "resume"):
            # Nothing may come between a `musttail` call and its return.
            last = way_out.previous
            b.position_before(last if last and "musttail" in last.flags else way_out)
            b.call(b.declare_function("__trace_leave", "void (i32, ptr, i32)"), level, *name)

    def share_with_loaded_libraries(self, frame: Frame) -> None:
        for job in frame.jobs:
            if job.kind == "link" and frame.target.system in LINUX:
                job.set_command([*job.command, "--export-dynamic-symbol=__trace_depth"])
