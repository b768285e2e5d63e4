// The jobs that run inside the process.
#pragma once

#include <glib.h>
#include <stdbool.h>

G_BEGIN_DECLS

struct compiler;
struct task;

struct engine_job {
  const char *program;          // The path of the compiler.
  const char *const *arguments; // What follows the program and its -cc1 or -cc1as.
  size_t argument_count;
  int console;               // The file descriptor for diagnostics.
  bool ends_process;         // Nothing runs afterwards, so nothing needs freeing.
  struct task *task;         // NULL when no plugin is loaded.
  struct compiler *compiler; // Set by engine_compile, for the calls of "engine/compiler.h".
  bool records_files;        // For engine_compiler_files_consulted.
  bool keeps_ast;            // A plugin may ask for it once the back end has started.
};

// Each returns whether the job succeeded, having printed why not.
bool engine_compile(struct engine_job *job);
bool engine_assemble(const struct engine_job *job);
bool engine_link(const struct engine_job *job);

// Provided by the driver: where the job must write the output that its arguments name.
const char *job_staged_path(const struct engine_job *job, const char *path);
// Provided by the driver: the job whose own task is this thread's current one, or NULL.
const struct engine_job *job_of_current_task(void);
// Provided by the driver: the job for which this thread does any work, or NULL.
const struct engine_job *job_of_current_thread(void);
// Provided by the driver: is told the text that engine_assemble has read, which may be a pipe's.
void job_on_assembly_read(const char *path, const char *text);

G_END_DECLS
