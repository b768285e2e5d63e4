// The command line of a link, as LLD reads it.
#pragma once

#include "engine/link.h"

// Returns an array of struct link_option.
GArray *linker_options(const struct engine_job *job);

static inline struct link_option *linker_option_at(const GArray *options, size_t index) {
  return &g_array_index(options, struct link_option, index);
}

// The last option of this name, or NULL.
const struct link_option *linker_find(const GArray *options, const char *name);
// Whether the later of "--NAME" and "--no-NAME" is the former.
bool linker_flag(const GArray *options, const char *name);

enum linker_report {
  REPORT_MAP,
  REPORT_EXTRACTIONS,
  REPORT_DISCARDS,
  REPORT_DEPENDENCIES,
  REPORT_ARCHIVE_STATISTICS,
  REPORT_SYMBOL_ORDER,
  REPORT_COUNT,
};

const char *linker_report_option(enum linker_report report);
// Where the user wants a report: a path, "-" or NULL. The string lasts as long as the process.
const char *linker_report_path(const GArray *options, enum linker_report report);

// Says that the built-in LLD has failed, and keeps its reports. Returns false.
bool linker_report_failure(const struct engine_job *job);
