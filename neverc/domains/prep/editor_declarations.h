// Declarations of what a unit's pragmas and attributes generate, which can stand ahead of the unit.
#pragma once

#include <glib.h>

void editor_declarations_print(GString *out);
