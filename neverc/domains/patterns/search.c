#include "domains/patterns/search.h"

#include "domains/ast/parents.h"
#include "domains/ast/ranges.h"
#include "domains/ast/walk.h"
#include "domains/ast/written.h"
#include "domains/patterns/macro_uses.h"
#include "domains/patterns/sameness.h"

// One reading of a pattern, with what rules out most places at a glance.
typedef struct probe {
  const pattern *pattern;
  term reading;
  // The kind of the first node, or NODE_NONE for any, and the name that it has or calls, or null.
  node_kind kind;
  const char *name;
  // The one declarator of a reading that is a declaration, or null.
  const term *declarator;
} probe;

struct pattern_search {
  // First, so that `accept` can get from it to the search.
  matcher matcher;
  GArray *probes;
  bool (*judge)(void *data, pattern_match *match);
  void *data;
  // A search for `without` only asks whether there is a match.
  bool is_inner, has_found;
  sharing shared;
  const ast_node *sole_declarator;
  pattern_matches found;
  // The attempt under way.
  const probe *probe;
  const code *codes;
  size_t count;
};

static void add_probes(GArray *probes, const pattern *owner, readings all) {
  for (const term *reading = all.items; reading < all.items + all.count; reading++) {
    const term *first = reading->is_statement ? reading->parts : reading;
    probe added = {owner, *reading, first->form == TERM_NODE ? first->kind : NODE_NONE,
                   .name = term_head_name(first)};
    // A block by itself is any whole block, a function's body too.
    if (added.kind == NODE_CompoundStmt && reading->count == 1) {
      added.reading = *first;
      added.reading.is_statement = false;
    } else if (added.kind == NODE_CompoundStmt || term_is_zero_test(first)) {
      added.kind = NODE_NONE;
    } else if (added.kind == NODE_DeclStmt && reading->count == 1 && first->count == 1) {
      added.declarator = first->parts;
    }
    g_array_append_val(probes, added);
  }
}

// What the probes ask of a node. The names are looked up at first use.
typedef struct glance {
  ast_node *node;
  node_kind kind;
  bool has_names;
  const char *name;
  macro_use_list uses;
} glance;

static glance glance_at(ast_node *node) {
  node = node_unwrapped(node);
  return (glance){node, .kind = node_kind_of(node)};
}

static void look_up_names(glance *self) {
  self->has_names = true;
  self->uses = macro_uses_of(self->node);
  ast_node *named =
      self->kind == NODE_CallExpr ? node_unwrapped(node_part(self->node, AST_BASE)) : self->node;
  if (node_kind_of(named) == NODE_DeclRefExpr)
    self->name = node_name(named);
  if (named != self->node) {
    macro_use_list callees = macro_uses_of(named);
    for (size_t i = 0; i < callees.count; i++)
      list_add(&self->uses, callees.items[i]);
  }
}

static bool may_start(const probe *self, glance *at) {
  if (self->kind != NODE_CallExpr)
    return self->kind == NODE_NONE || self->kind == at->kind;
  if (!at->has_names)
    look_up_names(at);
  for (size_t i = 0; i < at->uses.count; i++)
    if (!self->name || g_str_equal(self->name, at->uses.items[i].name))
      return true;
  return at->kind == NODE_CallExpr && (!self->name || g_strcmp0(self->name, at->name) == 0);
}

static void attempt(pattern_search *self, const probe *which, const term *reading,
                    const code *codes, size_t count) {
  self->probe = which;
  self->codes = codes;
  self->count = count;
  if (!self->is_inner) {
    self->matcher.macro_bodies = which->pattern->macro_bodies;
    self->matcher.limits = which->pattern->limits;
    self->matcher.limit_count = which->pattern->limit_count;
  }
  self->has_found |= matcher_run(&self->matcher, reading, codes, count);
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument makes a declaration.
#define EACH_PROBE(each, search)                                                                   \
  for (const probe *each = (const probe *)(search)->probes->data;                                  \
       each < (const probe *)(search)->probes->data + (search)->probes->len; each++)
// NOLINTEND(bugprone-macro-parentheses)

static void search_statements(pattern_search *self, const code *statements, size_t count) {
  for (size_t i = 0; i < count; i++) {
    glance at = glance_at(statements[i].node);
    EACH_PROBE(each, self)
    if (each->reading.is_statement && may_start(each, &at) &&
        (i == 0 || each->reading.parts->form != TERM_RUN))
      attempt(self, each, &each->reading, statements + i, count - i);
  }
}

static bool is_condition_of(ast_node *node, ast_node *parent) {
  // Other kinds can have very many parts, and nobody sees an `x != 0` in `!x`.
  if (!parent || (!node_part(parent, AST_CONDITION) && !node_is(parent, NODE_BinaryOperator)))
    return false;
  code_list parts = shape_of(parent).parts;
  for (size_t i = 0; i < parts.count; i++)
    if (parts.items[i].node == node)
      return parts.items[i].is_condition && node_is_written(parent);
  return false;
}

static void search_node(pattern_search *self, ast_node *node, ast_node *parent) {
  glance at = glance_at(node);
  bool is_expression = node_kind_is(at.kind, NODE_Expr);
  EACH_PROBE(each, self) {
    if (each->reading.is_statement || !may_start(each, &at) ||
        (each->kind == NODE_NONE && !is_expression))
      continue;
    code found = {CODE_NODE, node,
                  .is_condition =
                      term_is_zero_test(&each->reading) && is_condition_of(node, parent)};
    attempt(self, each, &each->reading, &found, 1);
  }
}

// This finds a variable that is no statement: one of several, one in a `for`, or one of file scope.
static void search_declarator(pattern_search *self, ast_node *variable) {
  EACH_PROBE(each, self)
  if (each->declarator)
    attempt(self, each, each->declarator, &(code){CODE_NODE, .node = variable}, 1);
}

static bool is_body_of(const ast_node *node, const ast_node *parent) {
  node_kind kind = parent && ast_category_of(parent) == AST_STMT ? node_kind_of(parent) : NODE_NONE;
  return (kind == NODE_IfStmt || kind == NODE_ForStmt || kind == NODE_WhileStmt ||
          kind == NODE_DoStmt || kind == NODE_SwitchStmt || kind == NODE_AttributedStmt) &&
         node_is_statement_of(node, parent);
}

static bool enter(void *data, ast_node *node, ast_node *parent) {
  pattern_search *self = data;
  if ((self->is_inner && self->has_found) || node_is_met_again(&self->shared, node, parent))
    return false;
  size_t mark = results_mark(), known = self->found.count;
  node_kind kind = node_kind_of(node);
  code_list statements = {};
  if (kind == NODE_CompoundStmt)
    statements = shape_of(node).parts;
  else if (is_body_of(node, parent))
    statements_add(&statements, node);
  search_statements(self, statements.items, statements.count);
  if (kind == NODE_DeclStmt && parent && node_kind_of(parent) != NODE_ForStmt) {
    code_list declared = shape_of(node).parts;
    self->sole_declarator = declared.count == 1 ? declared.items->node : NULL;
  }
  if (kind == NODE_VarDecl && node != self->sole_declarator)
    search_declarator(self, node);
  else if (ast_category_of(node) == AST_STMT && !(parent && node_is_wrapper(parent)))
    search_node(self, node, parent);
  if (self->found.count == known)
    results_release(mark);
  return true;
}

static bool accept_any(matcher *) {
  return true;
}

// What a macro hides counts too, so that `without` errs on the side of no match.
static bool run_holds_excluded(const pattern_search *outer, const code *run) {
  const pattern *owner = outer->probe->pattern;
  g_autoptr(GArray) probes = g_array_new(false, false, sizeof(probe));
  g_autoptr(GHashTable) met = g_hash_table_new(NULL, NULL);
  for (size_t i = 0; i < owner->without_count; i++)
    add_probes(probes, owner, owner->without[i]);
  pattern_search inner = {outer->matcher, probes, .is_inner = true, .shared.met = met};
  inner.matcher.accept = accept_any;
  inner.matcher.macro_bodies = true;
  search_statements(&inner, run->items, run->count);
  for (size_t i = 0; i < run->count; i++)
    if (!kind_is_label(node_kind_of(run->items[i].node)))
      node_visit(run->items[i].node, (tree_visitor){.enter = enter, .data = &inner});
  return inner.has_found;
}

static bool holds_excluded(const pattern_search *self) {
  const pattern *owner = self->probe->pattern;
  for (size_t i = 0; owner->without_count && i < owner->text_variables; i++) {
    const code *run = self->matcher.bound[i];
    if (run && run->form == CODE_LIST && run->is_statement && run_holds_excluded(self, run))
      return true;
  }
  return false;
}

// A macro's use can give the same node as its argument, so the pattern says which is meant.
static raw_range characters_of(const code *found, const char *macro_name) {
  ast_node *node = found->is_statement ? found->node : node_unwrapped(found->node);
  raw_range tokens = node_value(node, AST_RANGE).range;
  macro_use_list uses = macro_uses_of(node);
  for (size_t i = 0; i < uses.count; i++)
    if (g_strcmp0(uses.items[i].name, macro_name) == 0)
      tokens = uses.items[i].characters;
  raw_range own = tokens.is_token_range ? engine_source_written_characters(tokens) : tokens;
  raw_range whole =
      found->is_statement ? engine_source_written_characters(node_statement_range(node)) : own;
  return whole.begin == own.begin ? whole : own;
}

static void locate(pattern_match *match, const probe *which) {
  const code *first = match->codes, *last = first + match->count - 1;
  ast_node *node = node_unwrapped(first->node);
  raw_range range = {characters_of(first, which->name).begin,
                     .end = characters_of(last, first == last ? which->name : NULL).end};
  match->range = range.begin && range.end ? engine_source_exact_characters(range) : (raw_range){};
  // A use can give all that a pattern for its body matches, and is no place for that one's fix.
  match->is_written =
      match->range.begin && (!which->pattern->macro_bodies || node_is_written(node));
  if (!match->range.begin)
    match->range = engine_source_expanded_characters(node_value(node, AST_RANGE).range);
}

static bool accept_match(matcher *state) {
  pattern_search *self = (pattern_search *)state;
  const pattern *owner = self->probe->pattern;
  size_t count = self->count - state->left_over;
  if (count == 0 || holds_excluded(self))
    return false;
  code *bound = result_alloc(owner->bound_variables * sizeof *bound);
  for (size_t i = 0; i < owner->bound_variables; i++)
    bound[i] = state->bound[i] ? *state->bound[i] : (code){};
  pattern_match match = {owner, count == 1 ? result_copy(self->codes, sizeof(code)) : self->codes,
                         count, .bound = bound,
                         .rank = self->probe - (const probe *)self->probes->data};
  locate(&match, self->probe);
  // A variable alone fits the parts of a macro's body too.
  if (!match.range.begin || (!match.is_written && !owner->macro_bodies &&
                             !node_is_written(node_unwrapped(self->codes->node))))
    return false;
  if (!self->judge(self->data, &match))
    return false;
  list_add(&self->found, match);
  return true;
}

pattern_search *pattern_search_new(const GPtrArray *patterns,
                                   bool (*judge)(void *data, pattern_match *match), void *data) {
  pattern_search *self = g_new(pattern_search, 1);
  *self = (pattern_search){{.accept = accept_match},
                           g_array_new(false, false, sizeof(probe)),
                           judge,
                           data,
                           .shared.met = g_hash_table_new(NULL, NULL)};
  for (guint i = 0; i < patterns->len; i++)
    add_probes(self->probes, patterns->pdata[i], ((const pattern *)patterns->pdata[i])->code);
  return self;
}

void pattern_search_free(pattern_search *self) {
  g_array_unref(self->probes);
  g_hash_table_unref(self->shared.met);
  g_free(self);
}

static int compare_matches(const void *first, const void *second, void *) {
  const pattern_match *one = first, *other = second;
  if (one->range.begin != other->range.begin)
    return one->range.begin < other->range.begin ? -1 : 1;
  if (one->range.end != other->range.end)
    return one->range.end > other->range.end ? -1 : 1;
  return (one->rank > other->rank) - (one->rank < other->rank);
}

pattern_matches pattern_search_run(pattern_search *self, ast_node *declaration) {
  self->found = (pattern_matches){};
  node_visit(declaration, (tree_visitor){.enter = enter, .data = self});
  g_qsort_with_data(self->found.items, (int)self->found.count, sizeof(pattern_match),
                    compare_matches, NULL);
  return self->found;
}
