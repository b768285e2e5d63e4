// The jobs that run inside the process.
#pragma once

#include <glib.h>
#include <stdbool.h>

G_BEGIN_DECLS

struct task;

struct engine_job {
  const char *program;          // The path of the compiler.
  const char *const *arguments; // What follows the program and its -cc1 or -cc1as.
  size_t argument_count;
  int console;       // The file descriptor for diagnostics.
  bool ends_process; // Nothing runs afterwards, so nothing needs freeing.
  struct task *task; // NULL when no plugin is loaded.
};

// Each returns whether the job succeeded, having printed why not.
bool engine_compile(const struct engine_job *job);
bool engine_assemble(const struct engine_job *job);
bool engine_link(const struct engine_job *job);

// Provided by the driver: where the job must write the output that its arguments name.
const char *job_staged_path(const struct engine_job *job, const char *path);

G_END_DECLS
