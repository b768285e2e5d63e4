// From a pattern's words to its terms. Clang parses the words as the body of a function in which
// every name is declared, as a value or as a type, with a type that fits everywhere. Each use of a
// name gets a spelling of its own, so that Clang finds no declarations in conflict.
#include "domains/patterns/shapes.h"
#include "domains/patterns/words.h"
#include "engine/patterns.h"

// Each of these doubles the work of parsing.
enum { MAX_AMBIGUOUS_NAMES = 10 };

typedef struct reader {
  const char *text;
  bool is_type;
  GArray *words;
  // One for each word.
  name_role *roles;
  // Of the attempt under way: where each word ends in the function's text, and where that starts.
  size_t *ends;
  raw_location start;
  pattern_error error;
  GArray *found;
} reader;

static const word *word_at(const reader *self, size_t index) {
  return &g_array_index(self->words, word, index);
}

static term refuse(reader *self, const ast_node *node, const char *what) {
  if (!self->error.message)
    self->error = (pattern_error){g_strconcat("a pattern cannot hold ", what, NULL),
                                  node_value(node, AST_RANGE).range.begin - self->start};
  return (term){};
}

static term with_parts(term self, const term *parts, size_t count) {
  self.parts = g_memdup2(parts, count * sizeof *parts);
  self.count = count;
  return self;
}

// The spelling is "$INDEX$ATTEMPT".
static term term_of_name(const reader *self, const char *spelling) {
  return *spelling == '$' ? *word_at(self, strtoul(spelling + 1, NULL, 10))->meaning : (term){};
}

static term term_of_type(reader *self, const ast_type *type, const ast_node *owner) {
  term result = {};
  bool is_array = type_flag(type, AST_IS_ARRAY);
  if (type_typedef_name(type)) {
    result = term_of_name(self, type_typedef_name(type));
  } else if (type_builtin_name(type)) {
    result = (term){TERM_BUILTIN_TYPE,
                    .label = {AST_VALUE_NAME, .text = g_intern_string(type_builtin_name(type))}};
  } else if (is_array || type_flag(type, AST_IS_POINTER)) {
    term inner =
        term_of_type(self, type_value(type, is_array ? AST_ELEMENT : AST_POINTEE).type, owner);
    result = with_parts((term){is_array ? TERM_ARRAY_TYPE : TERM_POINTER_TYPE,
                               .label = type_value(type, AST_LENGTH)},
                        &inner, 1);
  } else {
    return refuse(self, owner, "a function's type");
  }
  result.qualifiers = is_array ? 0 : type_qualifiers(type);
  return result;
}

static term term_of_code(reader *self, code part, const ast_node *owner);

static term block_of(const term *statements, size_t count) {
  return with_parts((term){TERM_NODE, NODE_CompoundStmt, .is_statement = true}, statements, count);
}

static term term_of_node(reader *self, ast_node *node) {
  node = node_unwrapped(node);
  if (node_kind_of(node) == NODE_DeclRefExpr)
    return term_of_name(self, node_name(node));
  shape form = shape_of(node);
  if (form.kind == NODE_NONE)
    return refuse(self, node, result_printf("a %s", node_kind_text(node)));
  if (form.label.kind == AST_VALUE_TEXT || form.label.kind == AST_VALUE_INTEGER)
    form.label.text = g_memdup2(form.label.text, form.label.size + 1);
  term *parts = result_alloc(form.parts.count * sizeof *parts);
  for (size_t i = 0; i < form.parts.count; i++) {
    parts[i] = term_of_code(self, form.parts.items[i], node);
    // As a body, `...` is the statements of that body.
    if (parts[i].form == TERM_RUN && parts[i].is_statement && form.kind != NODE_CompoundStmt)
      parts[i] = block_of(&parts[i], 1);
  }
  if (form.kind == NODE_ForStmt && parts->form == TERM_NAME &&
      g_str_equal(parts->label.text, MACRO_LOOP_MARK))
    return with_parts((term){.form = TERM_MACRO_LOOP}, parts + 2, 2);
  return with_parts((term){TERM_NODE, form.kind, .label = form.label}, parts, form.parts.count);
}

static term term_of_code(reader *self, code part, const ast_node *owner) {
  term result = part.form == CODE_NODE   ? term_of_node(self, part.node)
                : part.form == CODE_TYPE ? term_of_type(self, part.type, owner)
                : part.form == CODE_TEXT ? term_of_name(self, part.text)
                                         : (term){};
  result.is_statement = part.is_statement;
  return result;
}

static ast_node *last_part(ast_node *node) {
  code_list parts = shape_of(node).parts;
  return parts.items[parts.count - 1].node;
}

static bool is_expression(const term *self) {
  return self->form == TERM_NODE ? node_kind_is(self->kind, NODE_Expr)
                                 : self->form != TERM_MACRO_LOOP;
}

static term term_of_block(reader *self, ast_node *block) {
  term all = term_of_node(self, block);
  all.is_statement = true;
  // The semicolon that was added may be a statement of its own.
  if (all.count > 1 && term_is(&all.parts[all.count - 1], NODE_NullStmt)) {
    all.count--;
  } else if (all.count == 1 && is_expression(all.parts)) {
    all = *all.parts;
    all.is_statement = false;
  }
  return all;
}

static void read_function(void *data, ast_node *function, raw_location start) {
  reader *self = data;
  self->start = start;
  ast_node *block = last_part(last_part(last_part(node_part(function, AST_BODY))));
  term whole = self->is_type
                   ? term_of_type(self, node_value(last_part(block), AST_WRITTEN_TYPES).type, block)
                   : term_of_block(self, block);
  if (whole.is_statement && whole.count == 0)
    refuse(self, block, "only a type");
  if (whole.form == TERM_RUN ||
      (whole.is_statement && whole.count == 1 && whole.parts->form == TERM_RUN))
    refuse(self, block, "only '...'");
  if (!self->error.message)
    g_array_append_val(self->found, whole);
}

static const char *spelling_of(const reader *self, guint index, unsigned attempt) {
  const word *each = word_at(self, index);
  return each->meaning ? result_printf("$%u$%u", index, attempt) : each->text;
}

// `types` has a bit for each of the ambiguous names.
static void try_reading(reader *self, guint types) {
  static unsigned attempt;
  g_autoptr(GString) source = g_string_new(NULL);
  g_autoptr(GString) body = g_string_new(self->is_type ? "__builtin_types_compatible_p(" : "");
  g_string_printf(source, PATTERN_ANY_TYPE " $$%u(void) { ", ++attempt);
  for (guint i = 0; i < self->words->len; i++) {
    const char *spelling = spelling_of(self, i, attempt);
    self->ends[i] = g_string_append(g_string_append_c(body, ' '), spelling)->len;
    bool is_type = self->roles[i] == NAME_MAY_BE_TYPE ? types & 1 : self->roles[i] == NAME_IS_TYPE;
    types >>= self->roles[i] == NAME_MAY_BE_TYPE;
    if (word_at(self, i)->meaning)
      g_string_append_printf(source, "%s" PATTERN_ANY_TYPE " %s; ", is_type ? "typedef " : "",
                             spelling);
  }
  g_string_append(source, "for (;;) switch (0) {");
  for (guint i = 0; i < self->words->len; i++)
    self->ends[i] += source->len;
  g_string_append(g_string_append(source, body->str), self->is_type ? ", int); } }" : "; } }");
  self->error = (pattern_error){};
  pattern_error refusal = engine_pattern_parse(source->str, read_function, self);
  if (!refusal.message)
    return;
  g_string_assign(body, refusal.message);
  g_free(refusal.message);
  for (guint i = 0; strchr(body->str, '$') && i < self->words->len; i++)
    g_string_replace(body, spelling_of(self, i, attempt), word_at(self, i)->text, 0);
  self->error = (pattern_error){g_strdup(body->str), refusal.offset};
}

// The parser points just past a token to say that something should follow it.
static const char *origin_of_error(const reader *self) {
  guint index = 0;
  while (index < self->words->len && self->ends[index] <= self->error.offset)
    index++;
  return index < self->words->len ? word_at(self, index)->origin : strchr(self->text, '\0');
}

// Without any reading, the error is that of the one which got furthest.
static NevercStatus try_readings(reader *self) {
  self->roles = result_alloc(self->words->len * sizeof *self->roles);
  self->ends = result_alloc(self->words->len * sizeof *self->ends);
  guint ambiguous = 0;
  for (guint i = 0; i < self->words->len; i++) {
    if (word_at(self, i)->meaning)
      self->roles[i] = words_role_at(self->words, (int)i, self->is_type);
    ambiguous += self->roles[i] == NAME_MAY_BE_TYPE;
  }
  if (ambiguous > MAX_AMBIGUOUS_NAMES)
    return fail_in_pattern(self->text, self->text,
                           "more than %d names could be either types or values",
                           MAX_AMBIGUOUS_NAMES);
  const char *furthest = NULL, *message = NULL;
  for (guint types = 0; types < 1U << ambiguous; types++) {
    try_reading(self, types);
    if (self->error.message && (!furthest || origin_of_error(self) > furthest)) {
      furthest = origin_of_error(self);
      message = result_string(self->error.message);
    }
    g_free(self->error.message);
  }
  return self->found->len ? OK : fail_in_pattern(self->text, furthest, "%s", message);
}

static NevercStatus read_all(const char *text, bool is_type, variable_table *table,
                             readings *result) {
  g_autoptr(GArray) words = g_array_new(false, false, sizeof(word));
  g_autoptr(GArray) found = g_array_new(false, false, sizeof(term));
  TRY(words_of(text, is_type, table, words));
  TRY(try_readings(&(reader){text, is_type, words, .found = found}));
  // What reads as an expression, such as `$a * $b`, is no declaration without its semicolon.
  bool is_statement = true;
  for (guint i = 0; i < found->len; i++)
    is_statement &= g_array_index(found, term, i).is_statement;
  *result = (readings){.items = g_new(term, found->len)};
  for (guint i = 0; i < found->len; i++)
    if (g_array_index(found, term, i).is_statement == is_statement)
      result->items[result->count++] = g_array_index(found, term, i);
  return OK;
}

NevercStatus readings_of_code(const char *text, variable_table *table, readings *result) {
  return read_all(text, false, table, result);
}

NevercStatus readings_of_type(const char *text, variable_table *table, readings *result) {
  return read_all(text, true, table, result);
}
