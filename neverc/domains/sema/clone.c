// Cloning code of the draft. The engine copies the nodes; the copies inherit what the draft knows.
#include "domains/ast/jumps.h"
#include "domains/ast/kinds.h"
#include "domains/ast/values.h"
#include "domains/ast/walk.h"
#include "domains/sema/draft.h"

static bool add_original(void *copies, ast_node *node) {
  g_hash_table_insert(copies, node, NULL);
  return true;
}

static bool names_no_cloned_label(void *copies, ast_node *node) {
  return !node_is(node, NODE_AddrLabelExpr) ||
         !g_hash_table_contains(copies, node_jump_label(node));
}

// A static variable stays one object, so it cannot depend on which copy runs.
static bool can_be_shared(void *copies, ast_node *node) {
  if (!node_is(node, NODE_VarDecl) || rules_is_automatic(node))
    return true;
  const char *problem = type_flag(node_type(node), AST_IS_VARIABLY_MODIFIED)
                            ? "has a type of variable size"
                        : node_walk(node, true, names_no_cloned_label, copies)
                            ? NULL
                            : "holds the address of a label in the code";
  if (problem)
    fail(NEVERC_STATUS_INVALID_ARGUMENT,
         "this code cannot be cloned: the static variable '%s' must stay one object, but %s",
         node_name(node), problem);
  return !problem;
}

static void inherit(draft *self, GHashTable *copies, const ast_node *original, ast_node *copy) {
  const place *before = draft_place(self, original);
  if (before->is_group)
    draft_adopt(self, copy, true);
  if (!node_is(original, NODE_LoopControlStmt))
    return;
  ast_node *loop = before->loop ?: node_exited_loop(original);
  if (!g_hash_table_contains(copies, loop))
    draft_bind_to_loop(self, copy, loop);
}

NevercStatus draft_clone(draft *self, sema_site site, ast_node *original, ast_node **clone) {
  g_autoptr(GHashTable) copies = g_hash_table_new(NULL, NULL);
  node_walk(original, true, add_original, copies);
  if (!node_walk(original, true, can_be_shared, copies))
    return NEVERC_STATUS_INVALID_ARGUMENT;
  *clone = engine_sema_copy(&site, original, copies);
  g_autofree char *error = site.error;
  if (error)
    return fail(NEVERC_STATUS_INVALID_ARGUMENT, "this code cannot be cloned: %s", error);
  draft_adopt(self, *clone, false);
  GHashTableIter each;
  g_hash_table_iter_init(&each, copies);
  for (void *node, *copy; g_hash_table_iter_next(&each, &node, &copy);)
    if (copy && draft_place(self, node) && draft_place(self, copy))
      inherit(self, copies, node, copy);
  return OK;
}
