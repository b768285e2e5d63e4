// Macros.
#pragma once

#include "engine/preprocessor.h"
#include "host/phases.h"

// An array of tokens for each argument.
GPtrArray *macro_read_arguments(const macro_use *use, bool expanded);
// The parameters as in a #define, if the subscription is a computed macro. Otherwise null.
const char *macro_computed_parameters(const subscription *self);

// Adds the directives that define the plugins' computed macros.
void macros_declare_computed(GString *directives);
