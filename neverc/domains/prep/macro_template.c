#include "domains/prep/macro_template.h"

#include "domains/prep/token_text.h"

enum { WHOLE = -1, MAX_CANDIDATES = 8 };

typedef struct piece {
  enum { PIECE_TOKEN, PIECE_ARGUMENT, PIECE_STRING, PIECE_PASTED } kind;
  // The index of a part, or WHOLE.
  int argument;
  // The token that it was learnt from. A pasted piece keeps this much of its start and its end.
  const char *token;
  size_t before, after;
} piece;

static GPtrArray *spell(const GArray *tokens) {
  GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
  for (size_t i = 0; i < tokens->len; i++)
    g_ptr_array_add(words, g_string_free(tokens_join(token_at(tokens, i), 1), false));
  return words;
}

static GPtrArray *split(const GPtrArray *words) {
  GPtrArray *parts = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
  g_ptr_array_add(parts, g_ptr_array_new());
  int depth = 0;
  for (size_t i = 0; i < words->len; i++) {
    const char *word = words->pdata[i];
    depth += g_str_equal(word, "(") - g_str_equal(word, ")");
    if (depth == 0 && g_str_equal(word, ","))
      g_ptr_array_add(parts, g_ptr_array_new());
    else
      g_ptr_array_add(parts->pdata[parts->len - 1], (void *)word);
  }
  return parts;
}

sample *sample_new(const logged_use *use) {
  g_autoptr(GArray) text = token_array_new();
  if (use->text)
    use_log_flatten(use, text);
  sample self = {.use = use, .text = spell(text), .whole = spell(use->arguments)};
  self.parts = split(self.whole);
  return g_memdup2(&self, sizeof self);
}

void sample_free(void *data) {
  sample *self = data;
  g_ptr_array_unref(self->text);
  g_ptr_array_unref(self->whole);
  g_ptr_array_unref(self->parts);
  g_free(self);
}

static const GPtrArray *argument_of(const sample *self, int index) {
  return index == WHOLE ? self->whole : self->parts->pdata[index];
}

static bool repeats(const GPtrArray *text, size_t at, const GPtrArray *words) {
  for (size_t i = 0; i < words->len; i++)
    if (at + i >= text->len || !g_str_equal(text->pdata[at + i], words->pdata[i]))
      return false;
  return true;
}

static bool quotes(const char *token, const GPtrArray *words) {
  if (*token++ != '"')
    return false;
  for (size_t i = 0; i < words->len; i++) {
    token += i > 0 && *token == ' ';
    if (!g_str_has_prefix(token, words->pdata[i]))
      return false;
    token += strlen(words->pdata[i]);
  }
  return g_str_equal(token, "\"");
}

static bool is_pasted(const char *token, const piece *self, const GPtrArray *words) {
  if (words->len != 1)
    return false;
  g_autofree char *pasted =
      g_strdup_printf("%.*s%s%s", (int)self->before, self->token, (const char *)words->pdata[0],
                      self->token + strlen(self->token) - self->after);
  return g_str_equal(token, pasted);
}

// How many tokens of the text the piece gives at this index, or -1 if it gives others.
static gssize match(const piece *self, const sample *of, size_t at) {
  const GPtrArray *words = argument_of(of, self->argument);
  if (self->kind == PIECE_ARGUMENT)
    return repeats(of->text, at, words) ? (gssize)words->len : -1;
  const char *token = at < of->text->len ? of->text->pdata[at] : "";
  bool is_given = self->kind == PIECE_STRING   ? quotes(token, words)
                  : self->kind == PIECE_PASTED ? is_pasted(token, self, words)
                                               : g_str_equal(token, self->token);
  return is_given ? 1 : -1;
}

// Finds the argument between the underscores of a longer name.
static bool find_pasted(piece *self, const GPtrArray *words) {
  const char *token = self->token;
  if (words->len != 1 || !prep_is_identifier(token, strlen(token)))
    return false;
  size_t length = strlen(words->pdata[0]);
  for (const char *at = token; (at = strstr(at, words->pdata[0])); at++)
    if ((at == token || at[-1] == '_') && (!at[length] || at[length] == '_')) {
      self->before = at - token;
      self->after = strlen(at + length);
      return true;
    }
  return false;
}

// The piece that explains the most of the text at this index.
static piece explain(const sample *of, size_t at, bool pastes) {
  piece best = {.kind = PIECE_TOKEN, .argument = WHOLE, .token = of->text->pdata[at]};
  size_t longest = 0;
  int parts = of->parts->len <= MAX_TEMPLATE_PARAMETERS ? (int)of->parts->len : 0;
  for (int i = WHOLE; i < parts; i++) {
    const GPtrArray *words = argument_of(of, i);
    piece found = {.argument = i, .token = best.token};
    if (words->len <= longest)
      continue;
    if (repeats(of->text, at, words))
      found.kind = PIECE_ARGUMENT;
    else if (pastes && quotes(found.token, words))
      found.kind = PIECE_STRING;
    else if (pastes && find_pasted(&found, words))
      found.kind = PIECE_PASTED;
    else
      continue;
    best = found;
    longest = words->len;
  }
  return best;
}

static macro_template *derive(const sample *from, bool pastes) {
  macro_template self = {.pieces = g_array_new(false, false, sizeof(piece))};
  for (size_t at = 0; at < from->text->len;) {
    piece next = explain(from, at, pastes);
    g_array_append_val(self.pieces, next);
    self.uses_arguments |= next.kind != PIECE_TOKEN;
    if (next.argument != WHOLE || next.kind == PIECE_PASTED)
      self.arity = from->parts->len;
    at += match(&next, from, at);
  }
  return g_memdup2(&self, sizeof self);
}

static bool fits(const macro_template *self, const sample *each) {
  if (self->arity && self->arity != each->parts->len)
    return false;
  size_t at = 0;
  for (size_t i = 0; i < self->pieces->len; i++) {
    gssize length = match(&g_array_index(self->pieces, piece, i), each, at);
    if (length < 0)
      return false;
    at += length;
  }
  return at == each->text->len;
}

// An argument such as 0 may also be in the text by chance, so several samples are tried.
macro_template *macro_template_learn(sample *const *samples, size_t count, bool prefers_pasting) {
  for (int round = 0; round < 2; round++)
    for (size_t i = 0; i < MIN(count, MAX_CANDIDATES); i++) {
      g_autoptr(macro_template) candidate = derive(samples[i], prefers_pasting == (round == 0));
      size_t fitting = 0;
      while (fitting < count && fits(candidate, samples[fitting]))
        fitting++;
      if (fitting == count)
        return g_steal_pointer(&candidate);
    }
  return NULL;
}

void macro_template_free(macro_template *self) {
  g_array_unref(self->pieces);
  g_free(self);
}

static void print_argument(const macro_template *self, int index, GString *out) {
  if (index != WHOLE)
    g_string_append_printf(out, "__%d", index + 1);
  else if (self->arity == 0)
    g_string_append(out, "__VA_ARGS__");
  for (size_t i = 0; index == WHOLE && i < self->arity; i++)
    g_string_append_printf(out, "%s__%zu", i > 0 ? ", " : "", i + 1);
}

static void print_piece(const macro_template *self, const piece *each, GString *out) {
  if (each->kind == PIECE_TOKEN) {
    g_string_append(out, each->token);
    return;
  }
  if (each->kind == PIECE_STRING)
    g_string_append(out, "__neverc_string(");
  if (each->before)
    g_string_append_printf(out, "%.*s##", (int)each->before, each->token);
  print_argument(self, each->argument, out);
  if (each->after)
    g_string_append_printf(out, "##%s", each->token + strlen(each->token) - each->after);
  if (each->kind == PIECE_STRING)
    g_string_append_c(out, ')');
}

void macro_template_print(const macro_template *self, GString *out) {
  g_string_append_c(out, '(');
  if (self->arity)
    print_argument(self, WHOLE, out);
  g_string_append(out, self->arity ? ")" : "...)");
  for (size_t i = 0; i < self->pieces->len; i++)
    print_piece(self, &g_array_index(self->pieces, piece, i), g_string_append_c(out, ' '));
}
