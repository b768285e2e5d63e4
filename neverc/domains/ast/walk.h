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

// Declarators share what their common type and attributes hold, as in `typeof(x) a, b`, and a
// redeclaration shares the arguments of the attributes that it inherits. node_visit enters these
// each time, unless its visitor asks node_is_met_again.
typedef struct sharing {
  // The caller's set, for the nodes that could be shared.
  GHashTable *met;
  // The latest child of an attribute, which may be its own wrapper around a shared value.
  const ast_node *argument;
} sharing;

bool node_is_met_again(sharing *self, ast_node *node, const ast_node *parent);

// Pushes the node's children so that the first is on top.
void node_push_children(const ast_node *node, GPtrArray *stack);

static inline ast_node *node_pop(GPtrArray *stack) {
  return stack->pdata[--stack->len];
}
