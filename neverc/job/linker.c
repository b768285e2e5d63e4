#include "job/linker.h"

#include "engine/options.h"
#include "job/command.h"
#include "job/job.h"

#include <stdio.h>

static void clear_option(struct link_option *option) {
  g_free(option->name);
  g_free(option->value);
  g_strfreev(option->words);
}

GArray *linker_options(const struct engine_job *job) {
  GArray *options = g_array_new(false, false, sizeof(struct link_option));
  g_array_set_clear_func(options, (GDestroyNotify)clear_option);
  engine_parse_link_options(job, options);
  return options;
}

const struct link_option *linker_find(const GArray *options, const char *name) {
  for (size_t i = options->len; i-- > 0;)
    if (g_str_equal(linker_option_at(options, i)->name, name))
      return linker_option_at(options, i);
  return NULL;
}

bool linker_flag(const GArray *options, const char *name) {
  g_autofree char *negation = g_strconcat("--no", name + 1, NULL);
  const struct link_option *on = linker_find(options, name);
  const struct link_option *off = linker_find(options, negation);
  return on && (!off || on > off);
}

const char *linker_report_option(enum linker_report report) {
  static const char *const NAMES[] = {
      [REPORT_MAP] = "--Map",
      [REPORT_EXTRACTIONS] = "--why-extract",
      [REPORT_DISCARDS] = "--print-gc-sections",
      [REPORT_DEPENDENCIES] = "--dependency-file",
      [REPORT_ARCHIVE_STATISTICS] = "--print-archive-stats",
      [REPORT_SYMBOL_ORDER] = "--print-symbol-order",
  };
  return NAMES[report];
}

const char *linker_report_path(const GArray *options, enum linker_report report) {
  if (report == REPORT_MAP && linker_find(options, "--print-map"))
    return "-";
  const char *name = linker_report_option(report);
  const char *path = linker_flag(options, name) ? linker_find(options, name)->value ?: "-" : "";
  return *path ? g_intern_string(path) : NULL;
}

bool linker_report_failure(const struct engine_job *job) {
  g_autoptr(GArray) options = linker_options(job);
  const struct link_option *unknown = linker_find(options, OPTION_UNKNOWN);
  if (unknown)
    dprintf(job->console,
            "neverc: note: the built-in linker is LLD; if '%s' is an option of GNU ld, link with "
            "-fuse-ld=bfd\n",
            unknown->words[0]);
  job_keep_linker_reports(job_current());
  return command_report_failure(job->console, "linker", 1);
}
