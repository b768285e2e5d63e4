#include "domains/diagnostics/written_names.h"

#include "domains/diagnostics/snippets.h"
#include "engine/renaming.h"

// Attributes and OpenMP clauses with words of their own, which name nothing in the program.
static const char FIRST_IS_KEYWORD[] = " format __format__ mode __mode__ access __access__ "
                                       "availability ownership_returns ownership_takes "
                                       "ownership_holds ";
static const char ALL_ARE_KEYWORDS[] =
    " default proc_bind order bind critical defaultmap device_type at severity vectorize "
    "interleave unroll distribute pipeline vectorize_predicate ";
static const char KEYWORDS_BEFORE_COLON[] =
    " reduction in_reduction task_reduction map depend if lastprivate allocate to from device "
    "grainsize num_tasks ";
static const char SYMBOL_ATTRIBUTES[] = " alias __alias__ ifunc __ifunc__ weakref __weakref__ ";

typedef struct scanner {
  name_index *index;
  snippet code;
  raw_location start;
  // For each token, the bracket that it is in, or SIZE_MAX.
  size_t *openers;
  // The parameters of the macro that is being read, from `first` to before `end`.
  struct {
    size_t first, end;
  } parameters;
  const word *in_macro;
} scanner;

static void scan_text(name_index *index, const char *text, size_t size, raw_location start,
                      const scanner *pragma_owner);

static token_kind kind_at(const scanner *self, size_t i) {
  return snippet_kind(&self->code, i);
}

static bool is_word(const scanner *self, size_t i, const char *words) {
  return snippet_is_word(&self->code, i, words);
}

static const char *text_at(const scanner *self, size_t i) {
  return self->code.text + self->code.tokens[i].offset;
}

static raw_location location_at(const scanner *self, size_t i) {
  return self->start + self->code.tokens[i].offset;
}

// Whether the token is directly inside the brackets after one of these words.
static bool is_argument_of(const scanner *self, size_t i, const char *words) {
  return i < self->code.count && self->openers[i] != SIZE_MAX &&
         is_word(self, self->openers[i] - 1, words);
}

static void add(const scanner *self, const char *text, size_t length, written_name name) {
  name.location = self->start + (text - self->code.text);
  name.viewpoint = name.viewpoint ?: name.location;
  name.in_macro = self->in_macro;
  g_array_append_val(name_index_word(self->index, text, length)->written, name);
}

static void add_token(const scanner *self, size_t i, written_name name) {
  add(self, text_at(self, i), self->code.tokens[i].length, name);
}

static bool is_parameter(const scanner *self, size_t i) {
  const text_token *tokens = self->code.tokens;
  for (size_t k = self->parameters.first; k < self->parameters.end; k++)
    if (tokens[k].length == tokens[i].length &&
        memcmp(text_at(self, k), text_at(self, i), tokens[i].length) == 0)
      return true;
  return false;
}

static bool names_attribute(const scanner *self, size_t i) {
  size_t open = i < self->code.count ? self->openers[i] : SIZE_MAX;
  return open != SIZE_MAX && kind_at(self, open - 1) == kind_at(self, open) &&
         (kind_at(self, open) == TOKEN_l_square ||
          is_word(self, open - 2, " __attribute__ __attribute "));
}

static bool names_nothing(const scanner *self, size_t i) {
  bool is_asm_operand = kind_at(self, i - 1) == TOKEN_l_square &&
                        kind_at(self, i + 1) == TOKEN_r_square &&
                        kind_at(self, i + 2) == TOKEN_string_literal;
  return is_parameter(self, i) || is_asm_operand || names_attribute(self, i) ||
         kind_at(self, i - 1) == TOKEN_hashhash || kind_at(self, i + 1) == TOKEN_hashhash ||
         (kind_at(self, i - 1) == TOKEN_l_paren && is_word(self, i - 2, FIRST_IS_KEYWORD) &&
          names_attribute(self, i - 2));
}

static name_space space_at(const scanner *self, size_t i) {
  token_kind before = kind_at(self, i - 1);
  if (before == TOKEN_period || before == TOKEN_arrow ||
      (before == TOKEN_comma && is_argument_of(self, i, " offsetof __builtin_offsetof ")))
    return SPACE_MEMBER;
  if (is_word(self, i - 1, " struct union enum "))
    return SPACE_TAG;
  bool is_label = kind_at(self, i + 1) == TOKEN_colon && before != TOKEN_question &&
                  self->code.tokens[i].starts_line;
  return is_label || is_word(self, i - 1, " goto ") ? SPACE_LABEL : SPACE_ORDINARY;
}

// NOLINTNEXTLINE(misc-no-recursion): the text of a _Pragma has no _Pragma.
static void scan_string(const scanner *self, size_t i) {
  const char *text = text_at(self, i) + 1;
  size_t size = self->code.tokens[i].length - 2;
  if (is_argument_of(self, i, " _Pragma ")) {
    g_autofree char *inside = g_strndup(text, size);
    scan_text(self->index, inside, size, location_at(self, i) + 1, self);
    return;
  }
  size_t length = 0;
  while (is_name_character(text[length]))
    length++;
  if (length && length == size)
    add(self, text, size,
        (written_name){.form = is_argument_of(self, i, SYMBOL_ATTRIBUTES) &&
                                       names_attribute(self, self->openers[i] - 1)
                                   ? WRITTEN_SYMBOL
                                   : WRITTEN_STRING});
  // `asm goto` names its labels so.
  for (const char *at = text; (at = g_strstr_len(at, text + size - at, "%l["));) {
    at += strlen("%l[");
    add(self, at, strcspn(at, "]\""), (written_name){.space = SPACE_LABEL});
  }
}

// NOLINTNEXTLINE(misc-no-recursion)
static void scan_code(const scanner *self, size_t i) {
  if (kind_at(self, i) == TOKEN_string_literal)
    scan_string(self, i);
  else if (kind_at(self, i) == TOKEN_raw_identifier && !names_nothing(self, i))
    add_token(self, i, (written_name){.space = space_at(self, i)});
}

static bool comes_before(const scanner *self, size_t i, token_kind wanted) {
  for (size_t k = i; k < snippet_partner(&self->code, self->openers[i]); k++)
    if (self->openers[k] == self->openers[i] &&
        (kind_at(self, k) == wanted || kind_at(self, k) == TOKEN_question))
      return kind_at(self, k) == wanted;
  return false;
}

static bool is_clause_keyword(const scanner *self, size_t i) {
  return is_argument_of(self, i, ALL_ARE_KEYWORDS) ||
         (is_argument_of(self, i, KEYWORDS_BEFORE_COLON) && comes_before(self, i, TOKEN_colon)) ||
         (is_argument_of(self, i, " schedule dist_schedule ") &&
          (kind_at(self, i - 1) == TOKEN_l_paren || kind_at(self, i - 1) == TOKEN_colon));
}

// The clauses of `declare simd` are about the parameters of the function that follows.
static raw_location viewpoint_of_pragma(const scanner *self, size_t first, size_t end) {
  if (!is_word(self, first + 1, " declare ") || !is_word(self, first + 2, " simd "))
    return 0;
  while (end < self->code.count && kind_at(self, end) != TOKEN_l_brace &&
         kind_at(self, end) != TOKEN_semi)
    end++;
  return location_at(self, end - 1);
}

static void scan_pragma(const scanner *self, size_t first, size_t end) {
  bool has_clauses = is_word(self, first, " omp acc unused ") || is_word(self, first + 1, " loop ");
  raw_location viewpoint = viewpoint_of_pragma(self, first, end);
  for (size_t i = first + 1; i < end; i++) {
    bool is_bracketed = self->openers[i] != SIZE_MAX && self->openers[i] >= first;
    if (kind_at(self, i) == TOKEN_raw_identifier &&
        (is_word(self, first, " weak ") || is_word(self, i - 1, " redefine_extname ") ||
         (has_clauses ? is_bracketed && !is_clause_keyword(self, i)
                      : is_word(self, i - 1, " unroll ") || is_argument_of(self, i, " unroll "))))
      add_token(self, i, (written_name){.space = space_at(self, i), .viewpoint = viewpoint});
  }
}

// NOLINTNEXTLINE(misc-no-recursion)
static void scan_definition(scanner self, size_t name, size_t end) {
  add_token(&self, name, (written_name){.form = WRITTEN_MACRO});
  size_t body = name + 1;
  if (body < end && text_at(&self, name)[self.code.tokens[name].length] == '(') {
    self.parameters.first = body;
    self.parameters.end = body = MIN(snippet_partner(&self.code, body), end);
  }
  raw_range whole = {location_at(&self, name), location_at(&self, end - 1) + 1, false};
  for (size_t i = self.parameters.first; i < self.parameters.end; i++)
    if (kind_at(&self, i) == TOKEN_raw_identifier)
      g_array_append_val(
          name_index_word(self.index, text_at(&self, i), self.code.tokens[i].length)->parameter_of,
          whole);
  self.in_macro = name_index_word(self.index, text_at(&self, name), self.code.tokens[name].length);
  for (size_t i = body; i < end; i++)
    scan_code(&self, i);
}

// Returns the first token after it.
// NOLINTNEXTLINE(misc-no-recursion)
static size_t scan_directive(const scanner *self, size_t hash) {
  size_t end = hash + 1;
  while (end < self->code.count && !self->code.tokens[end].starts_line)
    end++;
  if (hash + 2 < end && is_word(self, hash + 1, " define undef "))
    scan_definition(*self, hash + 2, end);
  else if (hash + 2 < end && is_word(self, hash + 1, " pragma "))
    scan_pragma(self, hash + 2, end);
  return end;
}

// NOLINTNEXTLINE(misc-no-recursion)
static void scan_text(name_index *index, const char *text, size_t size, raw_location start,
                      const scanner *pragma_owner) {
  g_auto(snippet) code = snippet_scan(text, size);
  g_autofree size_t *openers = g_new(size_t, code.count);
  for (size_t i = 0, open = SIZE_MAX; i < code.count; i++) {
    size_t partner = snippet_partner(&code, i);
    open = openers[i] = partner < i ? openers[partner] : open;
    open = partner > i ? i : open;
  }
  const scanner self = {.index = index,
                        .code = code,
                        .start = start,
                        .openers = openers,
                        .in_macro = pragma_owner ? pragma_owner->in_macro : NULL};
  if (pragma_owner)
    scan_pragma(&self, 0, code.count);
  for (size_t i = 0; i < code.count && !pragma_owner;) {
    if (kind_at(&self, i) == TOKEN_hash && code.tokens[i].starts_line)
      i = scan_directive(&self, i);
    else
      scan_code(&self, i++);
  }
}

static bool is_blank(char each) {
  return g_ascii_isspace(each) || each == '\\';
}

static void note_pasting(void *edges, substitution each) {
  source_position at = engine_source_position_of(each.parameter);
  const char *before = at.text + at.offset;
  const char *after = before;
  while (is_name_character(*after))
    after++;
  while (is_blank(*after))
    after++;
  if (g_str_has_prefix(after, "##"))
    g_hash_table_add(edges, (void *)(spelled_text(each.argument) + each.length - 1));
  while (before > at.text && is_blank(before[-1]))
    before--;
  if (before < at.text + 2 || !g_str_has_prefix(before - 2, "##"))
    return;
  for (before -= 2; before > at.text && is_blank(before[-1]);)
    before--;
  // `, ## __VA_ARGS__` pastes nothing.
  if (before > at.text && before[-1] != ',')
    g_hash_table_add(edges, (void *)spelled_text(each.argument));
}

void written_names_collect(name_index *index) {
  g_autoptr(GArray) starts = g_array_new(false, false, sizeof(raw_location));
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  engine_list_file_starts(starts);
  for (guint i = 0; i < starts->len; i++) {
    source_position file = engine_source_position_of(g_array_index(starts, raw_location, i));
    if (!engine_source_has(file.start, SOURCE_IN_SYSTEM_HEADER) &&
        g_hash_table_add(seen, (void *)file.text))
      scan_text(index, file.text, file.size, file.start, NULL);
  }
  engine_each_substitution(note_pasting, index->pasted_edges);
}
