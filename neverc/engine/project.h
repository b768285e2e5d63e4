// Files in a compiler that has not compiled them, so that diagnostics can show their lines.
#pragma once

#include "engine/source.h"

G_BEGIN_DECLS

// The start of the file, or 0 if it cannot be read.
raw_location engine_source_load_file(const char *path, bool is_system);

G_END_DECLS
