// It has a compiler that has read an empty file, so its diagnostics are made as any compile's are.
#include "driver/project_task.h"

#include "domains/project/hooks.h"
#include "driver/execution.h"
#include "driver/planning.h"
#include "engine/compiler.h"
#include "host/task.h"
#include "job/arguments.h"
#include "job/invocation.h"

#include <unistd.h>

static bool is_not_about_diagnostics(const struct parsed_option *option, const void *) {
  static const char *const PATTERNS[] = {"-w",         "-W",
                                         "-Wno-*",     "-f*diagnostics*",
                                         "-f*show-*",  "-ferror-limit=",
                                         "-ftabstop=", "-fmessage-length="};
  for (size_t i = 0; i < G_N_ELEMENTS(PATTERNS); i++)
    if (g_pattern_match_simple(PATTERNS[i], option->name))
      return false;
  return true;
}

static void add_argument(GArray *arguments, const char *value) {
  g_array_append_vals(arguments, &(struct argument){value, ORIGIN_COMMAND_LINE, "", 0}, 1);
}

// NULL if the options are wrong, which the plan has then said.
static struct job *empty_compile(bool checks_options) {
  static const char *const ADDED[] = {"-fsyntax-only", "-Xclang", "-Eonly", "-xc", "/dev/null"};
  g_autoptr(GArray) arguments =
      arguments_without(invocation.compiler_arguments, is_not_about_diagnostics, NULL);
  for (size_t i = 0; i < G_N_ELEMENTS(ADDED); i++)
    add_argument(arguments, ADDED[i]);
  if (!checks_options)
    add_argument(arguments, "-Wno-unknown-warning-option");
  struct plan *plan = plan_make(arguments);
  g_autoptr(GPtrArray) jobs = plan_jobs(plan);
  struct job *job = jobs->len && !engine_plan_failed(plan) ? jobs->pdata[0] : NULL;
  engine_plan_free(plan);
  // A finding without a place is not about that file.
  if (job)
    g_clear_pointer(&job->command.inputs[0], g_free);
  return job;
}

bool project_task_run(bool checks_options) {
  struct job *job = empty_compile(checks_options);
  if (!job)
    return false;
  job->engine.console = STDERR_FILENO;
  if (!engine_compile(&job->engine))
    return false;
  task own = {.kind = TASK_PROJECT,
              .name = "the whole project",
              .sink = job_print_diagnostic,
              .sink_data = job};
  job_set_current(job);
  job->engine.task = &own;
  bool succeeded = task_begin(&own) && project_call_hooks();
  succeeded &= task_end(&own);
  job->engine.task = NULL;
  job_set_current(NULL);
  g_clear_pointer(&job->engine.compiler, engine_compiler_free);
  return succeeded;
}
