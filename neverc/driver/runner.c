#include "driver/runner.h"

#include "driver/cacheable_jobs.h"
#include "driver/shared_includes.h"
#include "host/caching.h"
#include "host/phases.h"
#include "host/receipt.h"
#include "job/arguments.h"
#include "job/inputs.h"
#include "job/paths.h"

// From cmake/build_id.ld.
extern const char build_id_start[], build_id_end[];

static bool may_stop_early;

void runner_begin(void) {
  receipt_begin();
  if (!receipt_is_wanted())
    return;
  may_stop_early = environment_take("NEVERC_MAY_STOP_EARLY") != NULL;
  shared_includes_begin();
  for (char **path = arguments_files_consulted(); *path; path++)
    receipt_note_file(*path);
}

static bool plugins_need_only_the_tree(void) {
  EACH_PHASE (phase)
    if (phase_active(phase) && phase_infos[phase].step != STEP_PREPROCESS &&
        phase_infos[phase].step != STEP_PARSE)
      return false;
  return true;
}

void runner_drop_unneeded_steps(GArray *arguments) {
  if (may_stop_early && plugins_need_only_the_tree())
    g_array_append_vals(arguments, &(struct argument){"-fsyntax-only", ORIGIN_COMMAND_LINE, "", 0},
                        1);
}

void runner_finish_job(const struct job *job) {
  if (!receipt_is_wanted())
    return;
  const char *obstacle = job_why_not_replayed(job);
  if (obstacle)
    receipt_note("unrepeatable", "%s", obstacle);
  g_auto(GStrv) named = job_files_named(job);
  for (char **path = named; *path; path++)
    receipt_note_file(*path);
}

void runner_finish(void) {
  if (!receipt_is_wanted())
    return;
  g_autofree char *id = g_base64_encode((const guchar *)build_id_start,
                                        (uintptr_t)build_id_end - (uintptr_t)build_id_start);
  receipt_note("build", "%s", id);
  receipt_note("program", "%s", paths_program());
  if (caching_why_not_replayed())
    receipt_note("unrepeatable", "%s", caching_why_not_replayed());
  shared_includes_finish();
  receipt_write();
}
