// The syntax tree is an API for C. job/obstacles.c keeps its subscriptions from other languages,
// and this guards the slots that lead into it from other phases.
#pragma once

#include "host/errors.h"

// Whether the current task compiles source that is not C.
bool ast_is_foreign(void);
NevercStatus ast_require_c(void);
