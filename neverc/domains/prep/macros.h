// Macros.
#pragma once

#include <glib.h>

// Adds the directives that define the plugins' computed macros.
void macros_declare_computed(GString *directives);
