#include "domains/diagnostics/code_map.h"

#include "domains/ast/kinds.h"
#include "domains/ast/language.h"
#include "domains/ast/parents.h"
#include "domains/ast/ranges.h"
#include "domains/ast/values.h"
#include "domains/ast/walk.h"
#include "host/task.h"

// The top-level declarations that start at one place. Most get no fix, so their pieces are listed
// at first use.
typedef struct region {
  raw_location end;
  GPtrArray *declarations;
  GArray *pieces;
} region;

typedef struct code_map {
  GTree *regions;
  // The parser may have been in the middle of the last one.
  ast_node *last, *last_body;
} code_map;

static void release_region(void *data) {
  region *self = data;
  g_ptr_array_unref(self->declarations);
  g_clear_pointer(&self->pieces, g_array_unref);
  g_free(self);
}

static void release_map(void *state) {
  g_tree_unref(((code_map *)state)->regions);
}

static int compare_locations(const void *left, const void *right, void *) {
  return (left > right) - (left < right);
}

static void add_declaration(code_map *map, ast_node *declaration) {
  raw_range range = node_value(declaration, AST_RANGE).range;
  if (!range.begin || !range.end || node_in_system_header(declaration))
    return;
  range = engine_source_expanded_characters(range);
  region *found = g_tree_lookup(map->regions, GUINT_TO_POINTER(range.begin));
  if (!found) {
    found = g_new0(region, 1);
    found->declarations = g_ptr_array_new();
    g_tree_insert(map->regions, GUINT_TO_POINTER(range.begin), found);
  }
  found->end = MAX(found->end, range.end);
  g_ptr_array_add(found->declarations, declaration);
  g_clear_pointer(&found->pieces, g_array_unref);
}

static code_map *task_map(void) {
  static const task_local_type type = {sizeof(code_map), release_map};
  code_map *map = task_local(&type);
  map->regions = map->regions ?: g_tree_new_full(compare_locations, NULL, NULL, release_region);
  if (map->last && map->last_body != node_part(map->last, AST_BODY))
    add_declaration(map, map->last);
  for (ast_node *next; (next = engine_ast_next_top_level(map->last)); map->last = next)
    add_declaration(map, next);
  map->last_body = map->last ? node_part(map->last, AST_BODY) : NULL;
  return map;
}

static binding need_of_operand(const ast_node *node, const ast_node *parent) {
  const char *spelling = node_value(parent, AST_OPERATOR).text;
  switch (node_kind_of(parent)) {
  case NODE_BinaryOperator:
  case NODE_CompoundAssignOperator:
    return binding_of_operand(binding_of_operator(spelling), node == node_part(parent, AST_LEFT));
  case NODE_ConditionalOperator:
  case NODE_BinaryConditionalOperator:
    return node == node_part(parent, AST_CONDITION)     ? BINDS_OR
           : node == node_part(parent, AST_ELSE_BRANCH) ? BINDS_CONDITIONAL
                                                        : BINDS_COMMA;
  case NODE_UnaryOperator:
    return node_flag(parent, AST_IS_POSTFIX)                            ? BINDS_POSTFIX
           : g_str_equal(spelling, "++") || g_str_equal(spelling, "--") ? BINDS_UNARY
                                                                        : BINDS_CAST;
  case NODE_UnaryExprOrTypeTraitExpr:
    return node == node_part(parent, AST_OPERAND) ? BINDS_UNARY : BINDS_ASSIGNMENT;
  case NODE_CStyleCastExpr:
    return node == node_part(parent, AST_OPERAND) ? BINDS_CAST : BINDS_ASSIGNMENT;
  case NODE_ArraySubscriptExpr:
    return node_range(node).begin == node_range(parent).begin ? BINDS_POSTFIX : BINDS_COMMA;
  case NODE_ParenExpr: return BINDS_COMMA;
  default: return node == node_part(parent, AST_BASE) ? BINDS_POSTFIX : BINDS_ASSIGNMENT;
  }
}

static code_piece place_of_expression(const ast_node *node, const ast_node *parent) {
  if (!node_is(parent, NODE_Expr)) {
    bool is_free = ast_category_of(parent) == AST_STMT &&
                   node != node_part(parent, AST_UPPER_BOUND) &&
                   !(node_is(parent, NODE_CaseStmt) && node == node_part(parent, AST_OPERAND));
    return (code_piece){.role = CODE_EXPRESSION,
                        .need = is_free                         ? BINDS_COMMA
                                : node_is(parent, NODE_VarDecl) ? BINDS_ASSIGNMENT
                                                                : BINDS_CONDITIONAL};
  }
  code_piece place = {.role = CODE_EXPRESSION, .need = need_of_operand(node, parent)};
  if (node_is(parent, NODE_CallExpr) || node_is(parent, NODE_InitListExpr))
    place.role = place.need == BINDS_POSTFIX ? CODE_CALLEE : CODE_LIST_ITEM;
  return place;
}

// A node on the way down to the one that is being listed.
typedef struct ancestor {
  code_piece place;
  binding statement_need;
  // An `else` that belongs to an outer `if` comes next.
  bool precedes_else;
} ancestor;

typedef struct listing {
  GArray *pieces, *ancestors;
} listing;

static void add_piece(listing *self, code_piece piece, ast_node *node, raw_range range) {
  raw_range exact = range.begin && range.end ? engine_source_exact_characters(range) : range;
  if (!exact.begin || !exact.end)
    return;
  piece.begin = exact.begin;
  piece.end = exact.end;
  piece.node = node;
  // A bare comma would split a macro's argument.
  if (piece.need == BINDS_COMMA && engine_source_has(range.begin, SOURCE_IN_MACRO_ARGUMENT))
    piece.need = BINDS_ASSIGNMENT;
  g_array_append_val(self->pieces, piece);
}

static void list_statement(listing *self, ast_node *node, const ast_node *parent, ancestor *own) {
  const ancestor *outer = &g_array_index(self->ancestors, ancestor, self->ancestors->len - 1);
  if (!node_is(parent, NODE_CompoundStmt)) {
    own->precedes_else = outer->precedes_else || (node == node_part(parent, AST_THEN_BRANCH) &&
                                                  node_part(parent, AST_ELSE_BRANCH));
    bool is_labelled = node_is(parent, NODE_SwitchCase) || node_is(parent, NODE_LabelStmt);
    own->statement_need = is_labelled          ? outer->statement_need
                          : own->precedes_else ? BINDS_BODY_BEFORE_ELSE
                                               : BINDS_BODY;
  }
  add_piece(self, (code_piece){.role = CODE_STATEMENT, .need = own->statement_need}, node,
            node_statement_range(node));
}

static bool enter(void *data, ast_node *node, ast_node *parent) {
  listing *self = data;
  ancestor own = {};
  bool is_statement = parent && ast_category_of(parent) == AST_STMT &&
                      !node_is(parent, NODE_Expr) && node_is_statement_of(node, parent);
  if (is_statement)
    list_statement(self, node, parent, &own);
  if (node_is(node, NODE_Expr))
    own.place = node_is(parent, NODE_Expr) && node_flag(parent, AST_IS_IMPLICIT)
                    ? g_array_index(self->ancestors, ancestor, self->ancestors->len - 1).place
                    : place_of_expression(node, parent);
  if ((own.place.role || !is_statement) && !node_flag(node, AST_IS_IMPLICIT))
    add_piece(self, own.place, node, node_range(node));
  g_array_append_val(self->ancestors, own);
  return true;
}

static void leave(void *data, ast_node *) {
  ((listing *)data)->ancestors->len--;
}

static int compare_pieces(const void *left, const void *right) {
  const code_piece *a = left;
  const code_piece *b = right;
  return a->begin != b->begin ? (a->begin > b->begin) - (a->begin < b->begin)
                              : (a->end < b->end) - (a->end > b->end);
}

// Pieces with the same characters become one: the outermost.
static void merge_and_nest(GArray *pieces) {
  g_array_sort(pieces, compare_pieces);
  code_piece *all = (code_piece *)pieces->data;
  code_piece *kept = NULL;
  for (const code_piece *each = all; each < all + pieces->len; each++) {
    if (kept && compare_pieces(kept, each) == 0) {
      if (piece_is_expression(kept) == piece_is_expression(each))
        kept->need = MAX(kept->need, each->need);
      continue;
    }
    const code_piece *outer = kept;
    while (outer && outer->end < each->end)
      outer = outer->outer;
    kept = kept ? kept + 1 : all;
    *kept = *each;
    kept->outer = outer;
  }
  pieces->len = kept ? kept + 1 - all : 0;
}

static code_pieces pieces_near(raw_location place) {
  if (ast_is_foreign() || !engine_ast_unit())
    return (code_pieces){};
  GTree *regions = task_map()->regions;
  GTreeNode *later = g_tree_upper_bound(regions, GUINT_TO_POINTER(place));
  GTreeNode *at = later ? g_tree_node_previous(later) : g_tree_node_last(regions);
  // In `static struct s {...} x = y;` the struct starts later than x.
  if (at && ((region *)g_tree_node_value(at))->end < place)
    at = g_tree_node_previous(at);
  region *found = at ? g_tree_node_value(at) : NULL;
  if (!found || found->end < place)
    return (code_pieces){};
  if (!found->pieces) {
    g_autoptr(GArray) ancestors = g_array_new(false, false, sizeof(ancestor));
    listing self = {found->pieces = g_array_new(false, false, sizeof(code_piece)), ancestors};
    for (guint i = 0; i < found->declarations->len; i++)
      node_visit(found->declarations->pdata[i], (tree_visitor){enter, leave, &self});
    merge_and_nest(found->pieces);
  }
  return (code_pieces){(code_piece *)found->pieces->data, found->pieces->len};
}

// The number of pieces that sort before such a piece would.
static size_t count_before(code_pieces all, raw_location begin, raw_location end) {
  size_t low = 0;
  for (size_t high = all.count; low < high;) {
    size_t middle = low + (high - low) / 2;
    if (compare_pieces(&all.items[middle], &(code_piece){.begin = begin, .end = end}) < 0)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

code_pieces code_map_from(raw_range range) {
  code_pieces all = pieces_near(range.begin);
  size_t first = count_before(all, range.begin, range.end);
  size_t end = count_before(all, range.end, UINT32_MAX);
  return first < end ? (code_pieces){all.items + first, end - first} : (code_pieces){};
}

const code_piece *code_map_exact(raw_range range) {
  code_pieces from = code_map_from(range);
  return from.count && from.items->begin == range.begin && from.items->end == range.end ? from.items
                                                                                        : NULL;
}

const code_piece *code_map_around(raw_range range) {
  code_pieces all = pieces_near(range.begin);
  bool is_empty = range.begin == range.end;
  size_t count = count_before(all, range.begin, is_empty ? UINT32_MAX : range.end);
  const code_piece *piece = count ? &all.items[count - 1] : NULL;
  while (piece && piece->end < range.end + is_empty)
    piece = piece->outer;
  return piece;
}
