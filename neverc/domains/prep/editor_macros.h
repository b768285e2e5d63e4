// The ordinary macros that stand in for a unit's keywords, computed macros and attributes.
#pragma once

#include <glib.h>

// The definitions that all the others use.
void editor_macros_print_helpers(GString *out);

// Adds the counted uses to the array, in order. See counted_uses.h.
void editor_macros_print(GString *out, GArray *counted);

// Has the name expand to itself, with a group of warnings off there.
void editor_macros_print_quiet(GString *out, const char *name, const char *parameters,
                               const char *group);
// Turns a group of warnings off for the whole unit.
void editor_macros_print_ignored(GString *out, const char *group);
