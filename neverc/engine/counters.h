// What LLVM counts for the whole process, where Clang would give each job a process of its own.
#pragma once

#include <glib.h>

G_BEGIN_DECLS

// Forgets the limits and counts of bisection, the debug counters, the statistics and the timers.
// No job may be running.
void engine_reset_counters(void);

G_END_DECLS
