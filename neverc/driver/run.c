#include "driver/run.h"

#include "domains/diagnostics/finding_options.h"
#include "domains/source/side_outputs.h"
#include "driver/frames.h"
#include "driver/outer_caches.h"
#include "driver/planning.h"
#include "driver/plugins.h"
#include "driver/query.h"
#include "driver/runner.h"
#include "driver/scheduler.h"
#include "driver/summary_rounds.h"
#include "driver/whole_project.h"
#include "host/diagnostics.h"
#include "host/session.h"
#include "job/arguments.h"
#include "job/job.h"
#include "job/obstacles.h"

#include <stdio.h>
#include <unistd.h>

static struct job *job_at(size_t index) {
  return invocation.jobs->pdata[index];
}

static bool warnings_are_errors(const GArray *options) {
  g_autoptr(GPtrArray) warnings = options_all_values(options, "-W");
  bool errors = false;
  for (size_t i = 0; i < warnings->len; i++)
    if (g_str_equal(warnings->pdata[i], "error") || g_str_equal(warnings->pdata[i], "no-error"))
      errors = g_str_equal(warnings->pdata[i], "error");
  return errors;
}

static void apply_session_options(const GArray *arguments) {
  g_autoptr(GArray) options = arguments_parse(arguments);
  g_autofree char *triple = engine_normal_target(options_value(options, "--target="));
  session_target.triple = g_intern_string(triple);
  diagnostics_configure(options_have(options, "-w"), warnings_are_errors(options));
}

void invocation_update_target(void) {
  apply_session_options(invocation.compiler_arguments);
}

static bool take_plugin_options(bool complete) {
  bool valid = true;
  g_clear_pointer(&invocation.compiler_arguments, g_array_unref);
  invocation.compiler_arguments = plugins_take_options(invocation.arguments, complete, &valid);
  return valid && !session_failed();
}

static bool fire(phase_id phase, bool (*built_in)(phase_event *event)) {
  phase_event event = driver_invocation_event(phase);
  bool ok = phase_active(phase) ? phase_run(&event, built_in) : !built_in || built_in(&event);
  return ok && !session_failed();
}

// Links and the phases outside any task go by the target of the first compile.
static void adopt_target(const struct plan *plan) {
  session_target.triple = g_intern_string(engine_plan_target(plan));
  if (invocation.jobs->len == 0 || !session_has_plugins())
    return;
  const GArray *options = job_at(0)->options;
  g_autoptr(GPtrArray) features = options_all_values(options, "-target-feature");
  session_target.cpu = g_strdup(options_value(options, "-target-cpu"));
  session_target.features = (const char *const *)g_strdupv((char **)features->pdata);
}

static bool build_jobs([[maybe_unused]] phase_event *event) {
  g_autoptr(GArray) options = arguments_parse(invocation.compiler_arguments);
  if (!plugins_refuse_cxx_plugins(options))
    return false;
  struct plan *plan = plan_make(invocation.compiler_arguments);
  invocation.jobs = plan_jobs(plan);
  adopt_target(plan);
  if (options_have(options, "--version"))
    puts("neverc " NEVERC_VERSION);
  bool failed = engine_plan_failed(plan);
  engine_plan_free(plan);
  return !failed;
}

static bool fire_argument_phases(bool has_inputs) {
  if (!session_has_plugins())
    return true;
  if (!session_begin() || !fire(PHASE_DRIVER_RAW_ARGUMENTS, NULL))
    return false;
  if (invocation.arguments_edited && !take_plugin_options(has_inputs))
    return false;
  invocation_update_target();
  return fire(PHASE_DRIVER_PARSED_ARGUMENTS, NULL) && fire(PHASE_DRIVER_SELECT_TOOLCHAIN, NULL) &&
         fire(PHASE_DRIVER_BUILD_ACTIONS, NULL);
}

static bool is_dry_run(const GArray *options) {
  return options_have_any(options, (const char *[]){"-###", "-fdriver-only", NULL});
}

static bool check_jobs(void) {
  for (size_t i = 0; i < invocation.jobs->len; i++)
    if (!plugins_refuse_cxx_plugins(job_at(i)->options))
      return false;
  const char *source = plan_overwritten_source(invocation.jobs);
  if (source)
    return report_error("the output '%s' would replace a source file", source);
  g_autoptr(GArray) options = arguments_parse(invocation.compiler_arguments);
  return is_dry_run(options) || obstacles_check_plan(invocation.jobs);
}

static bool run_jobs(void) {
  g_autoptr(GArray) options = arguments_parse(invocation.compiler_arguments);
  bool listed = options_have(options, "-###");
  bool verbose = options_have(options, "-v");
  for (size_t i = 0; i < invocation.jobs->len; i++) {
    job_at(i)->verbose = verbose;
    if (listed)
      job_print(job_at(i), STDERR_FILENO, true);
  }
  if (is_dry_run(options))
    return true;
  whole_project_begin(invocation.jobs);
  outer_caches_begin(invocation.jobs);
  bool succeeded =
      summary_rounds_run(invocation.jobs) &&
      scheduler_run(invocation.jobs, !session_has_plugins() || session_is_thread_safe());
  summary_rounds_clean_up();
  return whole_project_end(invocation.jobs) && succeeded;
}

// After a failure before the first job, what the jobs would have replaced is out of date.
static void remove_stale_outputs(void) {
  const GArray *arguments =
      invocation.compiler_arguments ? invocation.compiler_arguments : invocation.arguments;
  g_autoptr(GArray) options = arguments_parse(arguments);
  if (is_dry_run(options))
    return;
  if (!invocation.jobs)
    invocation.jobs = plan_jobs(plan_preview(arguments));
  if (plan_overwritten_source(invocation.jobs))
    return;
  for (size_t i = 0; i < invocation.jobs->len; i++)
    job_abandon(job_at(i));
}

static bool print_help(void) {
  bool ok = build_jobs(NULL);
  plugins_print_help();
  return ok;
}

static bool compile(void) {
  if (!query_take_options(invocation.arguments))
    return false;
  g_autoptr(GArray) options = arguments_parse(invocation.arguments);
  apply_session_options(invocation.arguments);
  bool helps = options_have_any(options, (const char *[]){"-help", "--help-hidden", NULL});
  // Questions such as `$CC $CFLAGS --version` must not fail for want of a plugin's option.
  bool has_inputs = options_have(options, OPTION_INPUT) && !helps;
  bool ready = plugins_load(invocation.arguments);
  if (ready && plugins_answer_listing(options))
    return true;
  runner_drop_unneeded_steps(invocation.arguments);
  ready = ready && take_plugin_options(has_inputs || (project_options().saved && !helps));
  if (helps)
    return ready && print_help();
  ready = finding_options_prepare(ready);
  if ((finding_options_have_saved_fixes() || project_options().saved) && !has_inputs)
    return ready && session_begin() && whole_project_merge();
  if (ready && fire_argument_phases(has_inputs) && fire(PHASE_DRIVER_BUILD_JOBS, build_jobs) &&
      check_jobs())
    return run_jobs();
  remove_stale_outputs();
  return false;
}

static bool run_session(void) {
  bool compiled = compile();
  bool fixed = finding_options_deliver_fixes();
  // Until now a plugin could still fail, in which case make must not take any output for done.
  if (session_end() && fixed && !session_failed() && !invocation.failed_late &&
      side_outputs_finish(compiled))
    return compiled;
  outputs_discard_all();
  return false;
}

bool invocation_run(GArray *arguments) {
  invocation.arguments = arguments;
  runner_begin();
  bool succeeded = run_session();
  if (!finding_options_write_sarif(succeeded)) {
    outputs_discard_all();
    succeeded = false;
  }
  runner_finish();
  return outer_caches_finish(succeeded);
}
