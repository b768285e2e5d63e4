// Which of LLVM's passes plugins may run or skip.
#pragma once

#include "host/errors.h"

#include <glib.h>

// Whether the pass only optimises, so that the program is right with or without it.
bool ir_is_optimization(const char *name);
NevercStatus ir_check_optimization(const char *name);
// Accepts any pass that LLVM knows.
NevercStatus ir_check_pass_name(const char *name);

// Checks a pipeline's passes, and appends it to `safe` in a form on which LLVM does not abort.
NevercStatus ir_check_pipeline(const char *text, GString *safe);
