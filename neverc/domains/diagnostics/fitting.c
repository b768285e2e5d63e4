#include "domains/diagnostics/fitting.h"

#include "domains/ast/kinds.h"
#include "domains/ast/values.h"
#include "domains/diagnostics/findings.h"
#include "domains/diagnostics/operands.h"
#include "domains/diagnostics/reuses.h"
#include "domains/diagnostics/shapes.h"
#include "domains/source/location.h"
#include "domains/source/unit.h"
#include "host/results.h"

typedef struct draft {
  raw_range range;
  GString *text;
  // What it replaces, if that is a whole expression or statement and the text is one too.
  const code_piece *piece;
  bool is_enclosed;
} draft;

typedef struct fix {
  draft *drafts;
  size_t count;
} fix;

static raw_range range_of(const code_piece *piece) {
  return (raw_range){piece->begin, piece->end, false};
}

static bool lies_in(raw_range inner, raw_range outer) {
  return inner.begin >= outer.begin && inner.end <= outer.end;
}

static bool is_statement(const code_piece *piece) {
  return piece && piece->role == CODE_STATEMENT;
}

// Takes in the line of a deleted statement, if nothing else is on it.
static void widen_to_line(draft *self) {
  source_position at = engine_source_position_of(self->range.begin);
  const char *begin = at.text + at.offset;
  const char *end = begin + (self->range.end - self->range.begin);
  while (begin > at.text && (begin[-1] == ' ' || begin[-1] == '\t'))
    begin--;
  end += strspn(end, " \t\r");
  if (begin > at.text && begin[-1] == '\n' && *end == '\n')
    self->range = (raw_range){at.start + (begin - at.text), at.start + (end + 1 - at.text), false};
}

// A statement that is a macro's argument may get its semicolon from the macro.
static bool ends_with_argument(const code_piece *piece) {
  source_position at = engine_source_position_of(piece->end);
  const char *end = at.text + at.offset;
  char next = *engine_lexeme_at(end, at.text + at.size).start;
  return end[-1] != ';' && end[-1] != '}' && (next == ')' || next == ',');
}

static void fit_statement(draft *self, const code_piece *piece, const snippet *code) {
  self->piece = piece;
  self->range = range_of(piece);
  bool is_labelled = piece->outer && (node_is(piece->outer->node, NODE_SwitchCase) ||
                                      node_is(piece->outer->node, NODE_LabelStmt));
  if (snippet_lacks_semicolon(code)) {
    const text_token *last = &code->tokens[code->count - 1];
    g_string_insert_c(self->text, last->offset + last->length, ';');
  } else if (code->count == 0 && is_labelled) {
    g_string_prepend_c(self->text, ';');
  }
  if (piece->need)
    text_enclose(self->text, piece->need);
  if (g_str_has_suffix(self->text->str, ";") && ends_with_argument(piece))
    g_string_truncate(self->text, self->text->len - 1);
}

// Whether `(int)strtol` or `!strcmp`, in place of a function, is about the call's result instead.
static bool applies_to_result(const snippet *code) {
  binding own = snippet_binding(code);
  token_kind first = snippet_kind(code, 0);
  if (own == BINDS_CAST)
    return !snippet_casts_to_function(code);
  return own == BINDS_UNARY ? first != TOKEN_star && first != TOKEN_amp
                            : own > BINDS_CONDITIONAL && own < BINDS_CAST;
}

// Whether `x, 0` or `context, x`, in place of the argument x, are two arguments. A comma operator
// would need something with an effect on its left.
static bool adds_to_list(const draft *self, const snippet *code) {
  const char *old = characters_of_file(self->range);
  const char *kept = memmem(code->text, self->text->len, old, self->range.end - self->range.begin);
  return kept && !memchr(code->text, '(', kept - code->text) &&
         !memchr(code->text, '=', kept - code->text) &&
         !g_strstr_len(code->text, kept - code->text, "++") &&
         !g_strstr_len(code->text, kept - code->text, "--");
}

static bool changes_callee(const fix *self, const code_piece *argument) {
  for (size_t i = 0; i < self->count && argument->outer; i++)
    if (self->drafts[i].range.begin == argument->outer->begin)
      return true;
  return false;
}

static void fit_whole(const fix *all, draft *self) {
  const code_piece *piece = code_map_exact(self->range);
  g_auto(snippet) code = snippet_scan(self->text->str, self->text->len);
  bool is_whole_statement =
      piece_is_expression(piece) && is_statement(piece->outer) && piece->outer->node == piece->node;
  if (is_statement(piece) || (is_whole_statement && snippet_is_statement(&code))) {
    fit_statement(self, is_statement(piece) ? piece : piece->outer, &code);
    return;
  }
  binding own = snippet_binding(&code);
  if (!piece_is_expression(piece) || !own ||
      (piece->role == CODE_CALLEE && applies_to_result(&code)) ||
      (piece->role == CODE_LIST_ITEM && own == BINDS_COMMA &&
       (adds_to_list(self, &code) || changes_callee(all, piece))))
    return;
  self->piece = piece;
  self->is_enclosed = text_enclose(self->text, piece->need);
}

static int compare_drafts(const void *left, const void *right) {
  const raw_range *a = &(*(draft *const *)left)->range;
  const raw_range *b = &(*(draft *const *)right)->range;
  return a->begin != b->begin ? (a->begin > b->begin) - (a->begin < b->begin)
                              : (a->end > b->end) - (a->end < b->end);
}

// The text of a range with the fix's edits in it made, or NULL if they overlap.
static GString *edited_text(const fix *all, raw_range range) {
  g_autoptr(GPtrArray) inside = g_ptr_array_new();
  for (size_t i = 0; i < all->count; i++)
    if (lies_in(all->drafts[i].range, range))
      g_ptr_array_add(inside, &all->drafts[i]);
  g_ptr_array_sort(inside, compare_drafts);
  g_autoptr(GString) text = g_string_new("");
  for (guint i = 0; i < inside->len; i++) {
    const draft *each = inside->pdata[i];
    if (each->range.begin < range.begin)
      return NULL;
    g_string_append_len(text, characters_of_file(range), each->range.begin - range.begin);
    g_string_append_len(text, each->text->str, (gssize)each->text->len);
    range.begin = each->range.end;
  }
  g_string_append_len(text, characters_of_file(range), range.end - range.begin);
  return g_steal_pointer(&text);
}

// If the edit gives a binary operator another one, the new text of the whole, with the parentheses
// that its operands now need. NULL if they need none.
static GString *with_new_operator(const fix *all, const draft *self, const code_piece *whole) {
  g_auto(snippet) code = snippet_scan(self->text->str, self->text->len);
  if (!node_is(whole->node, NODE_BinaryOperator) || code.count != 1 || !code.tokens->precedence)
    return NULL;
  code_pieces parts = code_map_from(range_of(whole));
  code_pieces later = code_map_from((raw_range){self->range.end, whole->end, false});
  if (parts.count < 3 || later.count == 0 || later.items->end != whole->end ||
      parts.items[1].begin != whole->begin || parts.items[1].end > self->range.begin)
    return NULL;
  g_autoptr(GString) left = edited_text(all, range_of(&parts.items[1]));
  g_autoptr(GString) between =
      edited_text(all, (raw_range){parts.items[1].end, later.items->begin, false});
  g_autoptr(GString) right = edited_text(all, range_of(later.items));
  if (!left || !between || !right)
    return NULL;
  bool is_changed = text_enclose(left, binding_of_operand(code.tokens->precedence, true));
  is_changed |= text_enclose(right, binding_of_operand(code.tokens->precedence, false));
  g_string_append(g_string_append(left, between->str), right->str);
  return is_changed ? g_steal_pointer(&left) : NULL;
}

// The body of an `if` or a loop, if the edit inserts a statement ahead of it.
static const code_piece *body_after(const draft *self) {
  if (self->range.begin != self->range.end)
    return NULL;
  code_pieces later = code_map_from((raw_range){self->range.begin, UINT32_MAX, false});
  if (later.count == 0 || later.items->begin != self->range.begin || later.items->need < BINDS_BODY)
    return NULL;
  g_auto(snippet) code = snippet_scan(self->text->str, self->text->len);
  return snippet_is_statement(&code) ? later.items : NULL;
}

// The same for a statement after it. An `if` ends where its body does, so the plugin must have
// asked for the body's end, unless the text goes ahead of the body's `;` and starts with one.
static const code_piece *body_before(const draft *self) {
  if (self->range.begin != self->range.end)
    return NULL;
  g_auto(snippet) code = snippet_scan(self->text->str, self->text->len);
  raw_location start = source_start_of_end(self->range.end);
  const code_piece *body =
      start ? code_map_exact((raw_range){start, self->range.end, false}) : NULL;
  if (!is_statement(body) && snippet_kind(&code, 0) == TOKEN_semi)
    body = code_map_around(self->range);
  return is_statement(body) && body->need >= BINDS_BODY && snippet_is_statement(&code) ? body
                                                                                       : NULL;
}

// Edits of a part can change how the code around them binds. They then become one edit of it.
static void fit_part(const fix *all, draft *self) {
  const code_piece *body = body_after(self) ?: body_before(self);
  const code_piece *whole = body ?: code_map_around(self->range);
  if (!body && (!piece_is_expression(whole) || whole->role == CODE_CALLEE))
    return;
  g_autoptr(GString) text = body ? NULL : with_new_operator(all, self, whole);
  bool has_new_operands = text != NULL;
  if (!text && whole->need > BINDS_ASSIGNMENT)
    text = edited_text(all, range_of(whole));
  bool is_enclosed = text && text_enclose(text, whole->need);
  if (!is_enclosed && !has_new_operands)
    return;
  for (draft *each = all->drafts; each < all->drafts + all->count; each++)
    if (lies_in(each->range, range_of(whole)))
      *each =
          (draft){{whole->end, whole->end, false}, g_string_truncate(each->text, 0), whole, false};
  *self = (draft){range_of(whole), g_string_assign(self->text, text->str), whole, is_enclosed};
}

// A `//` comment at the end of the new text must not swallow the rest of the line.
static void end_comment(draft *self) {
  const char *end = self->text->str + self->text->len;
  lexeme last = engine_lexeme_at(self->text->str, end);
  while (last.start < last.end && last.end < end)
    last = engine_lexeme_at(last.end, end);
  if (last.kind != LEXEME_COMMENT || last.start[1] != '/')
    return;
  const char *rest = characters_of_file(self->range) + (self->range.end - self->range.begin);
  size_t length = strcspn(rest, "\r\n");
  if (strspn(rest, " \t") < length)
    g_string_append(self->text, rest[length] == '\r' ? "\r\n" : "\n");
}

// `a-` and `-1` must not become `a--1`.
static void keep_apart(draft *self) {
  const char *old = characters_of_file(self->range);
  if (self->text->len == 0 || self->range.begin == self->range.end)
    return;
  if (characters_would_merge(self->text->str[self->text->len - 1],
                             old[self->range.end - self->range.begin]))
    g_string_append_c(self->text, ' ');
  if (engine_source_position_of(self->range.begin).offset > 0 &&
      characters_would_merge(old[-1], *self->text->str))
    g_string_prepend_c(self->text, ' ');
}

// What the plugin has read of the code that the fix replaces. It may have moved to another edit.
static GArray *movable_code(const fix *all) {
  GArray *reads = borrowed_recently();
  for (guint i = reads->len; i-- > 0;) {
    bool is_replaced = false;
    for (size_t k = 0; k < all->count && !is_replaced; k++)
      is_replaced = lies_in(g_array_index(reads, borrowed, i).source, all->drafts[k].range);
    if (!is_replaced)
      g_array_remove_index_fast(reads, i);
  }
  return reads;
}

static GArray *candidates_for(const draft *self, const GArray *movable) {
  GArray *candidates = borrowed_within(self->range);
  const char *file = engine_source_position_of(self->range.begin).text;
  for (guint i = 0; i < movable->len; i++)
    if (engine_source_position_of(g_array_index(movable, borrowed, i).source.begin).text == file)
      g_array_append_vals(candidates, &g_array_index(movable, borrowed, i), 1);
  return candidates;
}

static bool replaces_statements(const draft *self) {
  code_pieces inside = code_map_from(self->range);
  return inside.count && is_statement(inside.items) && inside.items->begin == self->range.begin &&
         inside.items->end <= self->range.end;
}

static bool replaces_declarations(const draft *self) {
  size_t size = self->range.end - self->range.begin;
  const char *text = characters_of_file(self->range);
  return size > 1 && (text[size - 1] == ';' || text[size - 1] == '}') &&
         !code_map_around(self->range);
}

static const edit_shape *shape_of(const draft *self, const GArray *movable) {
  g_auto(snippet) code = snippet_scan(self->text->str, self->text->len);
  g_autoptr(GArray) candidates = candidates_for(self, movable);
  g_autoptr(GArray) found = borrowed_find(&code, candidates);
  g_autoptr(GArray) reuses = g_array_new(false, false, sizeof(reuse));
  for (guint i = 0; i < found->len; i++) {
    const borrowed *each = &g_array_index(found, borrowed, i);
    bool is_all = self->piece && each->first == 0 && each->end == code.count;
    reuse taken = {engine_source_position_of(each->source.begin).offset,
                   each->source.end - each->source.begin, code.tokens[each->first].offset,
                   is_all        ? self->piece->need
                   : each->piece ? snippet_need(&code, each->first, each->end)
                                 : BINDS_NONE};
    // `c * a + b` has the text of `a + b`, but not that expression.
    g_autoptr(GString) copy = g_string_new_len(code.text + taken.at, taken.length);
    if (!text_enclose(copy, taken.need))
      g_array_append_val(reuses, taken);
  }
  edit_shape shape = {.kind = self->piece || replaces_statements(self) ? EDIT_CODE : EDIT_TEXT,
                      .is_enclosed = self->is_enclosed};
  if (shape.kind == EDIT_TEXT && reuses->len == 0)
    return NULL;
  shape.reuses = g_array_steal(reuses, &shape.reuse_count);
  return g_memdup2(&shape, sizeof shape);
}

static draft draft_of(const fixit *given) {
  source_position at = engine_source_position_of(given->range.begin);
  draft self = {.range = given->range,
                .text = text_for_source(given->text, given->size, at.text, at.size, at.offset)};
  operands_fit(self.text, self.range);
  return self;
}

// Of fixit, by their first location.
static GHashTable *fitted_elsewhere(void) {
  static const task_local_type TABLE = {sizeof(GHashTable *), unit_release_table};
  return unit_table(&TABLE, g_free);
}

void fixit_note_fitted(fixit fitted) {
  g_hash_table_insert(fitted_elsewhere(), GUINT_TO_POINTER(fitted.range.begin),
                      g_memdup2(&fitted, sizeof fitted));
}

static bool are_fitted(fixit *fixits, size_t count) {
  for (fixit *each = fixits; each < fixits + count; each++) {
    const fixit *known =
        g_hash_table_lookup(fitted_elsewhere(), GUINT_TO_POINTER(each->range.begin));
    if (!known || known->range.end != each->range.end || known->size != each->size ||
        memcmp(known->text, each->text, each->size) != 0)
      return false;
    each->shape = known->shape;
  }
  return true;
}

void fixits_fit(fixit *fixits, size_t count) {
  if (current_task && current_task->kind == TASK_PROJECT && are_fitted(fixits, count))
    return;
  g_autofree draft *drafts = g_new(draft, count);
  const fix all = {drafts, count};
  for (size_t i = 0; i < count; i++)
    drafts[i] = draft_of(&fixits[i]);
  for (size_t i = 0; i < count; i++) {
    fit_whole(&all, &drafts[i]);
    end_comment(&drafts[i]);
  }
  for (size_t i = 0; i < count; i++)
    if (!drafts[i].piece)
      fit_part(&all, &drafts[i]);
  g_autoptr(GArray) movable = findings_are_kept() ? movable_code(&all) : NULL;
  for (size_t i = 0; i < count; i++) {
    draft *each = &drafts[i];
    if (each->piece)
      keep_apart(each);
    fixits[i].shape = movable ? shape_of(each, movable) : NULL;
    if (each->text->len == 0 &&
        (is_statement(each->piece) || replaces_statements(each) || replaces_declarations(each)))
      widen_to_line(each);
    fixits[i].range = each->range;
    fixits[i].size = each->text->len;
    fixits[i].text = result_text(each->text->str, each->text->len);
    g_string_free(each->text, true);
  }
}
