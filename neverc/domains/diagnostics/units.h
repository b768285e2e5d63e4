// How each unit was compiled, so that it can be compiled again with the fixes.
#pragma once

#include "engine/json.h"

struct job;

// A name that a unit has had to leave, so that no other unit may change it.
typedef struct kept_name {
  const char *path, *reason;
  uint32_t offset;
  // Its name if the linker sees that, or NULL.
  const char *symbol;
} kept_name;

// The strings of both are interned, and paths have no symbolic links.
typedef struct unit {
  const char *directory, *source;
  // Those of -cc1, up to a NULL.
  GPtrArray *arguments;
  // What it has read apart from system headers, or NULL if that is not known.
  GPtrArray *files;
  GArray *kept_names;
  // Nothing says that it compiles with these arguments.
  bool is_doubtful;
  // It is from a report whose record of it is not here, so its arguments are a guess.
  bool is_lost;
  // Its name in the unit store, if it is from a report.
  const char *record;
} unit;

// Both do nothing unless findings are kept. The job's compiler must not have been freed.
void units_add_job(const struct job *job);
void units_keep_name(kept_name name);

// Those of reports, and then those of this invocation's jobs. The caller owns the array.
GPtrArray *units_in_order(void);
// How the invocation's options would compile a file.
unit *unit_guess(const char *path);

// The member "units" of a SARIF run's `properties`, and that array. Paths below `root` are stored
// relative to it. Options stay out of the report, in the unit store.
void units_write(json_writer *out, const char *root);
// The same member, with one job's unit or none.
void units_write_of_job(json_writer *out, const struct job *job, const char *root);
void units_read(const json *array, const char *root);
