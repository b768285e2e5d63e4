#include "domains/ast/parents.h"

#include "domains/ast/evaluation.h"
#include "domains/ast/kinds.h"
#include "domains/ast/values.h"
#include "domains/ast/walk.h"
#include "slots/ast.h"

typedef struct parent_index {
  GHashTable *parents;
  // The last top-level declaration in the index, and the last that is not a struct, union or enum.
  // The parser may have been in the middle of these two, so they are indexed again.
  ast_node *last, *last_non_tag;
  bool complete;
  // Long initialiser lists, whose elements are left out until one of them is asked about.
  GSList *postponed;
  // Of ancestor_cache.
  GSList *ancestor_caches;
} parent_index;

// The answers to one question about ancestors: the enclosing statement, or the nearest node of some
// kinds. It keeps the search linear in a deep tree. If a node has an entry, so has every node
// between it and its answer.
typedef struct ancestor_cache {
  bool wants_statement;
  kind_set kinds;
  GHashTable *answers;
} ancestor_cache;

enum { MIN_CACHED_STEPS = 32, MIN_POSTPONED_ELEMENTS = 64 };

static void release_cache(void *cache) {
  g_hash_table_unref(((ancestor_cache *)cache)->answers);
  g_free(cache);
}

static void clear_ancestor_caches(parent_index *index) {
  g_clear_slist(&index->ancestor_caches, release_cache);
}

static void release_index(void *state) {
  g_hash_table_unref(((parent_index *)state)->parents);
  g_slist_free(((parent_index *)state)->postponed);
  clear_ancestor_caches(state);
}

static parent_index *task_index(void) {
  static const task_local_type type = {sizeof(parent_index), release_index};
  parent_index *index = task_local(&type);
  if (!index->parents)
    index->parents = g_hash_table_new(NULL, NULL);
  return index;
}

static bool forget_answer(void *answers, ast_node *node, ast_node *) {
  return g_hash_table_remove(answers, node);
}

void node_set_parent(ast_node *node, ast_node *parent) {
  ast_forget_values();
  parent_index *index = task_index();
  g_hash_table_insert(index->parents, node, parent);
  for (const GSList *each = index->ancestor_caches; each; each = each->next)
    node_visit(node, (tree_visitor){.enter = forget_answer,
                                    .data = ((ancestor_cache *)each->data)->answers});
}

static bool note_parent(void *parents, ast_node *node, ast_node *parent) {
  if (parent)
    g_hash_table_insert(parents, node, parent);
  return true;
}

void node_note_parents_below(ast_node *root) {
  clear_ancestor_caches(task_index());
  node_visit(root, (tree_visitor){.enter = note_parent, .data = task_index()->parents});
}

static bool note_parent_or_postpone(void *data, ast_node *node, ast_node *parent) {
  parent_index *index = data;
  note_parent(index->parents, node, parent);
  if (engine_ast_element_count(node) < MIN_POSTPONED_ELEMENTS)
    return true;
  index->postponed = g_slist_prepend(index->postponed, node);
  return false;
}

static void index_declaration(parent_index *index, ast_node *declaration) {
  clear_ancestor_caches(index);
  node_visit(declaration, (tree_visitor){.enter = note_parent_or_postpone, .data = index});
}

// An edit may since have moved the node out of its list.
static bool note_unknown_parent(void *parents, ast_node *node, ast_node *parent) {
  return !parent || (!g_hash_table_contains(parents, node) && note_parent(parents, node, parent));
}

static void index_postponed_lists(parent_index *index) {
  g_autoptr(GSList) lists = g_steal_pointer(&index->postponed);
  for (const GSList *each = lists; each; each = each->next)
    node_visit(each->data, (tree_visitor){.enter = note_unknown_parent, .data = index->parents});
}

static void index_new_declarations(parent_index *index) {
  if (index->last_non_tag && index->last_non_tag != index->last)
    index_declaration(index, index->last_non_tag);
  if (index->last)
    index_declaration(index, index->last);
  for (ast_node *next; (next = engine_ast_next_top_level(index->last)); index->last = next) {
    node_set_parent(next, engine_ast_unit());
    index_declaration(index, next);
    if (!node_is(next, NODE_TagDecl))
      index->last_non_tag = next;
  }
  index->complete = !engine_ast_is_parsing();
}

ast_node *node_parent(const ast_node *node) {
  parent_index *index = task_index();
  void *parent = NULL;
  if (g_hash_table_lookup_extended(index->parents, node, NULL, &parent) ||
      node == engine_ast_unit())
    return parent;
  if (!index->complete)
    index_new_declarations(index);
  if (!g_hash_table_contains(index->parents, node))
    index_postponed_lists(index);
  return g_hash_table_lookup(index->parents, node);
}

bool node_is_statement_of(const ast_node *node, const ast_node *parent) {
  switch (node_kind_of(parent)) {
  case NODE_CompoundStmt: return true;
  case NODE_IfStmt: return node != node_part(parent, AST_CONDITION);
  default: return node == node_part(parent, AST_BODY);
  }
}

bool node_is_in_written_type(const ast_node *node, const ast_node *parent) {
  ast_values parts = node_values(parent, AST_TYPE_CHILDREN);
  for (size_t i = 0; i < parts.count; i++)
    if (parts.items[i].node == node)
      return true;
  return false;
}

NevercStatus ast_analysis_get_parent(ast_node_ref node, ast_node_ref *parent) {
  *parent = node_parent(node);
  return OK;
}

// Null `kinds` ask for the statement.
static ancestor_cache *find_cache(const kind_set *kinds) {
  for (const GSList *each = task_index()->ancestor_caches; each; each = each->next) {
    ancestor_cache *cache = each->data;
    if (kinds ? !cache->wants_statement && memcmp(kinds, &cache->kinds, sizeof *kinds) == 0
              : cache->wants_statement)
      return cache;
  }
  return NULL;
}

static void cache_ancestor(const kind_set *kinds, ast_node *node, size_t steps, ast_node *end) {
  parent_index *index = task_index();
  ancestor_cache *cache = find_cache(kinds);
  if (!cache) {
    cache = g_new(ancestor_cache, 1);
    *cache = (ancestor_cache){!kinds, kinds ? *kinds : (kind_set){}, g_hash_table_new(NULL, NULL)};
    index->ancestor_caches = g_slist_prepend(index->ancestor_caches, cache);
  }
  for (; steps > 0; steps--, node = g_hash_table_lookup(index->parents, node))
    g_hash_table_insert(cache->answers, node, end);
}

static bool find_cached_ancestor(const kind_set *kinds, const ast_node *node, ast_node **end) {
  const ancestor_cache *cache = find_cache(kinds);
  return cache && g_hash_table_lookup_extended(cache->answers, node, NULL, (void **)end);
}

static ast_node *find_enclosing(const kind_set *kinds, ast_node *start) {
  ast_node *end = NULL;
  size_t steps = 0;
  for (ast_node *node = start, *parent; !end && node != engine_ast_unit(); node = parent, steps++) {
    if (steps % MIN_CACHED_STEPS == 0 && find_cached_ancestor(kinds, node, &end))
      break;
    parent = node_parent(node);
    if (!parent)
      return NULL;
    if (kinds ? kind_set_has(kinds, node_kind_of(parent)) : node_is_statement_of(node, parent))
      end = kinds ? parent : node;
  }
  if (steps >= MIN_CACHED_STEPS)
    cache_ancestor(kinds, start, steps, end);
  return end;
}

ast_node *node_enclosing_function(const ast_node *node) {
  static const kind_set FUNCTIONS = {
      .named = {[NODE_FunctionDecl] = true, [NODE_BlockDecl] = true}};
  return find_enclosing(&FUNCTIONS, (ast_node *)node);
}

NevercStatus ast_analysis_find_ancestor(ast_node_ref node, string_list kinds,
                                        ast_node_ref *ancestor) {
  kind_set wanted;
  TRY(kind_set_parse(kinds.items, kinds.count, &wanted));
  *ancestor = find_enclosing(&wanted, node);
  return OK;
}

NevercStatus ast_analysis_get_statement(ast_node_ref node, ast_node_ref *statement) {
  *statement = find_enclosing(NULL, node);
  return OK;
}
