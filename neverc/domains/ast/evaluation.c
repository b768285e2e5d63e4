// Clang evaluates a whole subtree each time, so asking at each level of `a + b + c + ...` would be
// quadratic. In a long chain of operators, each one (a link) is folded from the cached value of its
// left operand.
#include "domains/ast/evaluation.h"

#include "domains/ast/kinds.h"
#include "domains/ast/values.h"
#include "slots/ast.h"

enum { LONG_CHAIN = 32 };

static void release(void *state) {
  g_clear_pointer((GHashTable **)state, g_hash_table_unref);
}

// Maps each link to its value, a ConstantExpr. One that is not constant maps to the innermost link
// that could not be folded.
static const task_local_type outcomes_type = {sizeof(GHashTable *), release};

void ast_forget_values(void) {
  release(task_local(&outcomes_type));
}

static bool is_long_chain(const ast_node *node) {
  for (int links = 0; node && links < LONG_CHAIN; links++)
    node = engine_ast_chain_left(node);
  return node != NULL;
}

// A later declaration can give a variable its value, so a failure is tried again.
static bool still_holds(GHashTable *outcomes, ast_node *outcome) {
  return node_is(outcome, NODE_ConstantExpr) ||
         !engine_ast_fold(outcome, g_hash_table_lookup(outcomes, engine_ast_chain_left(outcome)));
}

static ast_node *fold_chain(GHashTable *outcomes, ast_node *top) {
  g_autoptr(GPtrArray) pending = g_ptr_array_new();
  ast_node *outcome = NULL;
  for (ast_node *link = top; engine_ast_chain_left(link); link = engine_ast_chain_left(link)) {
    ast_node *known = g_hash_table_lookup(outcomes, link);
    if (known && still_holds(outcomes, known)) {
      outcome = known;
      break;
    }
    g_ptr_array_add(pending, link);
  }
  for (guint i = pending->len; i--;) {
    if (!outcome || node_is(outcome, NODE_ConstantExpr)) {
      ast_node *value = engine_ast_fold(pending->pdata[i], outcome);
      outcome = value ? value : pending->pdata[i];
    }
    g_hash_table_insert(outcomes, pending->pdata[i], outcome);
  }
  return node_is(outcome, NODE_ConstantExpr) ? outcome : NULL;
}

NevercStatus ast_analysis_evaluate(ast_node_ref node, NevercVariant *value) {
  if (is_long_chain(node)) {
    GHashTable **outcomes = task_local(&outcomes_type);
    if (!*outcomes)
      *outcomes = g_hash_table_new(NULL, NULL);
    node = fold_chain(*outcomes, node);
  }
  if (node)
    *value = ast_first_variant(node_values(node, AST_CONSTANT));
  return OK;
}
