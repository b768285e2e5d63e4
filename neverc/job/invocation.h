// What one run of the compiler consists of: its arguments and its jobs.
#pragma once

#include <glib.h>

struct invocation {
  // Both hold struct argument: all of them, and those that are left for the compiler.
  GArray *arguments;
  GArray *compiler_arguments;
  // Set by whoever changes `arguments`.
  bool arguments_edited;
  // struct job, once they are planned.
  GPtrArray *jobs;
  // An end hook has failed, so no output may stay.
  _Atomic bool failed_late;
};

// Plugins change it only before the first job starts.
extern struct invocation invocation;

// Whether this is the run with -E from which ccache or sccache makes its key. It must leave nothing
// behind but that text.
bool invocation_is_cache_probe(void);
