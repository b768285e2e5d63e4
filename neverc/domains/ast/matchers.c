// The slots of AST_ANALYSIS that find nodes by pattern.
#include "slots/ast.h"

#include "domains/ast/kinds.h"
#include "domains/ast/parents.h"
#include "domains/ast/values.h"
#include "domains/ast/walk.h"
#include "domains/ast/written.h"
#include "engine/ast_analysis.h"

#include <string.h>

// Clang's parser recurses on parentheses.
enum { MAX_PATTERN_DEPTH = 256 };

typedef struct ast_match {
  ast_node *node;
  // Each name is followed by its node or type. The names are interned.
  size_t count;
  ast_value bound[];
} ast_match;

static size_t nesting_depth(const char *text) {
  size_t deepest = 0;
  for (size_t depth = 0; *text; text++) {
    depth += (*text == '(') - (*text == ')' && depth > 0);
    deepest = MAX(deepest, depth);
  }
  return deepest;
}

static NevercStatus parse_pattern(const char *text, ast_pattern **pattern) {
  if (nesting_depth(text) > MAX_PATTERN_DEPTH)
    return bad_argument("pattern", "at most 256 levels of parentheses", "more");
  // To Clang a line break outside parentheses ends the pattern.
  g_autofree char *line = g_strdelimit(g_strdup(text), "\r\n", ' ');
  g_autofree char *error = NULL;
  *pattern = engine_ast_pattern_parse(g_strchomp(line), &error);
  return *pattern ? OK : fail(NEVERC_STATUS_INVALID_ARGUMENT, "bad pattern '%s': %s", text, error);
}

static void release_patterns(void *state) {
  g_hash_table_unref(*(GHashTable **)state);
}

static NevercStatus task_pattern(const char *text, ast_pattern **pattern) {
  static const task_local_type type = {sizeof(GHashTable *), release_patterns};
  GHashTable **patterns = task_local(&type);
  if (!*patterns)
    *patterns = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                      (GDestroyNotify)engine_ast_pattern_free);
  *pattern = g_hash_table_lookup(*patterns, text);
  if (!*pattern) {
    TRY(parse_pattern(text, pattern));
    g_hash_table_insert(*patterns, g_strdup(text), *pattern);
  }
  return OK;
}

static size_t match_size(size_t count) {
  return sizeof(ast_match) + count * sizeof(ast_value);
}

static void keep_match(void *matches, ast_node *node, ast_values bound) {
  ast_match *match = g_malloc(match_size(bound.count));
  *match = (ast_match){node, bound.count};
  for (size_t i = 0; i < bound.count; i += 2) {
    match->bound[i].text = g_intern_string(bound.items[i].text);
    match->bound[i + 1] = bound.items[i + 1];
  }
  g_ptr_array_add(matches, match);
}

static ast_node *top_level_ancestor(ast_node *node) {
  for (ast_node *parent; (parent = node_parent(node)) && parent != engine_ast_unit();)
    node = parent;
  return ast_category_of(node) == AST_DECL ? node : engine_ast_unit();
}

typedef struct match_search {
  const ast_pattern *pattern;
  GPtrArray *matches;
  bool goes_below;
} match_search;

static bool try_node(void *data, ast_node *node) {
  const match_search *search = data;
  size_t mark = results_mark();
  engine_ast_pattern_match(search->pattern, node, keep_match, search->matches);
  results_release(mark);
  return search->goes_below;
}

// The caller frees the result.
static GPtrArray *run_search(match_search search, ast_node *root, bool system_headers) {
  search.matches = g_ptr_array_new_with_free_func(g_free);
  // Clang caches the parents of nodes, and that cache goes stale while parsing continues.
  bool growing = engine_ast_is_parsing();
  if (growing)
    engine_ast_pattern_limit(top_level_ancestor(root));
  node_walk(root, system_headers, try_node, &search);
  if (growing)
    engine_ast_pattern_limit(engine_ast_unit());
  return search.matches;
}

static GPtrArray *match_below(const ast_pattern *pattern, ast_node *root, bool system_headers) {
  return run_search((match_search){.pattern = pattern, .goes_below = true}, root, system_headers);
}

typedef struct matcher_filter {
  ast_pattern *pattern;
  bool system_headers, as_written;
} matcher_filter;

static bool run_matcher(const subscription *self, phase_event *event) {
  const matcher_filter *filter = self->data;
  auto callback = (typeof((NevercASTMatcherDescriptor){}.Callback))self->callback;
  g_autoptr(GPtrArray) matches =
      match_below(filter->pattern, event->subject, filter->system_headers);
  for (guint i = 0; i < matches->len; i++) {
    if (filter->as_written && !node_is_written(((const ast_match *)matches->pdata[i])->node))
      continue;
    scope call;
    if (!scope_open(&call, self, event))
      return false;
    NevercASTMatch match = seal_ast_match(matches->pdata[i]);
    call.given = NEVERC_ANY(match);
    if (!scope_close(&call, callback(self->user_data, seal_scope(&call), match)))
      return false;
  }
  return true;
}

NevercStatus ast_analysis_register_matcher(scope_ref, const NevercASTMatcherDescriptor *matcher) {
  matcher_filter filter = {.system_headers = matcher->SystemHeaders,
                           .as_written = matcher->AsWritten};
  TRY(parse_pattern(matcher->Pattern, &filter.pattern));
  subscription model = {.role = ROLE_OBSERVER,
                        .when = NEVERC_WHEN_AFTER,
                        .run = run_matcher,
                        .callback = (void (*)(void))matcher->Callback,
                        .user_data = matcher->UserData,
                        .data = g_memdup2(&filter, sizeof filter)};
  return subscribe(PHASE_SEMA_ANALYZE, model, (NevercStringList){});
}

NevercStatus ast_analysis_find_matches(ast_node_ref node, const char *text, bool system_headers,
                                       ast_match_list *matches) {
  ast_pattern *pattern;
  TRY(task_pattern(text, &pattern));
  g_autoptr(GPtrArray) found = match_below(pattern, node, system_headers);
  for (guint i = 0; i < found->len; i++) {
    const ast_match *match = found->pdata[i];
    size_t size = match_size(match->count);
    list_add(matches, memcpy(scope_alloc(size), match, size));
  }
  return OK;
}

NevercStatus ast_analysis_matches(ast_node_ref node, const char *text, bool *result) {
  ast_pattern *pattern;
  TRY(task_pattern(text, &pattern));
  g_autoptr(GPtrArray) found = run_search((match_search){.pattern = pattern}, node, true);
  *result = found->len > 0;
  return OK;
}

NevercStatus ast_analysis_is_written(ast_node_ref node, bool *result) {
  *result = node_is_written(node);
  return OK;
}

void ast_match_locate(ast_match_ref match, source_place *place) {
  ast_node_locate(match->node, place);
}

NevercStatus ast_analysis_get_matched_node(ast_match_ref match, ast_node_ref *node) {
  *node = match->node;
  return OK;
}

NevercStatus ast_analysis_get_bound_names(ast_match_ref match, string_list *names) {
  for (size_t i = 0; i < match->count; i += 2)
    list_add(names, match->bound[i].text);
  return OK;
}

static NevercStatus find_bound(ast_match_ref match, const char *name, ast_value_kind kind,
                               ast_value *value) {
  for (size_t i = 0; i < match->count; i += 2) {
    if (strcmp(match->bound[i].text, name) != 0)
      continue;
    *value = match->bound[i + 1];
    if (value->kind == kind && value->node)
      return OK;
    return fail(NEVERC_STATUS_WRONG_KIND, "what is bound to '%s' is no %s", name,
                kind == AST_VALUE_NODE ? "node" : "type");
  }
  string_list names = {};
  ast_analysis_get_bound_names(match, &names);
  return unknown_name("bound name", name, names.items, names.count);
}

NevercStatus ast_analysis_get_bound_node(ast_match_ref match, const char *name,
                                         ast_node_ref *node) {
  ast_value value = {};
  TRY(find_bound(match, name, AST_VALUE_NODE, &value));
  *node = value.node;
  return OK;
}

NevercStatus ast_analysis_get_bound_type(ast_match_ref match, const char *name, c_type_ref *type) {
  ast_value value = {};
  TRY(find_bound(match, name, AST_VALUE_TYPE, &value));
  *type = value.type;
  return OK;
}
