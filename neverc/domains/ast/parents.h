// The parents of nodes. Clang's nodes do not have them, so an index is built at first use.
#pragma once

#include "engine/ast.h"

// Null for the unit, and for a node that is not in the tree.
ast_node *node_parent(const ast_node *node);

// After an edit, these update the parent of one node, or of all nodes below a root.
void node_set_parent(ast_node *node, ast_node *parent);
void node_note_parents_below(ast_node *root);

// Whether `node` stands in `parent` as a whole statement.
bool node_is_statement_of(const ast_node *node, const ast_node *parent);
// Whether it is one of the type children of `parent`.
bool node_is_in_written_type(const ast_node *node, const ast_node *parent);
// The function or block literal around the node, or null.
ast_node *node_enclosing_function(const ast_node *node);
