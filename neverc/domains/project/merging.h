// The facts of all units, each once.
#pragma once

#include "domains/diagnostics/pragmas.h"
#include "domains/project/project_files.h"
#include "host/plugin.h"

typedef struct fact_place {
  // NULL for no place.
  project_file *file;
  uint32_t line, column;
  // How many bytes are underlined on either side.
  uint32_t before, after;
  const struct pragma_mapping *controls;
} fact_place;

typedef struct fact_edit {
  project_file *file;
  uint32_t offset, length;
  GString *text;
  const struct edit_shape *shape;
} fact_edit;

// It lasts as long as the process, and its strings are interned.
struct project_fact {
  const plugin *owner;
  const char *kind, *symbol, *name;
  NevercVariant value;
  fact_place at;
  // Of fact_edit, or NULL.
  GArray *edits;
};

// Both report their own errors. A folder stands for all files of facts below it.
bool merging_add_path(const char *path);
bool merging_add_lines(const GString *lines);

// In the order of their files' names and their places, or NULL if there are none. `symbol` may be
// NULL. No more facts may be added afterwards.
const GPtrArray *merging_find(const plugin *owner, const char *kind, const char *symbol);
