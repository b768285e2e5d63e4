#include "domains/ast/parents.h"

#include "domains/ast/evaluation.h"
#include "domains/ast/kinds.h"
#include "domains/ast/values.h"
#include "domains/ast/walk.h"
#include "slots/ast.h"

typedef struct parent_index {
  GHashTable *parents;
  // The last top-level declaration that is noted, and the last that is no struct, union or enum.
  // Only these two can have been unfinished at the time.
  ast_node *last, *last_but_tags;
  bool complete;
  // Of climb_memo.
  GSList *memos;
} parent_index;

// Where long climbs towards a statement, or towards one of the kinds, have ended. Whenever it holds
// a node, it holds the rest of that node's way too.
typedef struct climb_memo {
  bool wants_statement;
  kind_set kinds;
  GHashTable *ends;
} climb_memo;

enum { LONG_CLIMB = 32 };

static void release_memo(void *memo) {
  g_hash_table_unref(((climb_memo *)memo)->ends);
  g_free(memo);
}

static void forget_climbs(parent_index *index) {
  g_clear_slist(&index->memos, release_memo);
}

static void release_index(void *state) {
  g_hash_table_unref(((parent_index *)state)->parents);
  forget_climbs(state);
}

static parent_index *task_index(void) {
  static const task_local_type type = {sizeof(parent_index), release_index};
  parent_index *index = task_local(&type);
  if (!index->parents)
    index->parents = g_hash_table_new(NULL, NULL);
  return index;
}

static bool forget_end(void *ends, ast_node *node, ast_node *) {
  return g_hash_table_remove(ends, node);
}

void node_set_parent(ast_node *node, ast_node *parent) {
  ast_forget_values();
  parent_index *index = task_index();
  g_hash_table_insert(index->parents, node, parent);
  for (const GSList *each = index->memos; each; each = each->next)
    node_visit(node, (tree_visitor){.enter = forget_end, .data = ((climb_memo *)each->data)->ends});
}

static bool note_parent(void *parents, ast_node *node, ast_node *parent) {
  if (parent)
    g_hash_table_insert(parents, node, parent);
  return true;
}

void node_note_parents_below(ast_node *root) {
  forget_climbs(task_index());
  node_visit(root, (tree_visitor){.enter = note_parent, .data = task_index()->parents});
}

static void catch_up(parent_index *index) {
  if (index->last_but_tags && index->last_but_tags != index->last)
    node_note_parents_below(index->last_but_tags);
  if (index->last)
    node_note_parents_below(index->last);
  for (ast_node *next; (next = engine_ast_next_top_level(index->last)); index->last = next) {
    node_set_parent(next, engine_ast_unit());
    node_note_parents_below(next);
    if (!node_is(next, NODE_TagDecl))
      index->last_but_tags = next;
  }
  index->complete = !engine_ast_is_parsing();
}

ast_node *node_parent(const ast_node *node) {
  parent_index *index = task_index();
  void *parent = NULL;
  if (g_hash_table_lookup_extended(index->parents, node, NULL, &parent) || index->complete ||
      node == engine_ast_unit())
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

// Null `kinds` ask for the statement.
static climb_memo *find_memo(const kind_set *kinds) {
  for (const GSList *each = task_index()->memos; each; each = each->next) {
    climb_memo *memo = each->data;
    if (kinds ? !memo->wants_statement && memcmp(kinds, &memo->kinds, sizeof *kinds) == 0
              : memo->wants_statement)
      return memo;
  }
  return NULL;
}

static void remember_climb(const kind_set *kinds, ast_node *node, size_t steps, ast_node *end) {
  parent_index *index = task_index();
  climb_memo *memo = find_memo(kinds);
  if (!memo) {
    memo = g_new(climb_memo, 1);
    *memo = (climb_memo){!kinds, kinds ? *kinds : (kind_set){}, g_hash_table_new(NULL, NULL)};
    index->memos = g_slist_prepend(index->memos, memo);
  }
  for (; steps > 0; steps--, node = g_hash_table_lookup(index->parents, node))
    g_hash_table_insert(memo->ends, node, end);
}

static bool recall_climb(const kind_set *kinds, const ast_node *node, ast_node **end) {
  const climb_memo *memo = find_memo(kinds);
  return memo && g_hash_table_lookup_extended(memo->ends, node, NULL, (void **)end);
}

static ast_node *climb(const kind_set *kinds, ast_node *start) {
  ast_node *end = NULL;
  size_t steps = 0;
  for (ast_node *node = start, *parent; !end && node != engine_ast_unit(); node = parent, steps++) {
    if (steps % LONG_CLIMB == 0 && recall_climb(kinds, node, &end))
      break;
    parent = node_parent(node);
    if (!parent)
      return NULL;
    if (kinds ? kind_set_has(kinds, node_kind_of(parent)) : node_is_statement_of(node, parent))
      end = kinds ? parent : node;
  }
  if (steps >= LONG_CLIMB)
    remember_climb(kinds, start, steps, end);
  return end;
}

NevercStatus ast_analysis_find_ancestor(ast_node_ref node, string_list kinds,
                                        ast_node_ref *ancestor) {
  kind_set wanted;
  TRY(kind_set_parse(kinds.items, kinds.count, &wanted));
  *ancestor = climb(&wanted, node);
  return OK;
}

NevercStatus ast_analysis_get_statement(ast_node_ref node, ast_node_ref *statement) {
  *statement = climb(NULL, node);
  return OK;
}
