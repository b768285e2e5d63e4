// One run of the compiler, from its arguments to its outputs.
#pragma once

#include "host/phases.h"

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

// `arguments` has its response and configuration files expanded.
bool invocation_run(GArray *arguments);

// Makes what frames say of the target follow the compiler's arguments.
void invocation_update_target(void);
