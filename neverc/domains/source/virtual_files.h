// Files that exist only in memory.
#pragma once

#include "engine/source_files.h"
#include "host/phases.h"

bool path_is_virtual(const char *path);
// False for null.
bool file_is_virtual(const pp_file *file);

// A file of this unit that holds a copy of the text. The same name and text give the same file.
const pp_file *virtual_file_add(const char *name, const GString *text);
// The unit's virtual file with this path, or null.
const pp_file *virtual_file_at(const char *path);

// An empty file that no plugin is told of. Clang gives up its depfile if an include finds none.
const pp_file *virtual_file_nothing(void);
bool virtual_file_is_nothing(const pp_file *file);

// The registered header that a quoted name means beside a virtual includer, or null. g_free it.
char *virtual_file_sibling(const file_request *request, const char *name);

// Has the text of a computed header made, within the source.open event. Other files need nothing.
bool virtual_file_compute(const pp_file *file, phase_event *event);

NevercText source_without_bom(NevercText text);
