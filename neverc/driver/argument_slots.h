// Editing the invocation's arguments on behalf of the running plugin.
#pragma once

#include "host/errors.h"

#include <glib.h>

// Fails unless the compiler's arguments are separated from the plugins' and not yet planned.
NevercStatus driver_require_open_options(void);

// Replaces `removed` arguments at `index` with copies of `values`.
void driver_splice(GArray *arguments, size_t index, size_t removed, const char *const *values,
                   size_t count);

// Adds options to the compiler's arguments, ahead of any `--`, after which all is input.
void driver_add_options(const char *const *values, size_t count);

// Copies a vector that ends with NULL into a slot's results.
NevercStringList driver_result_strings(const char *const *strings);
