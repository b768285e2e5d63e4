#include "domains/ast/walk.h"

#include "domains/ast/kinds.h"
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

// A node whose children are being visited. They are its elements, or lie on the stack above
// `floor`.
typedef struct level {
  ast_node *node;
  guint floor;
  size_t next_element, element_count;
} level;

static ast_node *next_child(level *parent, GPtrArray *stack) {
  while (parent->next_element < parent->element_count) {
    ast_node *element = engine_ast_element(parent->node, parent->next_element++);
    if (element)
      return element;
  }
  return stack->len > parent->floor ? node_pop(stack) : NULL;
}

static inline void visit_until(ast_node *root, tree_visitor visitor, const bool *stop) {
  g_autoptr(GPtrArray) stack = g_ptr_array_new();
  g_autoptr(GArray) outer = g_array_new(false, false, sizeof(level));
  level current = {};
  g_ptr_array_add(stack, root);
  while (!*stop) {
    ast_node *node = next_child(&current, stack);
    if (node && (!visitor.enter || visitor.enter(visitor.data, node, current.node))) {
      level inner = {node, stack->len, 0, engine_ast_element_count(node)};
      if (inner.element_count == 0)
        node_push_children(node, stack);
      if (inner.element_count > 0 || stack->len > inner.floor) {
        g_array_append_val(outer, current);
        current = inner;
      } else if (visitor.leave) {
        visitor.leave(visitor.data, node);
      }
    } else if (!node) {
      if (outer->len == 0)
        return;
      if (visitor.leave)
        visitor.leave(visitor.data, current.node);
      current = g_array_index(outer, level, --outer->len);
    }
  }
}

void node_visit(ast_node *root, tree_visitor visitor) {
  visit_until(root, visitor, &(bool){false});
}

static bool may_be_shared(sharing *self, const ast_node *node, const ast_node *parent) {
  if (!parent || ast_category_of(parent) == AST_STMT)
    return parent && parent == self->argument;
  if (ast_category_of(parent) == AST_ATTR)
    self->argument = node;
  return ast_category_of(node) == AST_STMT || node_kind_of(node) == NODE_ParmVarDecl ||
         node_is(parent, NODE_ParmVarDecl);
}

bool node_is_met_again(sharing *self, ast_node *node, const ast_node *parent) {
  return may_be_shared(self, node, parent) && !g_hash_table_add(self->met, node);
}

typedef struct walk {
  bool (*take)(void *data, ast_node *node);
  void *data;
  bool system_headers, has_stopped;
  sharing shared;
} walk;

static bool take_node(void *data, ast_node *node, ast_node *parent) {
  walk *self = data;
  if (!self->system_headers && ast_category_of(node) == AST_DECL && node_in_system_header(node))
    return false;
  if (node_is_met_again(&self->shared, node, parent))
    return false;
  self->has_stopped = !self->take(self->data, node);
  return !self->has_stopped;
}

bool node_walk(ast_node *root, bool system_headers, bool (*take)(void *data, ast_node *node),
               void *data) {
  g_autoptr(GHashTable) met = g_hash_table_new(NULL, NULL);
  walk self = {take, data, system_headers, false, {.met = met}};
  visit_until(root, (tree_visitor){.enter = take_node, .data = &self}, &self.has_stopped);
  return !self.has_stopped;
}
