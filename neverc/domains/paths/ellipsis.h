// Follows tainted text through a function's `...` and its va_list. The arguments there count as
// one.
#pragma once

#include "domains/paths/explorer.h"

void ellipsis_enter(execution_path *path);
void ellipsis_before_call(execution_path *path);
void ellipsis_after_call(execution_path *path);
// At EVENT_NEXT_ARGUMENT.
void ellipsis_take(execution_path *path);
