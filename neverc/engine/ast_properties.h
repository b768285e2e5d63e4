// Reading the properties of nodes and types.
#pragma once

#include "engine/ast.h"

G_BEGIN_DECLS

typedef enum ast_property {
#define PROPERTY(property) AST_##property,
#define SLOT(property, shape, slot) AST_##property,
#include "engine/ast_properties.def"
} ast_property;

typedef enum ast_value_kind {
  AST_VALUE_NONE,
  AST_VALUE_NODE,
  AST_VALUE_TYPE,
  AST_VALUE_FLAG,
  AST_VALUE_NUMBER,
  AST_VALUE_REAL,
  AST_VALUE_RANGE,
  // `text` is a string that is never freed, or null.
  AST_VALUE_NAME,
  // `text` and `size` are bytes.
  AST_VALUE_TEXT,
  // `text` and `size` are the bytes of 64-bit words in two's complement, the lowest first.
  AST_VALUE_INTEGER,
} ast_value_kind;

typedef struct ast_value {
  ast_value_kind kind;
  union {
    ast_node *node;
    ast_type *type;
    bool flag;
    uint64_t number;
    double real;
    raw_range range;
    const char *text;
  };
  size_t size;
} ast_value;

typedef struct ast_values {
  ast_value *items;
  size_t count, capacity;
} ast_values;

// Each adds the property's values, which are none if the node or type has no such thing.
void engine_ast_read_node(const ast_node *node, ast_property property, ast_values *values);
void engine_ast_read_type(const ast_type *type, ast_property property, ast_values *values);
// A declaration of `name`, which may be empty.
void engine_ast_read_declarator(const ast_type *type, const char *name, ast_values *values);

// The left operand of a binary operator that has no value unless that operand has one. Else null.
ast_node *engine_ast_chain_left(const ast_node *node);
// A new ConstantExpr with the value of such an operator, or null. `left` is its operand's, if
// known.
ast_node *engine_ast_fold(ast_node *link, ast_node *left);

// Provided by the tables. It copies the bytes that the value points to.
void ast_values_add(ast_values *values, const ast_value *value);

G_END_DECLS
