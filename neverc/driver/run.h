// One run of the compiler, from its arguments to its outputs.
#pragma once

#include "job/invocation.h"

// `arguments` has its response and configuration files expanded.
bool invocation_run(GArray *arguments);

// Makes what frames say of the target follow the compiler's arguments.
void invocation_update_target(void);
