// Files that exist only in memory.
#pragma once

#include "engine/source_files.h"
#include "host/phases.h"

#define VIRTUAL_FOLDER "<virtual>/"
// The file that holds what plugins put ahead of a unit.
#define VIRTUAL_INJECTED_NAME "(injected)"

bool path_is_virtual(const char *path);
// False for null.
bool file_is_virtual(const pp_file *file);

// A file of this unit that holds a copy of the text. The same name and text give the same file.
const pp_file *virtual_file_add(const char *name, const GString *text);
// The unit's virtual file with this path, or null.
const pp_file *virtual_file_at(const char *path);
// Those of the unit that have their text, in the order of their paths. The caller frees the array.
GPtrArray *virtual_files_with_text(void);
// The name that #include asks for, or null for a real file.
const char *virtual_name(const pp_file *file);

// An empty file that stands in for a skipped include, and that plugins never see. If an include
// found no file at all, Clang would write no depfile.
const pp_file *virtual_file_placeholder(void);
bool virtual_file_is_placeholder(const pp_file *file);

// Resolves a quoted name against the folder of a virtual includer. Returns the name of the
// registered header there, for g_free, or null.
char *virtual_file_sibling(const file_request *request, const char *name);

// Calls the provider of a computed header for its text, during the source.open event. For any other
// file it does nothing.
bool virtual_file_compute(const pp_file *file, phase_event *event);

NevercText source_without_bom(NevercText text);
