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
  // Many types lead back to the same pointer.
  GHashTable *met;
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
  } else if (node_part(node, AST_DEDUCED_FROM)) {
    g_ptr_array_add(self->pointers, node_part(node, AST_DEDUCED_FROM));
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

static void visit_type(trail *self, const ast_type *type, string_list *annotations) {
  if (type_flag(type, AST_IS_ARRAY)) {
    add_of_type(annotations, type_value(type, AST_ELEMENT).type, AST_OWN_ATTRIBUTES);
  } else if (type_flag(type, AST_IS_POINTER)) {
    add_of_type(annotations, type_value(type, AST_POINTEE).type, AST_OWN_ATTRIBUTES);
    ast_node *model = type_value(type, AST_TYPEOF_OPERAND).node;
    if (model)
      g_ptr_array_add(self->pointers, model);
  }
}

static void visit_pointer(trail *self, ast_node *node, string_list *annotations) {
  if (!g_hash_table_add(self->met, node))
    return;
  // An implicit conversion gives the pointer a new type, but does not move what it points to.
  while (node_is(node, NODE_ImplicitCastExpr))
    node = node_part(node, AST_OPERAND);
  visit_type(self, node_type(node), annotations);
  if (type_flag(node_type(node), AST_IS_ARRAY))
    g_ptr_array_add(self->objects, node);
  else if (is_pointer(node))
    follow_pointer(self, node);
}

static void visit_object(trail *self, const ast_node *node, string_list *annotations) {
  if (node_flag(node, AST_IS_LVALUE))
    add_of_type(annotations, node_type(node), AST_OWN_ATTRIBUTES);
  follow_object(self, node);
}

// Starts from the one that is not null.
static NevercStatus collect(ast_node *object, ast_node *pointer, const ast_type *pointer_type,
                            string_list *annotations) {
  g_autoptr(GPtrArray) objects = g_ptr_array_new();
  g_autoptr(GPtrArray) pointers = g_ptr_array_new();
  g_autoptr(GHashTable) met = g_hash_table_new(NULL, NULL);
  trail self = {objects, pointers, met};
  if (object)
    visit_object(&self, object, annotations);
  else if (pointer)
    visit_pointer(&self, pointer, annotations);
  else
    visit_type(&self, pointer_type, annotations);
  while (objects->len + pointers->len > 0)
    if (pointers->len > 0)
      visit_pointer(&self, node_pop(pointers), annotations);
    else
      visit_object(&self, node_pop(objects), annotations);
  return OK;
}

NevercStatus ast_get_object_annotations(ast_node_ref node, string_list *annotations) {
  return node_is(node, NODE_Expr) ? collect(node, NULL, NULL, annotations) : OK;
}

NevercStatus ast_get_pointee_annotations(ast_node_ref node, string_list *annotations) {
  return node_is(node, NODE_Expr) ? collect(NULL, node, NULL, annotations) : OK;
}

NevercStatus ast_get_type_pointee_annotations(c_type_ref type, string_list *annotations) {
  return collect(NULL, NULL, type, annotations);
}
