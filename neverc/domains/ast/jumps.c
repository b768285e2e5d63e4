#include "domains/ast/jumps.h"

#include "domains/ast/kinds.h"
#include "domains/ast/parents.h"
#include "domains/ast/values.h"
#include "domains/ast/walk.h"
#include "slots/ast.h"

ast_node *node_jump_label(const ast_node *node) {
  return node_part(node_part(node, AST_DECLARATION), AST_DEFINITION);
}

static bool catches(const ast_node *statement, const ast_node *jump) {
  node_kind kind = node_kind_of(statement);
  return kind == NODE_ForStmt || kind == NODE_WhileStmt || kind == NODE_DoStmt ||
         (kind == NODE_SwitchStmt && node_is(jump, NODE_BreakStmt));
}

ast_node *node_exited_loop(const ast_node *jump) {
  if (node_part(jump, AST_DECLARATION))
    return node_part(jump, AST_NAMED_LOOP);
  const ast_node *node = jump;
  for (ast_node *parent; (parent = node_parent(node)); node = parent)
    if (catches(parent, jump) && node == node_part(parent, AST_BODY))
      return parent;
  return NULL;
}

static ast_node *enclosing_body(const ast_node *node) {
  const ast_node *function = node_enclosing_function(node);
  return function ? node_part(function, AST_BODY) : NULL;
}

static void add_target(ast_node_list *targets, ast_node *target) {
  if (target)
    list_add(targets, target);
}

typedef struct label_search {
  // The `asm` whose labels are wanted, or null for those whose addresses are values.
  const ast_node *assembly;
  GHashTable *found;
  ast_node_list *targets;
} label_search;

static bool add_addressed_label(void *data, ast_node *node, ast_node *parent) {
  const label_search *search = data;
  if (!parent || !node_is(node, NODE_AddrLabelExpr))
    return true;
  const ast_node *assembly = node_is(parent, NODE_GCCAsmStmt) ? parent : NULL;
  if (assembly == search->assembly && g_hash_table_add(search->found, node_jump_label(node)))
    add_target(search->targets, node_jump_label(node));
  return true;
}

static void add_addressed_labels(ast_node_list *targets, ast_node *root, const ast_node *assembly) {
  g_autoptr(GHashTable) found = g_hash_table_new(NULL, NULL);
  if (root)
    node_visit(root, (tree_visitor){.enter = add_addressed_label,
                                    .data = &(label_search){assembly, found, targets}});
}

NevercStatus ast_analysis_get_jump_targets(ast_node_ref node, ast_node_list *targets) {
  switch (node_kind_of(node)) {
  case NODE_GotoStmt: add_target(targets, node_jump_label(node)); break;
  case NODE_BreakStmt:
  case NODE_ContinueStmt: add_target(targets, node_exited_loop(node)); break;
  case NODE_ReturnStmt: add_target(targets, enclosing_body(node)); break;
  case NODE_IndirectGotoStmt: add_addressed_labels(targets, enclosing_body(node), NULL); break;
  case NODE_GCCAsmStmt: add_addressed_labels(targets, node, node); break;
  default:
    ast_values cases = node_values(node, AST_CASES);
    for (size_t i = 0; i < cases.count; i++)
      add_target(targets, cases.items[i].node);
  }
  return OK;
}
