// The annotations of types, and of the objects that expressions lead to.
#include "slots/ast.h"

#include "domains/ast/kinds.h"
#include "domains/ast/values.h"
#include "domains/ast/walk.h"

static void add_once(string_list *annotations, const char *text) {
  for (size_t i = 0; i < annotations->count; i++)
    if (g_str_equal(annotations->items[i], text))
      return;
  list_add(annotations, text);
}

static void add_of_type(string_list *annotations, const ast_type *type, ast_property which) {
  ast_values attributes = type ? type_values(type, which) : (ast_values){};
  for (size_t i = 0; i < attributes.count; i++) {
    const ast_node *attribute = attributes.items[i].node;
    if (attribute &&
        (node_is(attribute, NODE_BTFTypeTagAttr) || node_is(attribute, NODE_AnnotateTypeAttr)))
      add_once(annotations, node_values(attribute, AST_ATTRIBUTE_VALUES).items->text);
  }
}

NevercStatus ast_get_type_annotations(c_type_ref type, string_list *annotations) {
  add_of_type(annotations, type, AST_TYPE_ATTRIBUTES);
  return OK;
}

// The expressions that are still to be followed: lvalues, and pointers to them.
typedef struct trail {
  GPtrArray *objects, *pointers;
} trail;

static bool has_operator(const ast_node *node, const char *spelling) {
  return g_strcmp0(node_value(node, AST_OPERATOR).text, spelling) == 0;
}

static bool is_pointer(const ast_node *node) {
  return type_flag(node_type(node), AST_IS_POINTER);
}

// What parentheses, `__extension__`, `_Generic` and `__builtin_choose_expr` stand for, or null.
static ast_node *wrapped_by(const ast_node *node) {
  return node_is(node, NODE_ParenExpr) || node_is(node, NODE_FullExpr) ||
                 has_operator(node, "__extension__")
             ? node_part(node, AST_OPERAND)
             : node_part(node, AST_SELECTED);
}

static void follow_object(trail *self, const ast_node *node) {
  if (wrapped_by(node))
    g_ptr_array_add(self->objects, wrapped_by(node));
  else if (has_operator(node, "."))
    g_ptr_array_add(self->objects, node_part(node, AST_BASE));
  else if (has_operator(node, "->") || node_is(node, NODE_ArraySubscriptExpr))
    g_ptr_array_add(self->pointers, node_part(node, AST_BASE));
  else if (node_is(node, NODE_UnaryOperator) && has_operator(node, "*"))
    g_ptr_array_add(self->pointers, node_part(node, AST_OPERAND));
}

static void follow_pointer(trail *self, const ast_node *node) {
  if (wrapped_by(node)) {
    g_ptr_array_add(self->pointers, wrapped_by(node));
  } else if (node_is(node, NODE_UnaryOperator) && has_operator(node, "&")) {
    g_ptr_array_add(self->objects, node_part(node, AST_OPERAND));
  } else if (node_is(node, NODE_AbstractConditionalOperator)) {
    g_ptr_array_add(self->pointers, node_part(node, AST_THEN_BRANCH));
    g_ptr_array_add(self->pointers, node_part(node, AST_ELSE_BRANCH));
  } else if (node_is(node, NODE_BinaryOperator) && !node_flag(node, AST_IS_ASSIGNMENT)) {
    ast_node *right = node_part(node, AST_RIGHT);
    g_ptr_array_add(self->pointers, is_pointer(right) ? right : node_part(node, AST_LEFT));
  }
}

static void visit_pointer(trail *self, const ast_node *node, string_list *annotations) {
  // An implicit conversion gives the pointer a new type, but does not move what it points to.
  while (node_is(node, NODE_ImplicitCastExpr))
    node = node_part(node, AST_OPERAND);
  if (type_flag(node_type(node), AST_IS_ARRAY)) {
    add_of_type(annotations, type_value(node_type(node), AST_ELEMENT).type, AST_OWN_ATTRIBUTES);
    g_ptr_array_add(self->objects, (ast_node *)node);
  } else if (is_pointer(node)) {
    add_of_type(annotations, type_value(node_type(node), AST_POINTEE).type, AST_OWN_ATTRIBUTES);
    follow_pointer(self, node);
  }
}

static NevercStatus collect(ast_node *start, bool is_object, string_list *annotations) {
  g_autoptr(GPtrArray) objects = g_ptr_array_new();
  g_autoptr(GPtrArray) pointers = g_ptr_array_new();
  trail self = {objects, pointers};
  if (node_is(start, NODE_Expr))
    g_ptr_array_add(is_object ? objects : pointers, start);
  while (objects->len + pointers->len > 0) {
    if (pointers->len > 0) {
      visit_pointer(&self, node_pop(pointers), annotations);
    } else {
      const ast_node *object = node_pop(objects);
      if (node_flag(object, AST_IS_LVALUE))
        add_of_type(annotations, node_type(object), AST_OWN_ATTRIBUTES);
      follow_object(&self, object);
    }
  }
  return OK;
}

NevercStatus ast_get_object_annotations(ast_node_ref node, string_list *annotations) {
  return collect(node, true, annotations);
}

NevercStatus ast_get_pointee_annotations(ast_node_ref node, string_list *annotations) {
  return collect(node, false, annotations);
}
