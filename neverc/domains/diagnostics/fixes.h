// Turning the collected fixes into a diff, or into changed files.
#pragma once

#include "domains/diagnostics/findings.h"
#include "host/phases.h"

#include <sys/stat.h>

struct fixed_file {
  const char *path, *checksum;
  // Why it could not be read, or null.
  const char *problem;
  struct stat status;
  GString *before, *after;
  GPtrArray *edits; // struct source_edit, in the order given.
  const struct file_version *version;
};

// The subject of source.rewrite.
struct fix_plan {
  GPtrArray *edits;    // struct source_edit, in the order given.
  GHashTable *by_path; // struct fixed_file, by its interned path.
  GPtrArray *changed;  // struct fixed_file, by path.
  bool prints, applies;
};
extern const subject_type fix_plan_subject;

// Fires source.rewrite, then prints or applies all fixes or none. Reports its own errors.
bool fixes_deliver(bool prints, bool applies);

// These take struct fixed_file. The caller owns the diff.
GString *diff_format(const GPtrArray *files);
bool sources_replace(const GPtrArray *files);
