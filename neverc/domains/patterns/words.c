#include "domains/patterns/words.h"

#include "engine/patterns.h"
#include "host/results.h"

// Parsing and matching recurse on a pattern.
enum { MAX_WORDS = 1000, MAX_NESTING = 64 };

// Lists of words, each with a space on both sides.
static const char TAGS[] = " struct union enum ";
static const char QUALIFIERS[] = " const volatile restrict ";
static const char STORAGE[] = " static extern register ";
static const char TYPES[] =
    " void char short int long float double signed unsigned _Bool __int128 ";
static const char HEADS[] = " if while for switch ";
static const char STATEMENTS[] =
    " if else while for switch do case default return break continue goto ";

static bool is_among(const char *text, const char *list) {
  size_t length = strlen(text);
  for (const char *at = list; length && (at = strstr(at + 1, text));)
    if (at[-1] == ' ' && at[length] == ' ')
      return true;
  return false;
}

NevercStatus fail_in_pattern(const char *text, const char *at, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *message = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  const char *line = at;
  while (line > text && line[-1] != '\n')
    line--;
  g_autofree char *shown = g_strdelimit(g_strndup(line, strcspn(line, "\r\n")), "\t", ' ');
  return fail(NEVERC_STATUS_INVALID_ARGUMENT, "bad pattern: %s\n    %s\n    %*s^", message, shown,
              (int)g_utf8_strlen(line, at - line), "");
}

lexeme token_from(const char *start, const char *end) {
  lexeme next = engine_lexeme_at(start, end);
  while (next.kind == LEXEME_COMMENT)
    next = engine_lexeme_at(next.end, end);
  return next;
}

const char *tokens_joined(const char *start, const char *stop, const char *end) {
  GString *joined = g_string_new(NULL);
  for (lexeme each = token_from(start, end); each.kind != LEXEME_END && each.start < stop;
       each = token_from(each.end, end)) {
    g_string_append(joined, joined->len ? " " : "");
    g_string_append_len(joined, each.start, each.end - each.start);
  }
  return result_take(g_string_free(joined, false));
}

int variable_find(const variable_table *table, const char *name) {
  for (size_t i = 0; i < table->count; i++)
    if (g_str_equal(table->items[i].name, name))
      return (int)i;
  return -1;
}

typedef struct scanner {
  const char *text, *end;
  bool is_type;
  variable_table *table;
  GArray *words;
  lexeme next;
  // The indices of the brackets that are open.
  int open[MAX_NESTING], depth;
} scanner;

static const word *word_at(const GArray *words, int index) {
  static const word NONE = {.text = "", .bracket = -1};
  return index >= 0 && (guint)index < words->len ? &g_array_index(words, word, index) : &NONE;
}

static const word *back(const scanner *self, int steps) {
  return word_at(self->words, (int)self->words->len - steps);
}

static const char *text_of(lexeme token) {
  return g_intern_string(result_text(token.start, token.end - token.start));
}

static lexeme take(scanner *self) {
  lexeme taken = self->next;
  self->next = token_from(taken.end, self->end);
  return taken;
}

static int innermost(const scanner *self) {
  return self->depth ? self->open[self->depth - 1] : -1;
}

static bool is_block(const word *bracket) {
  return *bracket->text == '{' && bracket->starts_statement;
}

static bool ends_label(const scanner *self) {
  int steps = 2;
  while (*back(self, steps)->text && !back(self, steps)->starts_statement)
    steps++;
  return steps == 2 || g_str_equal(back(self, steps)->text, "case");
}

static bool is_at_statement(const scanner *self) {
  const word *last = back(self, 1);
  if (self->is_type || (self->depth && !is_block(word_at(self->words, innermost(self)))))
    return false;
  switch (*last->text) {
  case '\0':
  case ';':
  case '{': return true;
  case '}': return is_block(word_at(self->words, last->bracket));
  case ')': return is_among(word_at(self->words, last->bracket - 1)->text, HEADS);
  case ':': return ends_label(self);
  default: return is_among(last->text, " else do ");
  }
}

static void add(scanner *self, const char *text, const char *origin, const term *meaning) {
  word added = {g_intern_string(text), origin, meaning, .starts_statement = is_at_statement(self),
                .bracket = innermost(self)};
  g_array_append_val(self->words, added);
}

static const term *kept(term model) {
  return g_memdup2(&model, sizeof model);
}

static const term *name_term(const char *name) {
  return kept((term){TERM_NAME, .label = {AST_VALUE_NAME, .text = g_intern_string(name)}});
}

static NevercStatus variable_term(scanner *self, const char *name, term_form form,
                                  const term **result) {
  bool is_anonymous = is_among(name, " _ ... ");
  int index = is_anonymous ? -1 : variable_find(self->table, name);
  if (index < 0 && self->table->count == MAX_VARIABLES)
    return fail_in_pattern(self->text, self->next.start, "more than %d metavariables",
                           MAX_VARIABLES);
  if (index < 0) {
    index = (int)self->table->count++;
    self->table->items[index].name = g_intern_string(name);
  }
  self->table->items[index].uses++;
  *result = kept((term){form, .variable = index});
  return OK;
}

// Reads `name`, `$name`, `$name...` or `...`.
static NevercStatus read_name(scanner *self, const char **name, const term **meaning) {
  lexeme token = take(self);
  *name = text_of(token);
  if (**name != '$' && **name != '.') {
    *meaning = name_term(*name);
    return OK;
  }
  bool is_run = **name == '.' || (lexeme_is(self->next, "...") && self->next.start == token.end);
  if (is_run && **name == '$')
    take(self);
  return variable_term(self, *name + (**name == '$'), is_run ? TERM_RUN : TERM_VARIABLE, meaning);
}

// Whether a name that starts a statement is all of it, although no semicolon follows.
static bool lacks_semicolon(const scanner *self, const term *meaning) {
  const char *next = text_of(self->next);
  if (meaning->form != TERM_VARIABLE)
    return meaning->form == TERM_RUN && *next != ';' && (*next || self->words->len > 1);
  if (self->next.kind == LEXEME_END)
    return self->words->len > 1;
  return is_among(next, " { } ... ") || is_among(next, STATEMENTS) ||
         (self->next.kind == LEXEME_WORD && lexeme_is(token_from(self->next.end, self->end), "("));
}

static NevercStatus add_name(scanner *self) {
  const char *origin = self->next.start, *name;
  const term *meaning = &(term){};
  TRY(read_name(self, &name, &meaning));
  bool is_whole_head = meaning->form == TERM_RUN && g_str_equal(back(self, 2)->text, "for") &&
                       lexeme_is(self->next, ")");
  add(self, name, origin, meaning);
  if (back(self, 1)->starts_statement && lacks_semicolon(self, meaning))
    add(self, ";", origin, NULL);
  for (int clause = 1; is_whole_head && clause < 3; clause++) {
    TRY(variable_term(self, "_", TERM_RUN, &meaning));
    add(self, ";", origin, NULL);
    add(self, "...", origin, meaning);
  }
  return OK;
}

// The parser knows no struct's fields, so `struct name` becomes one name for an unchecked type.
static NevercStatus add_tag(scanner *self) {
  lexeme keyword = take(self);
  if (self->next.kind != LEXEME_WORD)
    return fail_in_pattern(self->text, self->next.start, "expected a name");
  const char *name;
  term tag = {TERM_TAG_TYPE, .label = {AST_VALUE_NAME, .text = text_of(keyword)}, .count = 1};
  TRY(read_name(self, &name, &tag.parts));
  add(self, result_printf("%s %s", tag.label.text, name), keyword.start, kept(tag));
  return OK;
}

static bool is_specifier(const char *text) {
  return is_among(text, TYPES) || is_among(text, TAGS) || is_among(text, QUALIFIERS);
}

// Only a macro takes a type as an argument. The type becomes one name, for that very text.
static bool add_type_argument(scanner *self) {
  if (!is_among(back(self, 1)->text, " ( , ") ||
      !word_at(self->words, innermost(self) - 1)->meaning)
    return false;
  lexeme last = self->next, after = last;
  while ((after.kind == LEXEME_WORD && *after.start != '$') || lexeme_is(after, "*")) {
    last = after;
    after = token_from(after.end, self->end);
  }
  if (!is_among(text_of(after), " ) , ") ||
      !(is_specifier(text_of(self->next)) || lexeme_is(last, "*")))
    return false;
  const char *text = tokens_joined(self->next.start, after.start, self->end);
  add(self, result_printf("<%s>", text), self->next.start, name_term(text));
  self->next = after;
  return true;
}

// `each(x) body` becomes `for (; MARK; each(x)) body`.
static void mark_macro_loop(scanner *self, int name) {
  const char *origin = word_at(self->words, name)->origin;
  word head[] = {{"for", origin, .starts_statement = true},
                 {"(", .origin = origin},
                 {";", .origin = origin},
                 {MACRO_LOOP_MARK, origin, .meaning = name_term(MACRO_LOOP_MARK)},
                 {";", .origin = origin}};
  g_array_insert_vals(self->words, name, head, G_N_ELEMENTS(head));
  for (guint i = name + G_N_ELEMENTS(head); i < self->words->len; i++) {
    word *moved = &g_array_index(self->words, word, i);
    moved->starts_statement = false;
    moved->bracket += moved->bracket > name ? G_N_ELEMENTS(head) : 0;
  }
  word close = {")", origin, .bracket = name + 1};
  g_array_append_val(self->words, close);
}

static NevercStatus add_closing(scanner *self, lexeme token) {
  int opening = innermost(self);
  const char *pair = self->depth ? strchr("()[]{}", *word_at(self->words, opening)->text) : NULL;
  if (!pair)
    return fail_in_pattern(self->text, token.start, "nothing opens this '%c'", *token.start);
  if (pair[1] != *token.start)
    return fail_in_pattern(self->text, token.start, "expected '%c'", pair[1]);
  add(self, text_of(token), token.start, NULL);
  self->depth--;
  const word *head = word_at(self->words, opening - 1);
  if (*pair == '(' && head->meaning && head->starts_statement &&
      (lexeme_is(self->next, "{") || *self->next.start == '$'))
    mark_macro_loop(self, opening - 1);
  return OK;
}

static NevercStatus add_punctuator(scanner *self) {
  lexeme token = take(self);
  if (strchr(")]}", *token.start))
    return add_closing(self, token);
  if (!strchr("([{.-+&*~!/%<>=^|?:;,", *token.start))
    return fail_in_pattern(self->text, token.start, "%s",
                           strchr("\"'", *token.start) ? "the literal does not end"
                                                       : "this has no place in a pattern");
  add(self, text_of(token), token.start, NULL);
  if (!strchr("([{", *token.start))
    return OK;
  if (self->depth == MAX_NESTING)
    return fail_in_pattern(self->text, token.start, "more than %d levels of brackets", MAX_NESTING);
  self->open[self->depth++] = (int)self->words->len - 1;
  return OK;
}

static NevercStatus add_next(scanner *self) {
  const char *text = text_of(self->next);
  if (self->next.kind == LEXEME_LITERAL) {
    add(self, text, take(self).start, NULL);
    return OK;
  }
  if (*text == '$' && !g_ascii_isalpha(text[1]) && text[1] != '_')
    return fail_in_pattern(self->text, self->next.start, "expected a name after '$'");
  if (self->next.kind != LEXEME_WORD)
    return g_str_equal(text, "...") ? add_name(self) : add_punctuator(self);
  if (add_type_argument(self))
    return OK;
  if (is_among(text, TAGS))
    return add_tag(self);
  text = g_str_equal(text, "bool") ? "_Bool" : text;
  if (!engine_pattern_is_keyword(text))
    return add_name(self);
  if (!is_specifier(text) && !is_among(text, STORAGE) && !is_among(text, STATEMENTS) &&
      !is_among(text, " sizeof _Alignof "))
    return fail_in_pattern(self->text, self->next.start, "a pattern cannot use '%s'", text);
  add(self, text, take(self).start, NULL);
  return OK;
}

NevercStatus words_of(const char *text, bool is_type, variable_table *table, GArray *words) {
  scanner self = {text, text + strlen(text), is_type, table, .words = words};
  self.next = token_from(text, self.end);
  if (self.next.kind == LEXEME_END)
    return fail_in_pattern(text, text, "it is empty");
  while (self.next.kind != LEXEME_END) {
    if (words->len > MAX_WORDS)
      return fail_in_pattern(text, self.next.start, "more than %d tokens", MAX_WORDS);
    TRY(add_next(&self));
  }
  if (is_at_statement(&self) && !is_among(back(&self, 1)->text, " ; { } : "))
    return fail_in_pattern(text, self.end, "expected a statement, '...' or ';'");
  const word *unclosed = word_at(words, innermost(&self));
  return self.depth
             ? fail_in_pattern(text, unclosed->origin, "nothing closes this '%s'", unclosed->text)
             : OK;
}

// This only spares the parser the readings that cannot work.
name_role words_role_at(const GArray *words, int index, bool is_type) {
  const word *self = &g_array_index(words, word, index), *next = word_at(words, index + 1);
  const word *last = word_at(words, index - 1), *head = word_at(words, index - 2);
  if (self->meaning->form == TERM_TAG_TYPE)
    return NAME_IS_TYPE;
  bool is_qualified = is_among(last->text, QUALIFIERS) || is_among(last->text, STORAGE);
  bool in_parentheses =
      *last->text == '(' && !head->meaning && !is_among(head->text, " if while switch ");
  if (self->meaning->form == TERM_RUN ||
      !(is_qualified || in_parentheses || self->starts_statement || index == 0))
    return NAME_IS_VALUE;
  if (next->meaning || is_among(next->text, QUALIFIERS) || (is_type && index == 0))
    return NAME_IS_TYPE;
  bool may_end_type = self->starts_statement ? g_str_equal(next->text, "*")
                                             : !*next->text || is_among(next->text, " * ) [ ");
  return may_end_type ? NAME_MAY_BE_TYPE : NAME_IS_VALUE;
}
