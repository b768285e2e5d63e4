// What becomes of the value of an expression.
#include "slots/ast.h"

#include "domains/ast/kinds.h"
#include "domains/ast/parents.h"
#include "domains/ast/values.h"

static void add_value(ast_transfer_list *transfers, ast_node *value, ast_type *type);

static void add_fields(ast_transfer_list *transfers, const ast_node *list, ast_values values) {
  ast_node *member = node_part(list, AST_INITIALIZED_FIELD);
  if (member && values.count > 0)
    return add_value(transfers, values.items->node, node_type(member));
  const ast_type *record = type_value(node_type(list), AST_CANONICAL).type;
  ast_values fields = node_values(type_value(record, AST_TYPE_DECLARATION).node, AST_FIELDS);
  for (size_t field = 0, next = 0; field < fields.count && next < values.count; field++) {
    const ast_node *each = fields.items[field].node;
    if (node_name(each) || !node_flag(each, AST_IS_BIT_FIELD))
      add_value(transfers, values.items[next++].node, node_type(each));
  }
}

static void add_list(ast_transfer_list *transfers, const ast_node *list, ast_type *type) {
  ast_values values = node_values(list, AST_INITIALIZERS);
  if (type_flag(node_type(list), AST_IS_RECORD))
    return add_fields(transfers, list, values);
  // A range designator repeats its value.
  for (size_t i = 0; i < values.count; i++)
    if (i == 0 || values.items[i].node != values.items[i - 1].node)
      add_value(transfers, values.items[i].node, type_value(type, AST_ELEMENT).type ?: type);
}

static void add_value(ast_transfer_list *transfers, ast_node *value, ast_type *type) {
  if (!value || !type || node_is(value, NODE_ImplicitValueInitExpr) ||
      node_is(value, NODE_NoInitExpr))
    return;
  if (node_is(value, NODE_InitListExpr))
    add_list(transfers, value, type);
  else
    list_add(transfers, (NevercASTTransfer){seal_ast_node(value), seal_c_type(type)});
}

static void add_arguments(ast_transfer_list *transfers, const ast_node *call) {
  const ast_type *function = type_value(node_type(node_part(call, AST_BASE)), AST_POINTEE).type;
  ast_values parameters = function ? type_values(function, AST_PARAMETER_TYPES) : (ast_values){};
  ast_values arguments = node_values(call, AST_ARGUMENTS);
  for (size_t i = 0; i < MIN(parameters.count, arguments.count); i++)
    add_value(transfers, arguments.items[i].node, parameters.items[i].type);
}

static ast_type *result_type(const ast_node *node) {
  const ast_node *function = node_enclosing_function(node);
  return function && node_type(function) ? type_value(node_type(function), AST_RETURN_TYPE).type
                                         : NULL;
}

NevercStatus ast_analysis_get_transfers(ast_node_ref node, ast_transfer_list *transfers) {
  if (node_is(node, NODE_VarDecl) || node_is(node, NODE_CompoundLiteralExpr))
    add_value(transfers, node_part(node, AST_INITIALIZER), node_type(node));
  else if (node_is(node, NODE_CallExpr))
    add_arguments(transfers, node);
  else if (node_is(node, NODE_ReturnStmt))
    add_value(transfers, node_part(node, AST_OPERAND), result_type(node));
  else if (node_is(node, NODE_CStyleCastExpr))
    add_value(transfers, node_part(node, AST_OPERAND), node_value(node, AST_WRITTEN_TYPES).type);
  else if (g_strcmp0(node_value(node, AST_OPERATOR).text, "=") == 0)
    add_value(transfers, node_part(node, AST_RIGHT), node_type(node_part(node, AST_LEFT)));
  return OK;
}

static bool evaluates(const ast_node *parent, const ast_node *node) {
  if (node_is(parent, NODE_UnaryExprOrTypeTraitExpr))
    return !node_flag(parent, AST_IS_FOLDABLE);
  if (node_part(parent, AST_SELECTED))
    return node == node_part(parent, AST_SELECTED);
  if (node_is_in_written_type(node, parent))
    return type_flag(node_type(parent), AST_IS_VARIABLY_MODIFIED);
  return !node_flag(parent, AST_SKIPS_ARGUMENTS);
}

NevercStatus ast_analysis_is_evaluated(ast_node_ref node, bool *result) {
  *result = true;
  for (ast_node *parent; *result && (parent = node_parent(node)); node = parent)
    *result = evaluates(parent, node);
  return OK;
}
