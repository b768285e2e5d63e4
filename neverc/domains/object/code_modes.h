// ARM has two instruction sets. Mapping symbols say which one a place holds, and a Thumb function's
// address has its lowest bit set.
#pragma once

#include "domains/object/model.h"

// The symbol's value without that bit.
uint64_t symbol_start(const object_symbol *symbol);

// What the value of a function at this offset has added to it. `marker` is set to the mapping
// symbol that must be added there, or null.
unsigned code_mode_bit(const object_section *section, uint64_t offset, const char **marker);
