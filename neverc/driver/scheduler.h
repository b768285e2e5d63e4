// Runs the jobs of an invocation, on several threads where that changes nothing but the time.
#pragma once

#include <glib.h>

// Deeply nested source makes Clang recurse deeply.
enum { JOB_STACK_SIZE = 64 << 20 };

// `jobs` holds struct job. Returns whether all succeeded.
bool scheduler_run(GPtrArray *jobs, bool may_use_threads);
