#include "domains/ast/values.h"

#include "domains/ast/kinds.h"
#include "slots/ast.h"

void ast_values_add(ast_values *values, const ast_value *value) {
  ast_value kept = *value;
  if (kept.kind == AST_VALUE_TEXT || kept.kind == AST_VALUE_INTEGER)
    kept.text = result_text(kept.size ? kept.text : "", kept.size);
  list_add(values, kept);
}

ast_values node_values(const ast_node *node, ast_property property) {
  ast_values values = {};
  engine_ast_read_node(node, property, &values);
  return values;
}

ast_values type_values(const ast_type *type, ast_property property) {
  ast_values values = {};
  engine_ast_read_type(type, property, &values);
  return values;
}

ast_value node_value(const ast_node *node, ast_property property) {
  ast_value first = {};
  engine_ast_read_node(node, property, &(ast_values){&first, 0, 1});
  return first;
}

ast_value type_value(const ast_type *type, ast_property property) {
  ast_value first = {};
  engine_ast_read_type(type, property, &(ast_values){&first, 0, 1});
  return first;
}

const char *node_name(const ast_node *node) {
  ast_values names = node_values(node, AST_NAME);
  return names.count && names.items->size ? names.items->text : NULL;
}

const char *type_text(const ast_type *type) {
  ast_values text = {};
  engine_ast_read_declarator(type, "", &text);
  return text.items->text;
}

NevercVariant ast_first_variant(ast_values values) {
  ast_value value = values.count ? *values.items : (ast_value){};
  switch (value.kind) {
  case AST_VALUE_FLAG: return (NevercVariant){NEVERC_VARIANT_BOOL, .Bool = value.flag};
  case AST_VALUE_REAL: return (NevercVariant){NEVERC_VARIANT_REAL, .Real = value.real};
  case AST_VALUE_TEXT:
    return (NevercVariant){NEVERC_VARIANT_TEXT, .Text = {value.text, value.size}};
  case AST_VALUE_INTEGER:
    return (NevercVariant){NEVERC_VARIANT_INTEGER, .Integer = {result_copy(value.text, value.size),
                                                               value.size / sizeof(uint64_t)}};
  case AST_VALUE_TYPE:
    return (NevercVariant){NEVERC_VARIANT_HANDLE, .Handle = NEVERC_ANY(seal_c_type(value.type))};
  case AST_VALUE_NODE:
    return (NevercVariant){value.node ? NEVERC_VARIANT_HANDLE : NEVERC_VARIANT_NONE,
                           .Handle = NEVERC_ANY(seal_ast_node(value.node))};
  default: return (NevercVariant){};
  }
}

NevercStatus type_require_usable_anywhere(const char *argument, const ast_type *type) {
  if (!type_flag(type, AST_IS_ORDINARY) || type_flag(type, AST_IS_VARIABLY_MODIFIED))
    return bad_argument(argument, "a type that means the same everywhere", "'%s'", type_text(type));
  return OK;
}

NevercStatus node_lacks(const ast_node *node, const char *property) {
  return fail(NEVERC_STATUS_WRONG_KIND, "this %s has no '%s'", node_kind_text(node), property);
}
