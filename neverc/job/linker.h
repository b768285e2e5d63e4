// The command line of a link, as LLD reads it.
#pragma once

#include "engine/link.h"

// The built-in linker of this name, such as "ld.lld" or "lld-link", or NULL.
const char *linker_built_in(const char *name);
// The one for an object format, as far as Clang lets that be chosen by a path.
const char *linker_built_in_for(const char *format);
bool linker_is_built_in(const char *program);
enum linker_flavor linker_flavor_of_command(const char *program, const char *const *arguments);

// Returns an array of struct link_option.
GArray *linker_options(const struct engine_job *job);

static inline struct link_option *linker_option_at(const GArray *options, size_t index) {
  return &g_array_index(options, struct link_option, index);
}

// The last option of this name, or NULL.
const struct link_option *linker_find(const GArray *options, const char *name);
// Whether the later of "--NAME" and "--no-NAME" is the former.
bool linker_flag(const GArray *options, const char *name);

bool linker_makes_library(const GArray *options);
// The import library, debug database and the like that a link of `image` may write beside its
// reports. The strings last as long as the process.
GPtrArray *linker_companion_files(const GArray *options, const char *image);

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
