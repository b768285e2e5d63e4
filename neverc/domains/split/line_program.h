// Rewriting a DWARF line table that LLVM has just made.
#pragma once

#include "domains/object/model.h"

// Changes the line. Returns false if it cannot.
typedef bool line_mapping(const void *data, uint32_t *line);

// The section must hold one table. Its symbols and relocations move with their bytes.
bool line_program_renumber(object_section *section, line_mapping *map, const void *data);
