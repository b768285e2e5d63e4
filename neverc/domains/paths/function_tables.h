// The analyser does not know what a global holds. For a pointer to a function, it is taken to be
// one that the unit puts there, so that calls through hooks and tables of operations are followed.
#pragma once

#include "domains/paths/explorer.h"

bool load_may_read_function_table(const ast_node *load);
// At EVENT_LOAD. Where the index is not known, it splits the path for each function.
void load_from_function_table(execution_path *path);
