#include "domains/patterns/search.h"

#include "domains/ast/ranges.h"
#include "domains/ast/walk.h"
#include "domains/ast/written.h"
#include "domains/patterns/macro_uses.h"
#include "domains/patterns/sameness.h"

// One reading of a pattern, with what rules out most places at a glance.
typedef struct probe {
  const pattern *pattern;
  term reading;
  size_t rank;
  // The kind of the first node, or NODE_NONE for any, and the name that it has or calls, or null.
  node_kind kind;
  const char *name;
  // Whether that name can be a macro's, whose use can be a node of any kind.
  bool may_be_macro;
  // The function whose call is the first node's value or starts its body, or null.
  const char *inner_callee;
} probe;

typedef RESULT_LIST(probe) probe_list;

// By what they are tried on.
typedef struct probes {
  probe_list statements, nodes, declarators;
  // The kinds that one of `nodes` is for. NODE_NONE stands for all.
  bool kinds[NODE_KIND_COUNT];
  size_t count;
} probes;

struct pattern_search {
  // First, so that `accept` can get from it to the search.
  matcher matcher;
  probes probes;
  bool (*judge)(void *data, pattern_match *match);
  void *data;
  // A search for `without` only asks whether there is a match.
  bool is_inner, has_found;
  sharing shared;
  const ast_node *sole_declarator;
  // The latest conversion or parentheses, and the outermost of those around it, with its parent.
  ast_node *wrapper, *outermost, *around;
  pattern_matches found;
  // The attempt under way.
  const probe *probe;
  const code *codes;
  size_t count;
};

// Assignments and `if` are too common for their kind to rule out much.
static const char *inner_callee_of_term(const term *self) {
  bool is_assignment = term_is(self, NODE_BinaryOperator) && g_str_equal(self->label.text, "=");
  if (!is_assignment && !term_is(self, NODE_IfStmt))
    return NULL;
  const term *inner = &self->parts[1];
  while (term_is(inner, NODE_CompoundStmt) && inner->count)
    inner = inner->parts;
  const char *name = term_is(inner, NODE_CallExpr) && inner->parts->form == TERM_NAME
                         ? term_head_name(inner)
                         : NULL;
  return name && !engine_source_may_be_macro(name) ? name : NULL;
}

static void add_probe(probes *all, const pattern *owner, const term *reading) {
  const term *first = reading->is_statement ? reading->parts : reading;
  bool has_kind = first->form == TERM_NODE && !term_is_zero_test(first);
  probe added = {owner,
                 *reading,
                 all->count++,
                 has_kind ? first->kind : NODE_NONE,
                 .name = term_head_name(first),
                 .inner_callee = inner_callee_of_term(first)};
  added.may_be_macro = (added.kind == NODE_CallExpr || first->form == TERM_NAME) &&
                       (!added.name || engine_source_may_be_macro(added.name));
  bool is_alone = reading->is_statement && reading->count == 1;
  // A declaration by itself also matches a variable that is no statement of its own.
  if (is_alone && added.kind == NODE_DeclStmt && first->count == 1) {
    probe inner = added;
    inner.reading = *first->parts;
    list_add(&all->declarators, inner);
  }
  // A block by itself is any whole block, a function's body too.
  if (is_alone && added.kind == NODE_CompoundStmt) {
    added.reading = *first;
    added.reading.is_statement = false;
  } else if (added.kind == NODE_CompoundStmt) {
    added.kind = NODE_NONE;
  }
  probe_list *list = added.reading.is_statement ? &all->statements : &all->nodes;
  list_add(list, added);
  if (!added.reading.is_statement)
    all->kinds[added.may_be_macro ? NODE_NONE : added.kind] = true;
}

static void add_probes(probes *all, const pattern *owner, readings text) {
  for (size_t i = 0; i < text.count; i++)
    add_probe(all, owner, &text.items[i]);
}

// What the probes ask of a node.
typedef struct glance {
  ast_node *node;
  node_kind kind;
  // The name of the function that it calls.
  const char *callee;
  // They are looked up at first use.
  bool has_uses, has_inner_callee;
  macro_use_list uses;
  const char *inner_callee;
} glance;

static const char *callee_of(const ast_node *node) {
  return node_kind_of(node) == NODE_CallExpr
             ? node_name(node_part(node_part(node, AST_BASE), AST_STRIPPED))
             : NULL;
}

static const char *inner_callee_of(glance *self) {
  if (self->has_inner_callee)
    return self->inner_callee;
  self->has_inner_callee = true;
  ast_node *inner = node_part(self->node, self->kind == NODE_IfStmt ? AST_THEN_BRANCH : AST_RIGHT);
  while (inner && node_kind_of(inner) == NODE_CompoundStmt) {
    code_list statements = shape_of(inner).parts;
    inner = statements.count ? statements.items->node : NULL;
  }
  inner = inner ? node_part(node_unwrapped(inner), AST_STRIPPED) : NULL;
  return self->inner_callee = inner ? callee_of(inner) : NULL;
}

static glance glance_at(ast_node *node) {
  glance self = {.node = node_unwrapped(node)};
  self.kind = node_kind_of(self.node);
  if (self.kind == NODE_CallExpr)
    self.callee = callee_of(self.node);
  return self;
}

static bool may_start(const probe *self, glance *at) {
  if (self->inner_callee)
    return self->kind == at->kind && g_strcmp0(self->inner_callee, inner_callee_of(at)) == 0;
  if (self->kind != NODE_CallExpr)
    return self->kind == NODE_NONE || self->kind == at->kind;
  if (at->kind == NODE_CallExpr)
    return self->may_be_macro || g_strcmp0(self->name, at->callee) == 0;
  if (self->may_be_macro && !at->has_uses) {
    at->has_uses = true;
    at->uses = macro_uses_of(at->node);
  }
  return self->may_be_macro && at->uses.count > 0;
}

static void attempt(pattern_search *self, const probe *which, const code *codes, size_t count) {
  self->probe = which;
  self->codes = codes;
  self->count = count;
  if (!self->is_inner) {
    self->matcher.macro_bodies = which->pattern->macro_bodies;
    self->matcher.limits = which->pattern->limits;
    self->matcher.limit_count = which->pattern->limit_count;
  }
  self->has_found |= matcher_run(&self->matcher, &which->reading, codes, count);
}

static void search_statements(pattern_search *self, const code *statements, size_t count) {
  probe_list all = self->probes.statements;
  for (size_t i = 0; all.count && i < count; i++) {
    glance at = glance_at(statements[i].node);
    for (const probe *each = all.items; each < all.items + all.count; each++)
      if (may_start(each, &at) && (i == 0 || each->reading.parts->form != TERM_RUN))
        attempt(self, each, statements + i, count - i);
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

static void search_node(pattern_search *self, ast_node *node) {
  glance at = glance_at(node);
  probe_list all = self->probes.nodes;
  for (const probe *each = all.items; each < all.items + all.count; each++)
    if (may_start(each, &at) && (each->kind != NODE_NONE || node_kind_is(at.kind, NODE_Expr))) {
      bool is_condition =
          term_is_zero_test(&each->reading) && is_condition_of(self->outermost, self->around);
      attempt(self, each, &(code){CODE_NODE, node, .is_condition = is_condition}, 1);
    }
}

static void search_declarator(pattern_search *self, ast_node *node, ast_node *parent) {
  probe_list all = self->probes.declarators;
  if (node_kind_of(node) == NODE_DeclStmt && !(parent && node_kind_of(parent) == NODE_ForStmt)) {
    code_list declared = shape_of(node).parts;
    self->sole_declarator = declared.count == 1 ? declared.items->node : NULL;
  }
  for (size_t i = 0; node_kind_of(node) == NODE_VarDecl && i < all.count; i++)
    if (node != self->sole_declarator)
      attempt(self, &all.items[i], &(code){CODE_NODE, .node = node}, 1);
}

// A block's statements, or the bodies that are no blocks.
static void search_below(pattern_search *self, ast_node *node, node_kind kind) {
  code_list parts = shape_of(node).parts;
  if (kind == NODE_CompoundStmt)
    search_statements(self, parts.items, parts.count);
  for (size_t i = 0; kind != NODE_CompoundStmt && i < parts.count; i++) {
    code_list body = {};
    if (parts.items[i].is_statement && parts.items[i].node)
      statements_add(&body, parts.items[i].node);
    search_statements(self, body.items, body.count);
  }
}

static bool holds_statements(node_kind kind) {
  return kind == NODE_CompoundStmt || kind == NODE_IfStmt || kind == NODE_ForStmt ||
         kind == NODE_WhileStmt || kind == NODE_DoStmt || kind == NODE_SwitchStmt;
}

static bool enter(void *data, ast_node *node, ast_node *parent) {
  pattern_search *self = data;
  if ((self->is_inner && self->has_found) || node_is_met_again(&self->shared, node, parent))
    return false;
  node_kind kind = node_kind_of(node);
  if (!parent || parent != self->wrapper) {
    self->outermost = node;
    self->around = parent;
  }
  if (kind == NODE_ImplicitCastExpr || kind == NODE_ParenExpr)
    self->wrapper = node;
  size_t mark = results_mark(), known = self->found.count;
  if (holds_statements(kind))
    search_below(self, node, kind);
  if (self->probes.declarators.count && (kind == NODE_DeclStmt || kind == NODE_VarDecl))
    search_declarator(self, node, parent);
  if ((self->probes.kinds[kind] || self->probes.kinds[NODE_NONE]) &&
      ast_category_of(node) == AST_STMT && !node_is_wrapper(node))
    search_node(self, node);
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
  g_autoptr(GHashTable) met = g_hash_table_new(NULL, NULL);
  pattern_search inner = {outer->matcher, .is_inner = true, .shared.met = met};
  for (size_t i = 0; i < owner->without_count; i++)
    add_probes(&inner.probes, owner, owner->without[i]);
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
                         count, .bound = bound, .rank = self->probe->rank};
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
  *self = (pattern_search){.matcher.accept = accept_match,
                           .judge = judge,
                           .data = data,
                           .shared.met = g_hash_table_new(NULL, NULL)};
  for (guint i = 0; i < patterns->len; i++)
    add_probes(&self->probes, patterns->pdata[i], ((const pattern *)patterns->pdata[i])->code);
  return self;
}

void pattern_search_free(pattern_search *self) {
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
