// The slots for planned and running jobs, and for their depfiles.
#include "domains/diagnostics/rule_settings.h"
#include "domains/incremental/plugins.h"
#include "driver/cacheable_jobs.h"
#include "driver/execution.h"
#include "driver/frames.h"
#include "engine/compiler.h"
#include "host/caching.h"
#include "host/session.h"
#include "job/console.h"
#include "job/inputs.h"
#include "job/invocation.h"
#include "slots/driver.h"

static void add_strings(string_list *list, char **strings) {
  for (char **string = strings; *string; string++)
    list_add(list, result_string(*string));
}

static char **vector_of(string_list list) {
  char **vector = g_new0(char *, list.count + 1);
  for (size_t i = 0; i < list.count; i++)
    vector[i] = g_strdup(list.items[i]);
  return vector;
}

NevercStatus driver_get_jobs(scope_ref frame, job_list *jobs) {
  if (!invocation.jobs && frame->event->phase != PHASE_DRIVER_BUILD_JOBS)
    return fail(NEVERC_STATUS_INVALID_STATE, "no jobs are planned yet at %s", scope_place(frame));
  for (size_t i = 0; invocation.jobs && i < invocation.jobs->len; i++)
    list_add(jobs, invocation.jobs->pdata[i]);
  return OK;
}

NevercStatus driver_get_current_job([[maybe_unused]] scope_ref frame, job_ref *job) {
  *job = job_current();
  return OK;
}

static NevercStatus require_planning(void) {
  return require_phase(PHASES_WITH_ADD_JOB);
}

static NevercStatus find_job(const char *argument, job_ref job, unsigned *index) {
  if (g_ptr_array_find(invocation.jobs, job, index))
    return OK;
  return fail_argument(NEVERC_STATUS_ERASED_HANDLE, argument, "a planned job", "a removed one");
}

static NevercStatus check_command(string_list command) {
  if (command.count > 0 && *command.items[0])
    return OK;
  return bad_argument("command", "a program and its arguments", "no program");
}

NevercStatus driver_add_job([[maybe_unused]] scope_ref frame, string_list command,
                            string_list inputs, string_list outputs, job_ref before, job_ref *job) {
  TRY(require_planning());
  TRY(check_command(command));
  unsigned index = invocation.jobs->len;
  if (before)
    TRY(find_job("before", before, &index));
  *job = job_new((struct planned_command){
      .arguments = vector_of(command), .inputs = vector_of(inputs), .outputs = vector_of(outputs)});
  g_ptr_array_insert(invocation.jobs, (int)index, *job);
  return OK;
}

NevercStatus driver_remove_job(job_ref job) {
  TRY(require_planning());
  unsigned index = 0;
  TRY(find_job("job", job, &index));
  g_ptr_array_remove_index(invocation.jobs, index);
  return OK;
}

NevercStatus driver_get_job_kind(job_ref job, NevercName *kind) {
  *kind = driver_job_kind(job);
  return OK;
}

NevercStatus driver_get_job_command(job_ref job, string_list *command) {
  add_strings(command, job->command.arguments);
  return OK;
}

NevercStatus driver_set_job_command(job_ref job, string_list command) {
  TRY(require_planning());
  TRY(check_command(command));
  job_set_arguments(job, vector_of(command));
  return OK;
}

NevercStatus driver_get_job_inputs(job_ref job, string_list *inputs) {
  add_strings(inputs, job->command.inputs);
  return OK;
}

// Another thread may be running any job but this thread's, so only its plan can be read.
NevercStatus driver_get_job_outputs(job_ref job, job_output_list *outputs) {
  if (job != job_current()) {
    for (size_t i = 0; i < job->planned_outputs->len; i++)
      list_add(outputs, (NevercJobOutput){.Path = result_string(job_planned_output(job, i)->path)});
    return OK;
  }
  for (size_t i = 0; i < job->outputs->len; i++) {
    const struct output *output = job->outputs->pdata[i];
    list_add(outputs, (NevercJobOutput){output->path, output->staged_path});
  }
  return OK;
}

NevercStatus driver_run_job(job_ref job, bool *succeeded) {
  TRY(require_phase(PHASE_DRIVER_EXECUTE_JOB));
  scope *provider = current_scope;
  if (provider->role != ROLE_PROVIDER || job != job_current())
    return fail(NEVERC_STATUS_INVALID_STATE,
                "only a job's provider can run it; an interceptor calls its continuation");
  if (job->built_in_work != WORK_PENDING)
    return fail(NEVERC_STATUS_INVALID_STATE, "the job has run already");
  TRY(scope_renew());
  scope_suspend(provider);
  *succeeded = job_do_built_in_work(job);
  console_flush_standard_output();
  scope_resume(provider);
  return OK;
}

static NevercStatus find_compiler(job_ref job, struct compiler **compiler) {
  *compiler = job == job_current() ? job->engine.compiler : NULL;
  return *compiler ? OK
                   : fail(NEVERC_STATUS_INVALID_STATE,
                          "the job is not a compile whose built-in work has begun on this thread");
}

NevercStatus driver_get_job_files_consulted(job_ref job, string_list *paths) {
  TRY(require_phase(PHASE_DRIVER_EXECUTE_JOB));
  struct compiler *compiler = NULL;
  TRY(find_compiler(job, &compiler));
  g_auto(GStrv) compilers = job_files_consulted(job);
  g_auto(GStrv) plugins = session_inputs();
  add_strings(paths, compilers);
  add_strings(paths, plugins);
  g_auto(GStrv) settings = rule_settings_files();
  add_strings(paths, settings);
  return OK;
}

NevercStatus driver_get_job_warning_count(job_ref job, uint32_t *count) {
  struct compiler *compiler = NULL;
  TRY(find_compiler(job, &compiler));
  *count = engine_compiler_warning_count(compiler);
  return OK;
}

NevercStatus driver_get_plugin_fingerprint([[maybe_unused]] scope_ref frame, const char **digest) {
  g_autofree char *fingerprint = session_fingerprint();
  *digest = result_string(fingerprint);
  return OK;
}

NevercStatus driver_is_job_cacheable(job_ref job, bool *cacheable) {
  TRY(require_phase(PHASE_DRIVER_EXECUTE_JOB));
  if (job != job_current())
    return bad_argument("job", "the running job", "another");
  *cacheable = job_is_cacheable(job, current_scope->plugin);
  return OK;
}

NevercStatus driver_bypass_caches(scope_ref) {
  return caching_bypass();
}

NevercStatus driver_declare_cacheable(scope_ref context) {
  TRY(scope_require_declaration());
  incremental_declare_cacheable(context->plugin);
  return OK;
}

static NevercStatus find_dependencies(GPtrArray **paths) {
  TRY(require_phase(PHASES_WITH_DEPENDENCIES));
  *paths = job_current()->dependencies;
  return OK;
}

NevercStatus driver_get_dependencies([[maybe_unused]] scope_ref frame, string_list *paths) {
  GPtrArray *listed = NULL;
  TRY(find_dependencies(&listed));
  for (size_t i = 0; i < listed->len; i++)
    list_add(paths, result_string(listed->pdata[i]));
  return OK;
}

NevercStatus driver_add_dependency([[maybe_unused]] scope_ref frame, const char *path) {
  GPtrArray *listed = NULL;
  TRY(find_dependencies(&listed));
  if (!*path || strchr(path, '\n'))
    return bad_argument("path", "a name that a depfile can hold", "'%s'", path);
  g_ptr_array_add(listed, g_strdup(path));
  return OK;
}

NevercStatus driver_remove_dependency([[maybe_unused]] scope_ref frame, const char *path) {
  GPtrArray *listed = NULL;
  TRY(find_dependencies(&listed));
  size_t before = listed->len;
  for (size_t i = before; i-- > 0;)
    if (g_str_equal(listed->pdata[i], path))
      g_ptr_array_remove_index(listed, i);
  return listed->len < before ? OK
                              : fail(NEVERC_STATUS_NOT_FOUND, "'%s' is not a dependency", path);
}
