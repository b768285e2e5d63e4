// Where nodes begin and end. Clang leaves the `;` out of most statements; these do not.
#pragma once

#include "engine/ast.h"

// That of an expression ends before the `;`, even if it is a statement of its own.
raw_range node_range(const ast_node *node);
// For a node that stands as a statement. This takes in an expression's `;` too.
raw_range node_statement_range(const ast_node *node);
