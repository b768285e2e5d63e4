// What a native plugin's shared object shows of the inputs and outputs that it can reach. Each
// result is a set of code_trait.
#pragma once

#include <stddef.h>

unsigned traits_of_import(const char *name);
// A plugin reads and writes files through a table, whose name is then among its constants.
unsigned traits_of_constants(const void *bytes, size_t size);
