#include "domains/paths/function_tables.h"

#include "domains/ast/kinds.h"
#include "domains/ast/values.h"
#include "domains/paths/places.h"
#include "domains/paths/references.h"

enum { MAX_TARGETS = 32 };

bool load_may_read_function_table(const ast_node *load) {
  return unit_references()->has_function_tables && type_flag(node_type(load), AST_IS_POINTER) &&
         type_flag(type_value(node_type(load), AST_POINTEE).type, AST_IS_FUNCTION);
}

static ast_node *item_of(const ast_node *list, size_t index) {
  ast_values items = node_values(list, AST_INITIALIZERS);
  return index < items.count ? items.items[index].node : NULL;
}

// An array's address is also that of its first element.
static ast_node *first_element(ast_node *initializer) {
  while (initializer && node_is(initializer, NODE_InitListExpr) &&
         type_flag(node_type(initializer), AST_IS_ARRAY))
    initializer = item_of(initializer, 0);
  return initializer;
}

static void add_field(const ast_node *list, const ast_node *field, GPtrArray *found) {
  if (!list || !node_is(list, NODE_InitListExpr))
    return;
  ast_node *record =
      type_value(type_value(node_type(list), AST_CANONICAL).type, AST_TYPE_DECLARATION).node;
  ast_values fields = record ? node_values(record, AST_FIELDS) : (ast_values){};
  for (size_t i = 0, item = 0; i < fields.count; i++) {
    const ast_node *each = fields.items[i].node;
    if (each == field)
      g_ptr_array_add(found, item_of(list, item));
    item += node_name(each) || !node_flag(each, AST_IS_BIT_FIELD);
  }
}

static void add_elements(const ast_node *list, const path_value *index, GPtrArray *found) {
  ast_values items = list ? node_values(list, AST_INITIALIZERS) : (ast_values){};
  for (size_t i = 0; i < items.count; i++)
    if (index->kind != VALUE_CONSTANT || index->constant == (int64_t)i)
      g_ptr_array_add(found, items.items[i].node);
}

// The initialisers that the address may have. Some may be null.
static GPtrArray *initializers_at(const path_value *address) {
  GPtrArray *found = g_ptr_array_new();
  if (address->kind == VALUE_VARIABLE) {
    const ast_node *variable = node_part(address->declaration, AST_DEFINITION);
    if (variable && !variable_is_automatic(variable))
      g_ptr_array_add(found, node_part(variable, AST_INITIALIZER));
  } else if (address->kind == VALUE_FIELD || address->kind == VALUE_ELEMENT) {
    g_autoptr(GPtrArray) outer = initializers_at(address->base);
    for (guint i = 0; i < outer->len; i++)
      if (address->kind == VALUE_FIELD)
        add_field(first_element(outer->pdata[i]), address->declaration, found);
      else
        add_elements(outer->pdata[i], address->operands[0], found);
  }
  return found;
}

void load_from_function_table(execution_path *path) {
  const path_event *load = path->event;
  bool is_unknown = load->value->kind == VALUE_UNKNOWN || load->value->base == load->address;
  if (!is_unknown || !load_may_read_function_table(load->node))
    return;
  g_autoptr(GPtrArray) initializers = initializers_at(load->address);
  const path_value *root = place_root(load->address);
  if (root->kind == VALUE_VARIABLE && !variable_is_automatic(root->declaration) &&
      load->address->declaration) {
    GPtrArray *assigned = g_hash_table_lookup(unit_references()->assigned,
                                              first_declaration(load->address->declaration));
    if (assigned)
      g_ptr_array_extend(initializers, assigned, NULL, NULL);
  }
  g_autoptr(GPtrArray) targets = g_ptr_array_new();
  for (guint i = 0; i < initializers->len && targets->len <= MAX_TARGETS; i++) {
    ast_node *function = function_named_by(first_element(initializers->pdata[i]));
    if (function && !g_ptr_array_find(targets, function, NULL))
      g_ptr_array_add(targets, function);
  }
  for (guint i = targets->len <= MAX_TARGETS ? targets->len : 0; i-- > 0;) {
    execution_path *way = i ? path_fork(path) : path;
    way->state =
        engine_path_set_loaded(way->state, engine_path_value_of(way->state, targets->pdata[i]));
  }
}
