// The rules that span statements, which the parser cannot check for a fragment on its own.
#include "domains/sema/draft.h"

#include "domains/ast/kinds.h"
#include "domains/ast/parents.h"
#include "domains/ast/values.h"
#include "domains/ast/walk.h"
#include "host/results.h"

typedef struct verifier {
  draft *owner;
  NevercStatus status;
  // The declarations that have been met, and those still in scope, with the lengths of arrays.
  GHashTable *met, *visible;
  // The visible declarations in order, with a null where each scope begins.
  GPtrArray *scopes;
  // The enclosing loops and switches, which `break` and `continue` can reach.
  GPtrArray *targets;
  // Maps each case label that the walk has yet to reach to its switch.
  GHashTable *awaited_cases;
  GPtrArray *used_labels;
  // The outermost node around the walk of which nothing runs, or null. A clone shares such nodes
  // with its original, whose variables they may name.
  const ast_node *constant;
} verifier;

static void reject(verifier *self, const char *what, const ast_node *named, const char *problem) {
  const char *name = named ? node_name(named) : NULL;
  if (self->status == OK)
    self->status = name ? fail(NEVERC_STATUS_VERIFICATION_FAILED, "%s '%s' %s", what, name, problem)
                        : fail(NEVERC_STATUS_VERIFICATION_FAILED, "%s %s", what, problem);
}

static bool is_loop(const ast_node *node) {
  node_kind kind = node_kind_of(node);
  return kind == NODE_ForStmt || kind == NODE_WhileStmt || kind == NODE_DoStmt;
}

static bool is_switch(const ast_node *node) {
  return node_kind_of(node) == NODE_SwitchStmt;
}

static bool is_loop_or_switch(const ast_node *node) {
  return is_loop(node) || is_switch(node);
}

static const ast_node *innermost(const verifier *self, bool (*wanted)(const ast_node *)) {
  for (guint i = self->targets->len; i-- > 0;)
    if (wanted(self->targets->pdata[i]))
      return self->targets->pdata[i];
  return NULL;
}

static bool opens_scope(const verifier *self, const ast_node *node) {
  if (node_is(node, NODE_CompoundStmt))
    return !draft_place(self->owner, node)->is_group;
  return is_loop_or_switch(node) || node_is(node, NODE_IfStmt) || node_is(node, NODE_StmtExpr);
}

static void meet(verifier *self, const char *what, ast_node *declaration, const ast_node *node) {
  // The declarators of one declaration share the expressions in its type.
  const char *pinned = draft_place(self->owner, node)->pinned;
  if (!g_hash_table_add(self->met, declaration) && !self->constant && pinned != PINNED_IN_TYPE &&
      pinned != PINNED_IN_RUNNING_TYPE)
    reject(self, what, declaration, "stands in two places");
}

static void declare(verifier *self, ast_node *declaration) {
  if (g_hash_table_add(self->visible, declaration))
    g_ptr_array_add(self->scopes, declaration);
}

static void require_visible(verifier *self, const char *what, const ast_node *declaration) {
  if (self->constant && (!node_is(declaration, NODE_VarDecl) || rules_is_automatic(declaration)))
    return;
  if (!g_hash_table_contains(self->visible, declaration) &&
      !node_flag(declaration, AST_IS_FILE_SCOPE) &&
      g_strcmp0(node_value(declaration, AST_STORAGE_CLASS).text, "extern") != 0)
    reject(self, what, declaration, "is used where it is not in scope");
}

static void check_type_names(verifier *self, const ast_node *node) {
  // Each declaration is followed by a location.
  ast_values names = node_values(node, AST_TYPE_REFERENCES);
  for (size_t i = 0; i < names.count; i += 2)
    if (type_flag(node_type(names.items[i].node), AST_IS_VARIABLY_MODIFIED))
      require_visible(self, "the type", names.items[i].node);
}

static void declare_type_parts(verifier *self, const ast_node *node) {
  ast_values parts = node_values(node, AST_TYPE_CHILDREN);
  for (size_t i = 0; i < parts.count; i++)
    if (parts.items[i].node)
      declare(self, parts.items[i].node);
}

// An expression can have a type that it does not name, whose lengths must be known by then. A
// statement expression takes them out of its scope.
static void check_lengths(verifier *self, const ast_node *expression) {
  for (const ast_type *type = node_type(expression); type_flag(type, AST_IS_VARIABLY_MODIFIED);
       type = type_value(type, AST_POINTEE).type ?: type_value(type, AST_ELEMENT).type) {
    ast_node *length = engine_sema_variable_length(type);
    if (!length || !draft_place(self->owner, length))
      continue;
    if (node_is(expression, NODE_StmtExpr))
      declare(self, length);
    else if (!g_hash_table_contains(self->visible, length))
      reject(self, "an expression", NULL, "needs the length of an array that is not in scope");
  }
}

static void check_loop_control(verifier *self, const ast_node *node) {
  bool is_break = node_is(node, NODE_BreakStmt);
  const ast_node *nearest = innermost(self, is_break ? is_loop_or_switch : is_loop);
  const ast_node *bound = draft_place(self->owner, node)->loop;
  bool has_target = node_part(node, AST_DECLARATION)
                        ? g_ptr_array_find(self->targets, node_part(node, AST_NAMED_LOOP), NULL)
                        : nearest && (!bound || nearest == bound);
  if (!has_target)
    reject(self, is_break ? "break" : "continue", node,
           bound && nearest ? "would go to another loop than in the code that was cloned"
                            : "is outside its loop");
}

static void await_cases(verifier *self, ast_node *statement) {
  ast_values cases = node_values(statement, AST_CASES);
  for (size_t i = 0; i < cases.count; i++)
    g_hash_table_insert(self->awaited_cases, cases.items[i].node, statement);
}

static void check_case(verifier *self, const ast_node *label) {
  const ast_node *owner = g_hash_table_lookup(self->awaited_cases, label);
  if (!owner || owner != innermost(self, is_switch))
    reject(self, "a case", NULL, "is outside its switch, or twice in it");
  g_hash_table_remove(self->awaited_cases, label);
}

static void check_node(verifier *self, ast_node *node) {
  ast_node *declaration = node_part(node, AST_DECLARATION);
  switch (node_kind_of(node)) {
  case NODE_VarDecl: meet(self, "the variable", node, node); [[fallthrough]];
  case NODE_ParmVarDecl:
  case NODE_TypedefDecl: declare(self, node); break;
  case NODE_DeclRefExpr:
    if (node_is(declaration, NODE_VarDecl))
      require_visible(self, "the variable", declaration);
    break;
  case NODE_LabelStmt: meet(self, "the label", declaration, node); break;
  case NODE_GotoStmt:
  case NODE_AddrLabelExpr: g_ptr_array_add(self->used_labels, declaration); break;
  case NODE_BreakStmt:
  case NODE_ContinueStmt: check_loop_control(self, node); break;
  case NODE_SwitchStmt: await_cases(self, node); break;
  case NODE_CaseStmt:
  case NODE_DefaultStmt: check_case(self, node); break;
  default: break;
  }
  check_type_names(self, node);
  declare_type_parts(self, node);
}

static bool never_runs(const verifier *self, const ast_node *node, const ast_node *parent) {
  if (node_is(node, NODE_VarDecl))
    return !rules_is_automatic(node) && !type_flag(node_type(node), AST_IS_VARIABLY_MODIFIED);
  if (node_is(node, NODE_Decl))
    return parent && !type_flag(node_type(node), AST_IS_VARIABLY_MODIFIED);
  return draft_place(self->owner, node)->pinned == PINNED_IN_TYPE &&
         node_is_in_written_type(node, parent);
}

static bool enter(void *data, ast_node *node, ast_node *parent) {
  verifier *self = data;
  if (self->status != OK || node_is(node, NODE_Attr))
    return false;
  self->owner->verified_nodes++;
  if (parent && is_loop_or_switch(parent) && node == node_part(parent, AST_BODY))
    g_ptr_array_add(self->targets, parent);
  if (opens_scope(self, node))
    g_ptr_array_add(self->scopes, NULL);
  size_t mark = results_mark();
  if (!self->constant && never_runs(self, node, parent))
    self->constant = node;
  check_node(self, node);
  results_release(mark);
  return true;
}

static void leave(void *data, ast_node *node) {
  verifier *self = data;
  const ast_node *target = innermost(self, is_loop_or_switch);
  if (target && node == node_part(target, AST_BODY))
    node_pop(self->targets);
  if (opens_scope(self, node))
    for (const ast_node *declaration; (declaration = node_pop(self->scopes));)
      g_hash_table_remove(self->visible, declaration);
  // A conversion may be to the type of another function's parameter, and needs no length.
  if (!self->constant && node_is(node, NODE_Expr) && !node_is(node, NODE_ImplicitCastExpr))
    check_lengths(self, node);
  if (node == self->constant)
    self->constant = NULL;
}

NevercStatus verify_draft(draft *self) {
  g_autoptr(GHashTable) met = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) visible = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) awaited_cases = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) scopes = g_ptr_array_new();
  g_autoptr(GPtrArray) targets = g_ptr_array_new();
  g_autoptr(GPtrArray) used_labels = g_ptr_array_new();
  verifier state = {self, OK, met, visible, scopes, targets, awaited_cases, used_labels, NULL};
  // The function's type can use its parameters before they are met.
  ast_values parameters = node_values(self->root, AST_PARAMETERS);
  for (size_t i = 0; i < parameters.count; i++)
    declare(&state, parameters.items[i].node);
  node_visit(self->root, (tree_visitor){enter, leave, &state});
  if (g_hash_table_size(awaited_cases) > 0)
    reject(&state, "a case", NULL, "is missing from its switch");
  for (guint i = 0; i < used_labels->len; i++)
    if (!g_hash_table_contains(met, used_labels->pdata[i]))
      reject(&state, "the label", used_labels->pdata[i], "is used, but is not in the function");
  return state.status;
}
