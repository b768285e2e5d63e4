// Going through the tree without recursion, since an expression can be any number of levels deep.
#pragma once

#include "engine/ast.h"

bool node_in_system_header(const ast_node *node);

// Calls `take` with the node and all below it, parents first. Stops, and returns false, once that
// does.
bool node_walk(ast_node *root, bool system_headers, bool (*take)(void *data, ast_node *node),
               void *data);

typedef struct tree_visitor {
  // Returns whether to go below the node. The root's parent is null.
  bool (*enter)(void *data, ast_node *node, ast_node *parent);
  // Called after the children, if `enter` returned true. Either may be null.
  void (*leave)(void *data, ast_node *node);
  void *data;
} tree_visitor;

void node_visit(ast_node *root, tree_visitor visitor);

// Pushes the node's children so that the first is on top.
void node_push_children(const ast_node *node, GPtrArray *stack);

static inline ast_node *node_pop(GPtrArray *stack) {
  return stack->pdata[--stack->len];
}
