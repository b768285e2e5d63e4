// Code as patterns see it: a kind, a label and parts, without what makes no difference to them.
// Both a pattern's own nodes and a unit's are read through this. All of it is in result memory.
#pragma once

#include "domains/ast/kinds.h"
#include "domains/ast/values.h"
#include "host/results.h"

typedef enum code_form { CODE_ABSENT, CODE_NODE, CODE_TYPE, CODE_TEXT, CODE_LIST } code_form;

// A part of a node, and what a variable stands for.
typedef struct code {
  code_form form;
  // Text has a node too if it is the name in a declaration.
  ast_node *node;
  ast_type *type;
  // A name, or a macro's argument that is no node, as by tokens_joined.
  const char *text;
  const struct code *items;
  size_t count;
  // The characters of a macro's argument. Otherwise the node tells.
  raw_range argument;
  bool is_statement, is_condition;
  // The type of a value, as opposed to one that the code spells.
  bool is_value_type;
} code;

typedef RESULT_LIST(code) code_list;

typedef struct shape {
  // NODE_NONE if patterns cannot spell such a node.
  node_kind kind;
  // An operator, a literal's value or a storage class.
  ast_value label;
  code_list parts;
} shape;

shape shape_of(ast_node *node);
bool labels_are_equal(ast_value one, ast_value other);
// The operator that means the same with the operands swapped, or null.
const char *shape_mirror(const shape *self);

// Whether the node only wraps another: an implicit conversion, or written parentheses.
bool node_is_wrapper(const ast_node *node);
ast_node *node_unwrapped(ast_node *node);

// Adds a statement. Each of its labels becomes an item of its own, ahead of it.
void statements_add(code_list *list, ast_node *statement);
static inline bool kind_is_label(node_kind kind) {
  return kind == NODE_LabelStmt || kind == NODE_CaseStmt || kind == NODE_DefaultStmt;
}

// One bit each.
unsigned type_qualifiers(const ast_type *type);
// The name of the typedef that the type is spelt with, or null.
const char *type_typedef_name(const ast_type *type);
// The same in every version of C. Null for another kind of type.
const char *type_builtin_name(const ast_type *type);
ast_type *type_plain(const ast_type *type);
