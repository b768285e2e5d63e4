#include "tables/ast/parents.h"

#include "slots/ast.h"
#include "tables/ast/kinds.h"
#include "tables/ast/values.h"
#include "tables/ast/walk.h"

typedef struct parent_index {
  GHashTable *parents;
  // The last top-level declaration that is noted, and the last that is no struct, union or enum.
  // Only these two can have been unfinished at the time.
  ast_node *last, *last_but_tags;
  bool complete;
} parent_index;

static void release_index(void *state) {
  g_hash_table_unref(((parent_index *)state)->parents);
}

static parent_index *task_index(void) {
  static const task_local_type type = {sizeof(parent_index), release_index};
  parent_index *index = task_local(&type);
  if (!index->parents)
    index->parents = g_hash_table_new(nullptr, nullptr);
  return index;
}

void node_set_parent(ast_node *node, ast_node *parent) {
  g_hash_table_insert(task_index()->parents, node, parent);
}

static bool note_parent(void *parents, ast_node *node, ast_node *parent) {
  if (parent)
    g_hash_table_insert(parents, node, parent);
  return true;
}

void node_note_parents_below(ast_node *root) {
  node_visit(root, (tree_visitor){.enter = note_parent, .data = task_index()->parents});
}

static void catch_up(parent_index *index) {
  if (index->last_but_tags && index->last_but_tags != index->last)
    node_note_parents_below(index->last_but_tags);
  if (index->last)
    node_note_parents_below(index->last);
  for (ast_node *next; (next = ast_next_top_level(index->last)); index->last = next) {
    node_set_parent(next, ast_unit());
    node_note_parents_below(next);
    if (!node_is(next, NODE_TagDecl))
      index->last_but_tags = next;
  }
  index->complete = !ast_is_parsing();
}

ast_node *node_parent(const ast_node *node) {
  parent_index *index = task_index();
  void *parent = nullptr;
  if (g_hash_table_lookup_extended(index->parents, node, nullptr, &parent) || index->complete ||
      node == ast_unit())
    return parent;
  catch_up(index);
  return g_hash_table_lookup(index->parents, node);
}

bool node_is_statement_of(const ast_node *node, const ast_node *parent) {
  switch (node_kind_of(parent)) {
  case NODE_CompoundStmt: return true;
  case NODE_IfStmt: return node != node_part(parent, AST_CONDITION);
  default: return node == node_part(parent, AST_BODY);
  }
}

NevercStatus ast_analysis_get_parent(ast_node_ref node, ast_node_ref *parent) {
  *parent = node_parent(node);
  return OK;
}

NevercStatus ast_analysis_find_ancestor(ast_node_ref node, string_list kinds,
                                        ast_node_ref *ancestor) {
  kind_set wanted;
  TRY(kind_set_parse(kinds.items, kinds.count, &wanted));
  do
    node = node_parent(node);
  while (node && !kind_set_has(&wanted, node_kind_of(node)));
  *ancestor = node;
  return OK;
}

NevercStatus ast_analysis_get_statement(ast_node_ref node, ast_node_ref *statement) {
  for (ast_node *parent; !*statement && (parent = node_parent(node)); node = parent)
    if (node_is_statement_of(node, parent))
      *statement = node;
  return OK;
}
