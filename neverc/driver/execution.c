#include "driver/execution.h"

#include "domains/diagnostics/units.h"
#include "domains/incremental/checksums.h"
#include "domains/link/run.h"
#include "domains/project/recording.h"
#include "driver/dependencies.h"
#include "driver/frames.h"
#include "driver/product.h"
#include "driver/runner.h"
#include "driver/shared_includes.h"
#include "engine/compiler.h"
#include "host/diagnostics.h"
#include "host/session.h"
#include "job/command.h"
#include "job/console.h"
#include "job/invocation.h"
#include "job/linker.h"
#include "job/obstacles.h"
#include "job/options.h"

const subject_type job_subject = {"a running job"};

static bool execute(struct job *job) {
  struct engine_job *engine = &job->engine;
  if (link_is_wanted(job))
    return link_run(job);
  switch (job->kind) {
  case JOB_COMPILE:
    return job_apply_llvm_options(job) && engine_compile(engine) && dependencies_write(job);
  case JOB_ASSEMBLE: return job_apply_llvm_options(job) && engine_assemble(engine);
  case JOB_LINK: return engine_link(engine) || linker_report_failure(engine);
  case JOB_COMMAND: return command_run(&job->command, engine->console);
  }
  g_assert_not_reached();
}

bool job_do_built_in_work(struct job *job) {
  job->built_in_work = WORK_FAILED; // Until it returns, so that a callback cannot start it again.
  if (execute(job) && (!job->engine.task || !job_links(job) || obstacles_check_link(job)))
    job->built_in_work = WORK_SUCCEEDED;
  return job->built_in_work == WORK_SUCCEEDED;
}

static bool each_output(const struct job *job, bool (*step)(const struct output *, int)) {
  for (size_t i = 0; i < job->outputs->len; i++)
    if (!step(job->outputs->pdata[i], job->engine.console))
      return false;
  return true;
}

static bool has_reported_error(const struct job *job) {
  return session_failed() || (job->engine.task && job->engine.task->failed);
}

static bool commit_outputs(struct job *job) {
  if (has_reported_error(job) || !dependencies_refresh(job))
    return false;
  // The product goes last: once make sees it, its depfile has to be there too.
  for (size_t i = job->outputs->len; i-- > 0;)
    if (!output_commit(job->outputs->pdata[i], job->engine.console))
      return false;
  return true;
}

static bool check_provided(const struct output *output, [[maybe_unused]] int console) {
  return !output_is_missing(output) ||
         report_error(
             "a plugin took over the job for '%s' at driver.execute_job, but did not write "
             "that file to its staged path",
             output->path);
}

static bool work_is_done(const struct job *job) {
  return job->built_in_work == WORK_PENDING ? each_output(job, check_provided)
                                            : job->built_in_work == WORK_SUCCEEDED;
}

// The job has written its outputs under their staged names, and none is visible yet. This is the
// place to edit or verify the product.
static bool finish_product(struct job *job) {
  return product_finish(job) && (link_is_wanted(job) ? link_commit(job, commit_outputs)
                                                     : product_commit(job, commit_outputs));
}

static bool on_built_in_work(phase_event *event) {
  return job_do_built_in_work(event->subject);
}

static bool on_commit(phase_event *event) {
  struct job *job = event->subject;
  return !has_reported_error(job) && work_is_done(job) && finish_product(job);
}

// A plugin that provides or intercepts the job needs real files to write and to read back.
static void spool_for_providers(struct job *job) {
  if (!phase_has(PHASE_DRIVER_EXECUTE_JOB, ROLE_PROVIDER) &&
      !phase_has(PHASE_DRIVER_EXECUTE_JOB, ROLE_INTERCEPTOR))
    return;
  for (size_t i = 0; i < job->outputs->len; i++)
    output_spool(job->outputs->pdata[i]);
}

static bool produce(struct job *job) {
  phase_event event = driver_job_event(PHASE_DRIVER_EXECUTE_JOB, job);
  event.commit = on_commit;
  dependencies_prepare(job);
  if (job->engine.task) {
    job->engine.keeps_ast = task_may_need_ast();
    obstacles_check_job(job);
    product_prepare(job);
  }
  if (!phase_active(event.phase))
    return on_built_in_work(&event) && on_commit(&event);
  job->engine.records_files = true;
  spool_for_providers(job);
  console_flush_standard_output();
  return phase_run(&event, on_built_in_work);
}

severity job_print_diagnostic(void *data, const diagnostic *report) {
  const struct job *job = data;
  diagnostic plain = *report;
  // Under --analyze, Clang gives itself a -w that is not meant for the plugins.
  if (options_have(job->options, "-analyze")) {
    plain.level = diagnostics_configured_level(report);
    plain.level_is_final = true;
  }
  severity level = plain.level;
  if (job->engine.compiler && engine_compiler_report(job->engine.compiler, &plain, &level))
    return level;
  if (job->engine.compiler)
    engine_compiler_spell_place(job->engine.compiler, &plain.place);
  return diagnostics_print(job->engine.console, &plain);
}

static task describe_task(struct job *job, const GPtrArray *features) {
  task described = {.kind = job->kind == JOB_COMPILE ? TASK_TRANSLATION_UNIT : TASK_ASSEMBLY,
                    .name = job->command.inputs[0],
                    .sink = job_print_diagnostic,
                    .sink_data = job};
  if (job_is_clangs(job)) {
    described.target = (target_spec){options_value(job->options, "-triple"),
                                     options_value(job->options, "-target-cpu"),
                                     (const char *const *)features->pdata};
  } else if (!job->command.assembles) {
    described.kind = TASK_LINK;
    described.name = job->has_product ? job_planned_output(job, 0)->path : NULL;
  }
  if (!described.name)
    described.name = "";
  return described;
}

static bool produce_in_task(struct job *job) {
  g_autoptr(GPtrArray) features = options_all_values(job->options, "-target-feature");
  task own = describe_task(job, features);
  job->engine.task = &own;
  bool produced = task_begin(&own) && produce(job) && !own.failed;
  own.failed = !produced;
  if (!task_end(&own) && produced) {
    invocation.failed_late = true;
    produced = false;
  }
  job->engine.task = NULL;
  // End hooks may have added outputs of their own.
  return produced && commit_outputs(job);
}

static bool has_inputs(const struct job *job) {
  for (size_t i = 0; i < job->producers->len; i++)
    if (((const struct job *)job->producers->pdata[i])->failed)
      return false;
  return true;
}

static bool start(struct job *job) {
  if (job->verbose)
    job_print(job, job->engine.console, false);
  job_declare_outputs(job);
  if (!each_output(job, output_check_writable))
    return false;
  bool is_task = job->kind != JOB_COMMAND || job->command.links || job->command.assembles;
  return is_task && session_has_plugins() ? produce_in_task(job) : produce(job);
}

bool job_run(struct job *job, int console) {
  job->engine.console = console;
  job_set_current(job);
  if (session_failed() || !has_inputs(job) || !shared_includes_accept(job) || !start(job))
    job_abandon(job);
  units_add_job(job);
  recording_end_job(job);
  runner_finish_job(job);
  g_clear_pointer(&job->engine.compiler, engine_compiler_free);
  checksums_forget();
  job_set_current(NULL);
  return !job->failed;
}
