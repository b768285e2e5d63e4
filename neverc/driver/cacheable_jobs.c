#include "driver/cacheable_jobs.h"

#include "domains/diagnostics/findings.h"
#include "domains/prep/folders.h"
#include "domains/project/recording.h"
#include "engine/compiler.h"
#include "host/caching.h"
#include "host/phases.h"
#include "job/invocation.h"
#include "job/options.h"

// They measure the run, or write a file that is not among the job's outputs.
static const char *const UNREPEATABLE_OPTIONS[] = {"-ftime-report",
                                                   "-ftime-report=",
                                                   "-ftime-trace=",
                                                   "-stats-file=",
                                                   "-serialize-diagnostic-file",
                                                   "-diagnostic-log-file",
                                                   "-header-include-file",
                                                   "-fmodules",
                                                   "-analyze",
                                                   NULL};

static size_t count_jobs(enum job_kind kind) {
  size_t count = 0;
  for (size_t i = 0; i < invocation.jobs->len; i++)
    count += ((const struct job *)invocation.jobs->pdata[i])->kind == kind;
  return count;
}

static bool fires_only_in_links(phase_id phase) {
  return phase_infos[phase].step == STEP_LTO || phase_infos[phase].step == STEP_LINK;
}

static bool fires_after_work(phase_id phase) {
  return phase == PHASE_DRIVER_EXECUTE_JOB || phase_infos[phase].step == STEP_OBJECT ||
         (fires_only_in_links(phase) && count_jobs(JOB_LINK) + count_jobs(JOB_COMMAND) > 0);
}

static bool fires_in_work(phase_id phase) {
  return !fires_after_work(phase) && !fires_only_in_links(phase) &&
         (phase == PHASE_DRIVER_DEPENDENCIES || !phase_is_in(phase, GROUP_DRIVER));
}

static bool subscribes(const plugin *subscriber, bool (*wanted)(phase_id phase)) {
  EACH_PHASE (phase)
    EACH_SUBSCRIPTION (each, phase)
      if (each->plugin == subscriber && wanted(phase))
        return true;
  return false;
}

// A hit skips the callbacks inside the work, and what they would have gathered for later ones.
static bool would_miss_work(const plugin *other) {
  const NevercPluginDescriptor *descriptor = &other->descriptor;
  bool sees_units_in_turn =
      descriptor->Concurrency != NEVERC_CONCURRENCY_THREAD_SAFE && count_jobs(JOB_COMPILE) > 1;
  bool runs_later = descriptor->OnSessionEnd || descriptor->OnDestroy || sees_units_in_turn ||
                    subscribes(other, fires_after_work);
  return descriptor->OnTaskEnd || (runs_later && subscribes(other, fires_in_work));
}

static bool plugins_allow(const plugin *cache) {
  for (size_t i = 0; i < plugin_count(); i++)
    if (plugin_at(i) != cache && would_miss_work(plugin_at(i)))
      return false;
  g_autoptr(GPtrArray) trusted = g_ptr_array_new();
  if (cache)
    g_ptr_array_add(trusted, (void *)cache);
  return caching_may_serve(trusted);
}

static bool work_was_repeatable(const struct job *job) {
  return job->built_in_work == WORK_SUCCEEDED && !caching_saw_write() &&
         findings_count_lost_fixes() == 0 && !engine_compiler_read_clock(job->engine.compiler);
}

bool job_is_cacheable(const struct job *job, const plugin *cache) {
  return job->kind == JOB_COMPILE && job->has_product && !prep_folders_wanted() &&
         !recording_is_on() && !g_strv_contains((const char *const *)job->command.inputs, "-") &&
         !options_have_any(job->options, UNREPEATABLE_OPTIONS) && plugins_allow(cache) &&
         (job->built_in_work == WORK_PENDING || work_was_repeatable(job));
}

const char *job_why_not_replayed(const struct job *job) {
  if (job->kind != JOB_COMPILE || !job->engine.compiler ||
      phase_has(PHASE_DRIVER_EXECUTE_JOB, ROLE_PROVIDER))
    return "another tool or a plugin does a part of the work";
  if (options_have_any(job->options, UNREPEATABLE_OPTIONS))
    return "an option measures the compile, or uses modules or the analyser";
  return engine_compiler_read_clock(job->engine.compiler) ? "the code uses the date or time" : NULL;
}
