#pragma once

#include "engine/ast.h"

// After an edit: the function's next graph is built anew. Handles to the old one stay usable.
void cfg_forget(const ast_node *function);
