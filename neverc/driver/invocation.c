#include "driver/invocation.h"

#include "driver/arguments.h"
#include "driver/job.h"
#include "driver/options.h"
#include "driver/paths.h"
#include "driver/scheduler.h"

#include <stdio.h>
#include <unistd.h>

static const char *built_in_linker_if_wanted(const GArray *options) {
  const char *flavour = options_value(options, "-fuse-ld=");
  bool outside = options_have(options, "--ld-path=") || (flavour && !g_str_equal(flavour, "lld"));
  return outside ? nullptr : paths_built_in_linker();
}

static struct plan *make_plan(const GArray *arguments, const GArray *options) {
  GPtrArray *line = arguments_for_clang(arguments);
  struct plan *plan = engine_plan((const char *const *)line->pdata, line->len,
                                  built_in_linker_if_wanted(options), false);
  g_auto(GStrv) scratch = engine_plan_scratch_files(plan);
  for (char **path = scratch; *path; path++)
    output_declare(*path, OUTPUT_SCRATCH);
  return plan;
}

static GPtrArray *make_jobs(const struct plan *plan, bool verbose) {
  GPtrArray *jobs = g_ptr_array_new();
  for (size_t i = 0; i < engine_plan_command_count(plan); i++) {
    struct job *job = job_new(engine_plan_command(plan, i));
    job->verbose = verbose;
    g_ptr_array_add(jobs, job);
  }
  return jobs;
}

bool invocation_run(GArray *arguments) {
  g_autoptr(GArray) options = arguments_parse(arguments);
  struct plan *plan = make_plan(arguments, options);
  if (options_have(options, "--version"))
    puts("neverc " NEVERC_VERSION);
  g_autoptr(GPtrArray) jobs = make_jobs(plan, options_have(options, "-v"));
  if (options_have(options, "-###")) {
    for (size_t i = 0; i < jobs->len; i++)
      job_print(jobs->pdata[i], STDERR_FILENO, true);
    return !engine_plan_failed(plan);
  }
  if (engine_plan_failed(plan))
    return false;
  return options_have(options, "-fdriver-only") || scheduler_run(jobs, true);
}
