// The properties of nodes and types, for use inside the domains.
#pragma once

#include "engine/ast_properties.h"
#include "host/errors.h"

// All values, in result memory.
ast_values node_values(const ast_node *node, ast_property property);
ast_values type_values(const ast_type *type, ast_property property);

// The first value, or all zero. These use up no result memory, and so give no text.
ast_value node_value(const ast_node *node, ast_property property);
ast_value type_value(const ast_type *type, ast_property property);

static inline ast_node *node_part(const ast_node *node, ast_property property) {
  return node_value(node, property).node;
}

static inline bool node_flag(const ast_node *node, ast_property property) {
  return node_value(node, property).flag;
}

static inline bool type_flag(const ast_type *type, ast_property property) {
  return type && type_value(type, property).flag;
}

static inline ast_type *node_type(const ast_node *node) {
  return node_value(node, AST_TYPE).type;
}

// Both strings are in result memory. A node without a name gives null.
const char *node_name(const ast_node *node);
const char *type_text(const ast_type *type);

// The first value as a variant.
NevercVariant ast_first_variant(ast_values values);

// Fails unless new code could use the type anywhere. The length of a variable-length array is only
// known in the scope that computed it.
NevercStatus type_require_usable_anywhere(const char *argument, const ast_type *type);

// Fails with "a ForStmt has no 'left'".
NevercStatus node_lacks(const ast_node *node, const char *property);
