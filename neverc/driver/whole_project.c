#include "driver/whole_project.h"

#include "domains/diagnostics/finding_options.h"
#include "domains/diagnostics/source_root.h"
#include "domains/paths/summaries.h"
#include "domains/project/fact_files.h"
#include "domains/project/hooks.h"
#include "domains/project/merging.h"
#include "domains/project/recording.h"
#include "driver/project_task.h"
#include "host/caching.h"
#include "host/diagnostics.h"
#include "host/session.h"
#include "job/arguments.h"
#include "job/invocation.h"

static size_t count_jobs(const GPtrArray *jobs, bool (*is_wanted)(const struct job *job)) {
  size_t count = 0;
  for (guint i = 0; i < jobs->len; i++)
    count += is_wanted(jobs->pdata[i]);
  return count;
}

static bool has_product(const struct job *job) {
  return job->has_product;
}

static bool has_failed(const struct job *job) {
  return job->failed;
}

// A library that the command has to be shown may be the project's own.
static bool brings_other_code(const struct parsed_option *option) {
  for (char **value = option->values; *value && !option_is_named(option, "-o"); value++)
    if (!option_is_named(option, "-MT") && !option_is_named(option, "-MQ") &&
        (g_str_has_suffix(*value, ".a") || g_str_has_suffix(*value, ".o")))
      return true;
  return option_is_named(option, "-L") || option_is_named(option, "-r");
}

static bool links_only_its_sources(const GPtrArray *jobs) {
  g_autoptr(GArray) options = arguments_parse(invocation.compiler_arguments);
  g_autoptr(GPtrArray) inputs = options_all_values(options, OPTION_INPUT);
  for (guint i = 0; i < options->len; i++)
    if (brings_other_code(option_at(options, i)))
      return false;
  return count_jobs(jobs, job_links) && inputs->len == count_jobs(jobs, job_yields_facts);
}

static bool is_surely_whole(const GPtrArray *jobs) {
  return project_options().scope == SCOPE_WHOLE || links_only_its_sources(jobs);
}

void whole_project_begin(const GPtrArray *jobs) {
  struct project_options options = project_options();
  if (!project_first_plugin() || summaries_are_being_made() ||
      (!options.output && options.scope == SCOPE_PART))
    return;
  // A cache's run with -E has to know what the real one will do.
  if (options.output || options.saved || options.scope == SCOPE_WHOLE)
    caching_forbid_outer();
  if (!count_jobs(jobs, job_yields_facts))
    return;
  if (!options.output && !options.saved && count_jobs(jobs, has_product) &&
      !is_surely_whole(jobs)) {
    report_warning("plugin '%s' checks whole projects, and this command may compile only a part; "
                   "add --write-facts and merge with --facts-from=, or --whole-project if these "
                   "are all its files",
                   project_first_plugin()->descriptor.Id);
    return;
  }
  recording_start();
}

static void take_lines(const struct job *job, bool for_file, GString *lines) {
  if (job_yields_facts(job))
    recording_take_lines(job, for_file, lines);
  else
    for (guint i = 0; i < job->producers->len; i++)
      take_lines(job->producers->pdata[i], for_file, lines);
}

static bool write_beside_product(const struct job *job, const GString *lines) {
  const struct output *product = job->has_product ? job->outputs->pdata[0] : NULL;
  if (!product || product->mode == OUTPUT_STREAM) {
    report_warning("--write-facts has no output to write beside; use --write-facts=FILE");
    return true;
  }
  g_autofree char *path = g_strconcat(product->path, FACTS_SUFFIX, NULL);
  return fact_file_write(path, lines);
}

// A compile that has failed leaves a file that says so.
static bool write_facts(const GPtrArray *jobs, const char *path) {
  g_autoptr(GString) lines = g_string_new("");
  bool is_written = true;
  for (guint i = 0; i < jobs->len; i++) {
    const struct job *job = jobs->pdata[i];
    if (job->is_final)
      take_lines(job, true, lines);
    if (!*path && lines->len) {
      is_written &= write_beside_product(job, lines);
      g_string_truncate(lines, 0);
    }
  }
  return *path ? fact_file_write(path, lines) : is_written;
}

static bool merge(const GPtrArray *jobs, const GPtrArray *saved) {
  for (guint i = 0; saved && i < saved->len; i++)
    if (!merging_add_path(saved->pdata[i]))
      return false;
  for (guint i = 0; recording_is_on() && i < jobs->len; i++) {
    g_autoptr(GString) lines = g_string_new("");
    if (job_yields_facts(jobs->pdata[i]))
      take_lines(jobs->pdata[i], false, lines);
    if (!merging_add_lines(lines))
      return false;
  }
  return true;
}

// Goes by the files on disk. A merge has no other purpose, so there a doubt is an error.
static bool looks_whole(bool is_merge) {
  size_t count = project_source_count();
  const char *stray = count ? project_find_stray_source() : NULL;
  if (stray || count < 2) {
    g_autofree char *message =
        stray ? g_strdup_printf("the whole project is not checked, since '%s' has no facts; add "
                                "--whole-project if no such file is a part of it",
                                stray)
              : g_strdup("the whole project is not checked, since there are only one file's "
                         "facts; add --whole-project if that is all");
    report_diagnostic(is_merge ? SEVERITY_ERROR : SEVERITY_WARNING, NULL, 0, message, NULL, NULL);
    return false;
  }
  // Without git or --source-root=, nothing shows where the project ends.
  g_autofree char *remark =
      g_strdup_printf("these %zu files are taken for the whole project", count);
  if (source_root_is_guessed())
    report_diagnostic(SEVERITY_REMARK, NULL, 0, remark, NULL, NULL);
  return true;
}

static bool check(const GPtrArray *jobs, const GPtrArray *saved) {
  if (!project_first_plugin())
    return report_error("--facts-from= needs a plugin that checks whole projects");
  if (count_jobs(jobs, has_failed)) {
    report_warning("the whole project is not checked, since a part of it has errors");
    return true;
  }
  if (!merge(jobs, saved))
    return false;
  return !(is_surely_whole(jobs) || looks_whole(saved != NULL)) || project_task_run(jobs->len == 0);
}

bool whole_project_end(const GPtrArray *jobs) {
  struct project_options options = project_options();
  if (session_cancelled() || summaries_are_being_made() || invocation_is_cache_probe() ||
      (!recording_is_on() && !options.saved))
    return true;
  bool succeeded = options.output ? write_facts(jobs, options.output) : check(jobs, options.saved);
  invocation.failed_late |= !succeeded;
  return succeeded;
}

bool whole_project_merge(void) {
  if (!project_options().saved)
    return true;
  g_autoptr(GArray) options = arguments_parse(invocation.compiler_arguments);
  const char *unknown = options_value(options, OPTION_UNKNOWN);
  g_autoptr(GPtrArray) none = g_ptr_array_new();
  return unknown ? report_error("unknown argument: '%s'", unknown) : whole_project_end(none);
}
