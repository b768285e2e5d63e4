#include "driver/dependencies.h"

#include "domains/diagnostics/rule_settings.h"
#include "domains/source/virtual_files.h"
#include "driver/frames.h"
#include "driver/outer_caches.h"
#include "engine/compiler.h"
#include "host/receipt.h"
#include "host/session.h"
#include "job/edit_records.h"
#include "job/invocation.h"
#include "job/options.h"

#include <string.h>

// How many of the session's files the depfile of this thread's job has been offered.
static thread_local size_t plugin_files_seen;

// sccache asks for no line markers, but only hashes the text.
static bool writes_line_markers(const struct job *job) {
  if (!job->is_final || !job->has_product || !options_have(job->options, "-E") ||
      options_have(job->options, "-dM"))
    return false;
  return (job->engine.task && !options_have(job->options, "-P")) || invocation_is_cache_probe();
}

void dependencies_prepare(struct job *job) {
  job->engine.records_files =
      writes_line_markers(job) || outer_cache_uses_depfile() || receipt_is_wanted();
  // A named pipe cannot be opened a second time to append to it.
  if (writes_line_markers(job) && !g_str_equal(job_planned_output(job, 0)->path, "-"))
    output_spool(job->outputs->pdata[0]);
}

static bool write_line_markers(const struct job *job) {
  g_autofree char *for_caches = outer_caches_line_markers(job);
  // These leave the macros, and so the plugins' work, to a later compile.
  static const char *const PARTIAL[] = {"-frewrite-includes", "-fdirectives-only", NULL};
  g_autofree char *records = options_have_any(job->options, PARTIAL)
                                 ? NULL
                                 : edit_records_of_all(edits_preprocessing, "# 1 \"<", ">\"\n");
  g_autofree char *text = g_strconcat(for_caches, records, NULL);
  return output_write(job->outputs->pdata[0], text, true, job->engine.console);
}

// make stops at a prerequisite that does not exist, such as a virtual header, unless -MG says that
// it knows how to create it.
static void add_real_files(struct job *job, char **paths) {
  bool may_be_missing = options_have(job->options, "-MG");
  for (char **path = paths; *path; path++)
    if (may_be_missing ? !path_is_virtual(*path) : g_file_test(*path, G_FILE_TEST_EXISTS))
      g_ptr_array_add(job->dependencies, g_strdup(*path));
}

static void add_rule_settings(struct job *job) {
  g_auto(GStrv) paths = rule_settings_files();
  for (char **path = paths; *path; path++)
    if (g_file_test(*path, G_FILE_TEST_IS_REGULAR))
      g_ptr_array_add(job->dependencies, g_strdup(*path));
}

static bool add_new_plugin_files(struct job *job) {
  g_auto(GStrv) paths = session_dependencies();
  size_t seen = plugin_files_seen;
  plugin_files_seen = g_strv_length(paths);
  add_real_files(job, paths + seen);
  return plugin_files_seen > seen;
}

static const struct output *depfile_of(const struct job *job) {
  return job_find_output(job, options_value(job->options, "-dependency-file"));
}

static bool write_depfile(const struct job *job) {
  g_auto(GStrv) watched = outer_cache_uses_depfile() ? outer_caches_watched_files(job) : NULL;
  for (char **path = watched; path && *path; path++)
    g_ptr_array_add(job->dependencies, g_strdup(*path));
  g_autofree char *text = engine_compiler_format_depfile(
      job->engine.compiler, (const char *const *)job->dependencies->pdata, job->dependencies->len);
  return output_write(depfile_of(job), text, false, job->engine.console);
}

bool dependencies_write(struct job *job) {
  if ((job->engine.task && job->engine.task->failed) ||
      (writes_line_markers(job) && !write_line_markers(job)))
    return false;
  g_auto(GStrv) headers = engine_compiler_dependencies(job->engine.compiler);
  if (!headers)
    return true;
  job->dependencies = g_ptr_array_new_with_free_func(g_free);
  plugin_files_seen = 0;
  add_real_files(job, headers);
  add_rule_settings(job);
  add_new_plugin_files(job);
  phase_event event = driver_job_event(PHASE_DRIVER_DEPENDENCIES, job);
  return (!phase_active(event.phase) || phase_run(&event, NULL)) && write_depfile(job);
}

bool dependencies_refresh(struct job *job) {
  bool can_rewrite = job->dependencies && depfile_of(job)->mode == OUTPUT_STAGED;
  bool ok = !can_rewrite || !add_new_plugin_files(job) || write_depfile(job);
  g_clear_pointer(&job->dependencies, g_ptr_array_unref);
  return ok;
}
