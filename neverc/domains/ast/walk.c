#include "domains/ast/walk.h"

#include "domains/ast/values.h"

bool node_in_system_header(const ast_node *node) {
  raw_location location = node_value(node, AST_LOCATION).range.begin;
  return location && engine_source_has(location, SOURCE_IN_SYSTEM_HEADER);
}

void node_push_children(const ast_node *node, GPtrArray *stack) {
  guint first = stack->len;
  engine_ast_append_children(node, stack);
  for (guint last = stack->len; first + 1 < last; first++, last--) {
    void *child = stack->pdata[first];
    stack->pdata[first] = stack->pdata[last - 1];
    stack->pdata[last - 1] = child;
  }
}

GPtrArray *node_walk(ast_node *root, bool system_headers) {
  GPtrArray *nodes = g_ptr_array_new();
  g_autoptr(GPtrArray) stack = g_ptr_array_new();
  g_ptr_array_add(stack, root);
  while (stack->len > 0) {
    ast_node *node = node_pop(stack);
    if (!system_headers && ast_category_of(node) == AST_DECL && node_in_system_header(node))
      continue;
    g_ptr_array_add(nodes, node);
    node_push_children(node, stack);
  }
  return nodes;
}

void node_visit(ast_node *root, tree_visitor visitor) {
  g_autoptr(GPtrArray) ancestors = g_ptr_array_new();
  // On the stack a null follows the children of each node, and marks the time to leave that node.
  g_autoptr(GPtrArray) stack = g_ptr_array_new();
  g_ptr_array_add(stack, root);
  while (stack->len > 0) {
    ast_node *node = node_pop(stack);
    ast_node *parent = ancestors->len ? ancestors->pdata[ancestors->len - 1] : NULL;
    if (!node) {
      node_pop(ancestors);
      if (visitor.leave)
        visitor.leave(visitor.data, parent);
    } else if (!visitor.enter || visitor.enter(visitor.data, node, parent)) {
      g_ptr_array_add(ancestors, node);
      g_ptr_array_add(stack, NULL);
      node_push_children(node, stack);
    }
  }
}
