#include "domains/patterns/shapes.h"

#include "domains/ast/written.h"

bool node_is_wrapper(const ast_node *node) {
  node_kind kind = node_kind_of(node);
  return kind == NODE_ImplicitCastExpr || kind == NODE_ConstantExpr ||
         kind == NODE_ExprWithCleanups || kind == NODE_MaterializeTemporaryExpr ||
         (kind == NODE_ParenExpr && node_is_written(node));
}

ast_node *node_unwrapped(ast_node *node) {
  while (node_is_wrapper(node))
    node = node_part(node, AST_OPERAND);
  return node;
}

static code *add_node(shape *self, ast_node *node) {
  list_add(&self->parts, (code){node ? CODE_NODE : CODE_ABSENT, .node = node});
  return &self->parts.items[self->parts.count - 1];
}

static code *add_part(shape *self, const ast_node *node, ast_property property) {
  return add_node(self, node_part(node, property));
}

static void add_type(shape *self, const ast_node *node) {
  ast_type *type = node_value(node, AST_WRITTEN_TYPES).type;
  list_add(&self->parts, (code){type ? CODE_TYPE : CODE_ABSENT, .type = type});
}

static void add_name(shape *self, ast_node *node) {
  list_add(&self->parts, (code){CODE_TEXT, ast_category_of(node) == AST_DECL ? node : NULL,
                                .text = node_name(node) ?: ""});
}

void statements_add(code_list *list, ast_node *statement) {
  // A macro that stands for a block leaves the semicolon after its use as a statement.
  if (node_kind_of(statement) == NODE_NullStmt && list->count &&
      !node_is_written(list->items[list->count - 1].node))
    return;
  for (; statement;
       statement = kind_is_label(node_kind_of(statement)) ? node_part(statement, AST_BODY) : NULL) {
    // A loop is the same with a pragma.
    if (node_kind_of(statement) == NODE_AttributedStmt &&
        node_part(node_part(statement, AST_BODY), AST_BODY))
      statement = node_part(statement, AST_BODY);
    list_add(list, (code){CODE_NODE, statement, .is_statement = true});
  }
}

static void add_children(shape *self, const ast_node *node) {
  g_autoptr(GPtrArray) children = g_ptr_array_new();
  engine_ast_append_children(node, children);
  for (guint i = 0; i < children->len; i++)
    if (self->kind == NODE_CompoundStmt)
      statements_add(&self->parts, children->pdata[i]);
    else
      add_node(self, children->pdata[i]);
}

// The tree spells out the way through anonymous structs and unions, which the code does not.
static void describe_member(shape *self, ast_node *node) {
  ast_node *access = node, *base = node_part(node, AST_BASE);
  for (; node_kind_of(base) == NODE_MemberExpr && !node_name(base);
       base = node_part(base, AST_BASE))
    access = base;
  *self = (shape){NODE_MemberExpr, .label = node_value(access, AST_OPERATOR)};
  add_node(self, base);
  add_name(self, node);
}

static void describe_operator(shape *self, ast_node *node) {
  self->label = node_value(node, AST_OPERATOR);
  bool is_logical = g_strv_contains((const char *[]){"!", "&&", "||", NULL}, self->label.text);
  if (node_flag(node, AST_IS_POSTFIX))
    self->label.text = *self->label.text == '+' ? "x++" : "x--";
  if (node_kind_is(self->kind, NODE_BinaryOperator)) {
    add_part(self, node, AST_LEFT)->is_condition = is_logical;
    add_part(self, node, AST_RIGHT)->is_condition = is_logical;
  } else if (node_part(node, AST_OPERAND)) {
    add_part(self, node, AST_OPERAND)->is_condition = is_logical;
  } else {
    add_type(self, node);
  }
}

static void describe_variable(shape *self, ast_node *node) {
  self->label = node_value(node, AST_STORAGE_CLASS);
  add_type(self, node);
  add_name(self, node);
  add_part(self, node, AST_INITIALIZER);
  ast_values sizes = node_values(node, AST_TYPE_CHILDREN);
  for (size_t i = 0; i < sizes.count; i++)
    if (sizes.items[i].node)
      add_node(self, sizes.items[i].node);
}

static void describe_control(shape *self, ast_node *node) {
  add_part(self, node, AST_CONDITION)->is_condition = self->kind != NODE_SwitchStmt;
  if (self->kind == NODE_IfStmt || self->kind == NODE_ConditionalOperator) {
    add_part(self, node, AST_THEN_BRANCH)->is_statement = self->kind == NODE_IfStmt;
    add_part(self, node, AST_ELSE_BRANCH)->is_statement = self->kind == NODE_IfStmt;
    return;
  }
  if (self->kind == NODE_ForStmt) {
    add_part(self, node, AST_INIT);
    add_part(self, node, AST_INCREMENT);
  }
  add_part(self, node, AST_BODY)->is_statement = true;
}

shape shape_of(ast_node *node) {
  shape self = {.kind = node_kind_of(node)};
  switch (self.kind) {
  case NODE_IntegerLiteral:
  case NODE_CharacterLiteral:
  case NODE_FloatingLiteral:
  case NODE_StringLiteral: self.label = *node_values(node, AST_VALUE).items; break;
  case NODE_UnaryOperator:
  case NODE_BinaryOperator:
  case NODE_CompoundAssignOperator:
  case NODE_UnaryExprOrTypeTraitExpr: describe_operator(&self, node); break;
  case NODE_MemberExpr:
  case NODE_CXXDependentScopeMemberExpr: describe_member(&self, node); break;
  case NODE_CStyleCastExpr:
  case NODE_CompoundLiteralExpr:
    add_type(&self, node);
    add_part(&self, node, self.kind == NODE_CStyleCastExpr ? AST_OPERAND : AST_INITIALIZER);
    break;
  case NODE_CallExpr:
  case NODE_ArraySubscriptExpr:
  case NODE_BinaryConditionalOperator:
  case NODE_InitListExpr:
  case NODE_CompoundStmt:
  case NODE_DeclStmt: add_children(&self, node); break;
  case NODE_VarDecl: describe_variable(&self, node); break;
  case NODE_ConditionalOperator:
  case NODE_IfStmt:
  case NODE_ForStmt:
  case NODE_WhileStmt:
  case NODE_DoStmt:
  case NODE_SwitchStmt: describe_control(&self, node); break;
  case NODE_ReturnStmt:
  case NODE_CaseStmt: add_part(&self, node, AST_OPERAND); break;
  case NODE_GotoStmt:
  case NODE_LabelStmt: add_name(&self, node); break;
  case NODE_BreakStmt:
  case NODE_ContinueStmt:
  case NODE_DefaultStmt:
  case NODE_NullStmt: break;
  default: self.kind = NODE_NONE;
  }
  return self;
}

bool labels_are_equal(ast_value one, ast_value other) {
  if (one.kind != other.kind)
    return false;
  switch (one.kind) {
  case AST_VALUE_NAME: return g_strcmp0(one.text, other.text) == 0;
  case AST_VALUE_REAL: return one.real == other.real;
  // A wider type only adds words of zeros.
  case AST_VALUE_INTEGER: return memcmp(one.text, other.text, MIN(one.size, other.size)) == 0;
  case AST_VALUE_TEXT: return one.size == other.size && memcmp(one.text, other.text, one.size) == 0;
  default: return true;
  }
}

const char *shape_mirror(const shape *self) {
  static const char *const MIRRORS[][2] = {{"+", "+"}, {"*", "*"},   {"&", "&"},   {"|", "|"},
                                           {"^", "^"}, {"==", "=="}, {"!=", "!="}, {"<", ">"},
                                           {">", "<"}, {"<=", ">="}, {">=", "<="}};
  for (size_t i = 0; self->kind == NODE_BinaryOperator && i < G_N_ELEMENTS(MIRRORS); i++)
    if (g_str_equal(self->label.text, MIRRORS[i][0]))
      return MIRRORS[i][1];
  return NULL;
}

unsigned type_qualifiers(const ast_type *type) {
  ast_values names = type_values(type, AST_QUALIFIERS);
  unsigned bits = 0;
  for (size_t i = 0; i < names.count; i++)
    bits |= names.items[i].text ? 1U << i : 0;
  return bits;
}

const char *type_typedef_name(const ast_type *type) {
  ast_node *declaration = type_value(type, AST_TYPE_DECLARATION).node;
  return declaration && node_is(declaration, NODE_TypedefNameDecl) ? node_name(declaration) : NULL;
}

ast_type *type_plain(const ast_type *type) {
  return type_value(type_value(type, AST_CANONICAL).type, AST_UNQUALIFIED).type;
}

const char *type_builtin_name(const ast_type *type) {
  if (type_flag(type, AST_IS_ENUM) ||
      !(type_flag(type, AST_IS_INTEGER) || type_flag(type, AST_IS_FLOATING) ||
        type_flag(type, AST_IS_VOID)))
    return NULL;
  const char *name = type_text(type_plain(type));
  return g_str_equal(name, "_Bool") ? "bool" : name;
}
