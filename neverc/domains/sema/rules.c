// Which nodes can be replaced. Clang does not check a parent again, and has already relied on the
// values of constant expressions, so a careless replacement would be ignored or miscompiled.
#include "domains/sema/draft.h"

#include "domains/ast/kinds.h"
#include "domains/ast/values.h"
#include "domains/ast/walk.h"
#include "host/results.h"

#include <string.h>

const char PINNED_IN_TYPE[] = "it is a part of a type";
static const char CONSTANT[] = "the compiler must know it before the program runs";
static const char FOLDED[] = "the compiler has put the value of this constant in place of its uses";
static const char OUTSIDE[] = "it is not in the declaration that is being edited";
static const char UNEVALUATED[] = "it is never evaluated";

// The reasons that apply to code which runs.
const char PINNED_IN_RUNNING_TYPE[] = "it is a part of a type of variable size";
static const char CAPTURES[] =
    "its function has a block literal, or an OpenMP or OpenACC directive";
static const char IN_RANGE[] = "a range of elements shares it";
static const char IN_TAIL_CALL[] = "it is a part of a tail call";
static const char IN_DUMP[] = "a builtin has made other code of it";
static const char TESTED_RESULT[] = "it is both the condition and a result of ?:";

// Builtins that look at the form of their arguments, or never evaluate them.
static const char *const INSPECTING_BUILTINS[] = {
    "__builtin_assume",
    "__builtin_c23_va_start",
    "__builtin_call_with_static_chain",
    "__builtin_classify_type",
    "__builtin_constant_p",
    "__builtin_counted_by_ref",
    "__builtin_dynamic_object_size",
    "__builtin_function_start",
    "__builtin_object_size",
    "__builtin_preserve_access_index",
    "__builtin_va_start",
    NULL,
};

static void pin_values(draft *self, const ast_node *node, ast_property property,
                       const char *reason) {
  ast_values values = node_values(node, property);
  for (size_t i = 0; i < values.count; i++)
    draft_pin(self, values.items[i].node, reason);
}

static void pin_children_except(draft *self, const ast_node *node, const ast_node *exception,
                                const char *reason) {
  g_autoptr(GPtrArray) children = g_ptr_array_new();
  engine_ast_append_children(node, children);
  for (guint i = 0; i < children->len; i++)
    if (children->pdata[i] != exception)
      draft_pin(self, children->pdata[i], reason);
}

static bool has_attribute(const ast_node *node, node_kind kind) {
  ast_values attributes = node_values(node, AST_ATTRIBUTES);
  for (size_t i = 0; i < attributes.count; i++)
    if (node_is(attributes.items[i].node, kind))
      return true;
  return false;
}

bool rules_is_automatic(const ast_node *variable) {
  return g_str_equal(node_value(variable, AST_STORAGE_DURATION).text, "automatic");
}

static bool is_folded(const ast_node *variable) {
  const ast_node *value = node_part(variable, AST_INITIALIZER);
  return value && type_value(node_type(variable), AST_QUALIFIERS).text &&
         node_flag(value, AST_IS_FOLDABLE);
}

static void pin_in_variable(draft *self, const ast_node *variable) {
  ast_node *value = node_part(variable, AST_INITIALIZER);
  if (!value)
    return;
  if (!rules_is_automatic(variable))
    draft_pin(self, value, CONSTANT);
  else if (is_folded(variable))
    draft_pin(self, value, FOLDED);
}

static void pin_in_builtin_call(draft *self, const ast_node *call) {
  draft_pin(self, node_part(call, AST_BASE), CONSTANT);
  const ast_node *callee = node_part(call, AST_CALLEE);
  bool inspects = !callee || g_strv_contains(INSPECTING_BUILTINS, node_name(callee));
  ast_values arguments = node_values(call, AST_ARGUMENTS);
  for (size_t i = 0; i < arguments.count; i++)
    if (inspects || node_flag(arguments.items[i].node, AST_IS_FOLDABLE))
      draft_pin(self, arguments.items[i].node, "a builtin needs it as it is written");
}

static void pin_in_designated(draft *self, const ast_node *node) {
  // Each step is a field, a first index, a last index and a location.
  ast_values steps = node_values(node, AST_DESIGNATORS);
  for (size_t last = 2; last < steps.count; last += 4)
    if (steps.items[last].node)
      pin_values(self, node, AST_INITIALIZER, IN_RANGE);
  pin_children_except(self, node, node_part(node, AST_INITIALIZER), CONSTANT);
}

static void pin_foldable_children(draft *self, const ast_node *node) {
  g_autoptr(GPtrArray) children = g_ptr_array_new();
  engine_ast_append_children(node, children);
  for (guint i = 0; i < children->len; i++)
    if (node_flag(children->pdata[i], AST_IS_FOLDABLE))
      draft_pin(self, children->pdata[i], CONSTANT);
}

static bool only_wraps(const ast_node *node) {
  return node_is(node, NODE_CastExpr) || node_is(node, NODE_ParenExpr);
}

static ast_node *last_child(const ast_node *node) {
  g_autoptr(GPtrArray) children = g_ptr_array_new();
  engine_ast_append_children(node, children);
  return children->len ? node_pop(children) : NULL;
}

// Pins the casts and parentheses around an expression, and returns what is inside.
static ast_node *pin_wrappers(draft *self, ast_node *node, const char *reason) {
  for (; node && only_wraps(node); node = last_child(node))
    draft_pin_alone(self, node, reason);
  return node;
}

static void pin_in_tail_call(draft *self, const ast_node *attributed) {
  ast_node *statement = node_part(attributed, AST_BODY);
  draft_pin_alone(self, statement, IN_TAIL_CALL);
  ast_node *call = pin_wrappers(self, last_child(statement), IN_TAIL_CALL);
  if (call)
    draft_pin_alone(self, call, IN_TAIL_CALL);
}

// What is computed for a register or for memory can be edited. A variable may name a register, and
// any other constraint may need a constant.
static void pin_in_assembly(draft *self, const ast_node *statement) {
  static const char REASON[] = "it is an operand of asm";
  g_autoptr(GPtrArray) fixed = g_ptr_array_new();
  engine_ast_append_children(statement, fixed);
  const ast_property sides[] = {AST_OUTPUTS, AST_INPUTS};
  for (size_t side = 0; node_is(statement, NODE_GCCAsmStmt) && side < G_N_ELEMENTS(sides); side++) {
    // Each constraint is followed by its operand.
    ast_values operands = node_values(statement, sides[side]);
    for (size_t i = 0; i + 1 < operands.count; i += 2) {
      g_autofree char *constraint = g_strndup(operands.items[i].text, operands.items[i].size);
      ast_node *operand = operands.items[i + 1].node;
      if (!strpbrk(constraint, "rmgqQabcdDxw0123456789") || node_flag(operand, AST_IS_FOLDABLE))
        continue;
      g_ptr_array_remove(fixed, operand);
      ast_node *inner = pin_wrappers(self, operand, REASON);
      if (inner && !rules_is_value(inner))
        draft_pin_alone(self, inner, REASON);
    }
  }
  for (guint i = 0; i < fixed->len; i++)
    draft_pin(self, fixed->pdata[i], REASON);
}

// The size of a variable-length array is computed when the program gets there.
static bool runs_its_type(draft *self, const ast_node *node) {
  if (node_is(node, NODE_UnaryExprOrTypeTraitExpr))
    return !node_flag(node, AST_IS_FOLDABLE);
  if (node_is(node, NODE_ParmVarDecl))
    return draft_is_function(self) && draft_place(self, node)->parent == self->root;
  return node_type(node) && type_flag(node_type(node), AST_IS_VARIABLY_MODIFIED);
}

static void pin_in_type(draft *self, const ast_node *node) {
  ast_values parts = node_values(node, AST_TYPE_CHILDREN);
  for (size_t i = 0; i < parts.count; i++) {
    ast_node *part = parts.items[i].node;
    bool runs = part && node_is(part, NODE_Expr) && runs_its_type(self, node) &&
                !node_flag(part, AST_IS_FOLDABLE);
    draft_pin(self, part, runs ? PINNED_IN_RUNNING_TYPE : PINNED_IN_TYPE);
  }
}

static void pin_by_kind(draft *self, ast_node *node, node_kind kind) {
  switch (kind) {
  case NODE_VarDecl: pin_in_variable(self, node); break;
  case NODE_DesignatedInitExpr: pin_in_designated(self, node); break;
  case NODE_CaseStmt: pin_children_except(self, node, node_part(node, AST_BODY), CONSTANT); break;
  case NODE_ChooseExpr:
  case NODE_GenericSelectionExpr:
    pin_children_except(self, node, node_part(node, AST_SELECTED), UNEVALUATED);
    break;
  case NODE_UnaryExprOrTypeTraitExpr:
    pin_children_except(self, node, NULL,
                        runs_its_type(self, node) ? PINNED_IN_RUNNING_TYPE : UNEVALUATED);
    break;
  case NODE_GCCAsmStmt:
  case NODE_MSAsmStmt: pin_in_assembly(self, node); break;
  case NODE_OffsetOfExpr:
  case NODE_ShuffleVectorExpr: pin_foldable_children(self, node); break;
  case NODE_PseudoObjectExpr: pin_children_except(self, node, NULL, IN_DUMP); break;
  case NODE_ConstantExpr:
  case NODE_EnumConstantDecl:
  case NODE_FieldDecl:
  case NODE_FileScopeAsmDecl:
  case NODE_ImaginaryLiteral:
  case NODE_PredefinedExpr:
  case NODE_StaticAssertDecl: pin_children_except(self, node, NULL, CONSTANT); break;
  case NODE_CStyleCastExpr:
  case NODE_ImplicitCastExpr:
    if (g_str_equal(node_value(node, AST_CAST_KIND).text, "NullToPointer"))
      pin_values(self, node, AST_OPERAND, "it is a null pointer constant");
    break;
  case NODE_CallExpr:
    if (node_flag(node, AST_IS_INTRINSIC_CALL))
      pin_in_builtin_call(self, node);
    break;
  case NODE_AttributedStmt:
    if (has_attribute(node, NODE_MustTailAttr))
      pin_in_tail_call(self, node);
    break;
  case NODE_FunctionDecl:
    if (node == self->root && has_attribute(node, NODE_NakedAttr))
      self->refusal = "its function is naked";
    break;
  default: break;
  }
}

void rules_pin_children(draft *self, ast_node *node) {
  size_t mark = results_mark();
  node_kind kind = node_kind_of(node);
  pin_in_type(self, node);
  pin_by_kind(self, node, kind);
  if (node_kind_is(kind, NODE_Attr))
    pin_children_except(self, node, NULL, CONSTANT);
  // These list the variables that they capture, and an edit would not update the list.
  if (kind == NODE_BlockExpr || kind == NODE_CapturedStmt ||
      node_kind_is(kind, NODE_OMPExecutableDirective) ||
      node_kind_is(kind, NODE_OpenACCConstructStmt))
    self->refusal = CAPTURES;
  results_release(mark);
}

static bool decays(const ast_node *expression) {
  const ast_type *type = node_type(expression);
  return type_flag(type, AST_IS_ARRAY) || type_flag(type, AST_IS_FUNCTION);
}

bool rules_is_value(const ast_node *expression) {
  return node_flag(expression, AST_IS_RVALUE) && !decays(expression);
}

bool rules_is_plain_object(const ast_node *expression) {
  return node_flag(expression, AST_IS_PLAIN_LVALUE) && !decays(expression);
}

ast_node *rules_load_of(draft *self, const ast_node *expression) {
  static const char *const LOADS[] = {"LValueToRValue", "ArrayToPointerDecay",
                                      "FunctionToPointerDecay", NULL};
  ast_node *outer = draft_place(self, expression)->parent;
  while (node_is(outer, NODE_ParenExpr))
    outer = draft_place(self, outer)->parent;
  bool loads = node_is(outer, NODE_ImplicitCastExpr) &&
               g_strv_contains(LOADS, node_value(outer, AST_CAST_KIND).text);
  return loads && !rules_why_irreplaceable(self, outer) ? outer : NULL;
}

static const char *why_value_is_irreplaceable(draft *self, const ast_node *node,
                                              const ast_node *parent) {
  node_kind kind = node_kind_of(node);
  if (kind == NODE_InitListExpr || kind == NODE_DesignatedInitExpr || kind == NODE_EmbedExpr)
    return "only the values in an initialiser list can be";
  if (node_is(parent, NODE_BinaryConditionalOperator) && node == node_part(parent, AST_CONDITION))
    return TESTED_RESULT;
  if (!type_flag(node_type(node), AST_IS_ORDINARY))
    return "it has no type that C can write";
  if (rules_is_plain_object(node) || rules_is_value(node))
    return NULL;
  return rules_load_of(self, node) ? NULL : "no other expression can stand for this object";
}

static const char *why_form_is_irreplaceable(draft *self, const ast_node *node) {
  const place *where = draft_place(self, node);
  if (where->is_statement)
    return NULL;
  return node_is(node, NODE_Expr) ? why_value_is_irreplaceable(self, node, where->parent)
                                  : "it is not a whole statement";
}

const char *rules_why_irreplaceable(draft *self, const ast_node *node) {
  if (ast_category_of(node) != AST_STMT)
    return "only statements and expressions can be";
  const place *where = draft_place(self, node);
  if (!where || !where->in_tree)
    return OUTSIDE;
  return self->refusal ?: where->pinned ?: why_form_is_irreplaceable(self, node);
}

static bool is_initialized_elsewhere(const ast_node *variable) {
  ast_values others = node_values(variable, AST_REDECLARATIONS);
  for (size_t i = 0; i < others.count; i++)
    if (others.items[i].node != variable && node_part(others.items[i].node, AST_INITIALIZER))
      return true;
  return false;
}

const char *rules_why_uninitializable(draft *self, const ast_node *node) {
  if (node_kind_of(node) != NODE_VarDecl)
    return "only a variable can, and no parameter";
  const place *where = draft_place(self, node);
  if (!where || !where->in_tree)
    return OUTSIDE;
  if (self->refusal)
    return self->refusal;
  if (!node_flag(node, AST_IS_DEFINITION) || has_attribute(node, NODE_AliasAttr))
    return "this declaration does not define it";
  if (is_initialized_elsewhere(node))
    return "an earlier declaration has given it one";
  if (has_attribute(node, NODE_LoaderUninitializedAttr) ||
      (!rules_is_automatic(node) &&
       g_strcmp0(node_value(node, AST_STORAGE_CLASS).text, "register") == 0))
    return "its storage cannot hold one";
  return is_folded(node) || node_flag(node, AST_IS_CONSTEXPR) ? FOLDED : NULL;
}

static bool lets_run(const char *reason) {
  return !reason || reason == PINNED_IN_RUNNING_TYPE || reason == CAPTURES || reason == IN_RANGE ||
         reason == IN_TAIL_CALL || reason == IN_DUMP || reason == TESTED_RESULT;
}

bool rules_is_out_of_reach(draft *self, const ast_node *node) {
  const char *reason = rules_why_irreplaceable(self, node);
  return reason && lets_run(reason) && draft_is_function(self) &&
         lets_run(draft_place(self, node)->pinned) &&
         lets_run(why_form_is_irreplaceable(self, node));
}
