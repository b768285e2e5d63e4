// What debuggers and editors need to know of the current unit's generated code.
#pragma once

#include "engine/source.h"

G_BEGIN_DECLS

// From now on the unit's debug information asks prep_on_debug_location for its places. Returns the
// start of a file with this path and text, or 0 if there is no debug information.
raw_location engine_add_debug_file(const char *path, const GString *text, raw_location use);

// Has the syntax tree last until prep_on_end.
void engine_keep_ast(void);
// The next value of __COUNTER__.
unsigned engine_counter_value(void);
// Adds the path of each file that was included and is not a system header.
void engine_user_headers(GPtrArray *paths);

// The engine calls the rest.

// The place in a file that debug information gives for a location in a macro.
raw_location prep_on_debug_location(raw_location location);
// The file that debug information names in place of this one, or null.
const char *prep_on_debug_file(const char *path);
// The unit has been read, and compiled if that was asked for.
void prep_on_end(void);

G_END_DECLS
