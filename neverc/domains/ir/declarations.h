// From a symbol to the C declaration behind it.
#pragma once

#include "engine/ast.h"

// Null if the unit declares no such symbol, or if the task has no syntax tree.
ast_node *ir_find_declaration(const char *symbol);
