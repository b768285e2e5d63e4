// The way up the tree. Clang's nodes do not know their parents, so these are noted on first use.
#pragma once

#include "engine/ast.h"

// Null for the unit, and for a node that is not in the tree.
ast_node *node_parent(const ast_node *node);

// For edits: notes where a node is now, or where all below it are.
void node_set_parent(ast_node *node, ast_node *parent);
void node_note_parents_below(ast_node *root);

// Whether `node` stands in `parent` as a whole statement.
bool node_is_statement_of(const ast_node *node, const ast_node *parent);
