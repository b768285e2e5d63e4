// What a native plugin's shared object shows of the inputs and outputs that it can reach.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// Whether a cache can repeat all that the imported function or variable does.
bool import_is_repeatable(const char *name);

// Whether a library's constants name the table that reads and writes files.
bool constants_name_io_table(const void *bytes, size_t size);
