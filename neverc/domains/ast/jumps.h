// Where jumps lead.
#pragma once

#include "engine/ast.h"

// The labelled statement that a `goto` or `&&label` names.
ast_node *node_jump_label(const ast_node *node);
// The loop or switch of a `break` or `continue`, or null if there is none around it.
ast_node *node_exited_loop(const ast_node *jump);
