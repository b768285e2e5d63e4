// The files that the merged facts come from, as they are on this machine.
#pragma once

#include "engine/json.h"
#include "engine/source.h"

// It lasts as long as the process.
typedef struct project_file {
  // The real path, and that from the source root if it is below it.
  const char *path, *name;
  bool is_source, is_system;
  // It is missing here, or is a system header with other text. Its lines cannot be shown.
  bool is_elsewhere;
  // In the project's task, once it has been loaded.
  raw_location start;
} project_file;

// Adds the project_file of a unit's line to `files`, and gives the folder that stands for its root
// here. Returns why its facts cannot be used, or NULL.
const char *project_files_read(const json *line, GPtrArray *files, const char **root);

size_t project_source_count(void);
// The name of a source file beside the project's that no unit has read, or NULL.
const char *project_find_stray_source(void);
// The interned paths of the units' own files and of the code beside them, sorted. The caller owns
// the list.
GList *project_list_paths(void);

// Where the file is in the project's task, or 0.
raw_location project_file_start(project_file *self);
// As diagnostics show it.
const char *project_file_shown_path(const project_file *self);
