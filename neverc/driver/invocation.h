// One run of the compiler, from its arguments to its outputs.
#pragma once

#include <glib.h>

// `arguments` holds struct argument, with configuration files expanded.
bool invocation_run(GArray *arguments);
