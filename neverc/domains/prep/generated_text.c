#include "domains/prep/generated_text.h"

#include "domains/prep/token_text.h"
#include "domains/source/unit.h"

enum { MAX_DEPTH = 256, MAX_NESTED_MIB = 4, MIN_COUNTED_BYTES = 16 };

// How deeply one generated text is nested in others, for the limits on recursion.
typedef struct origin {
  unsigned depth;
  bool is_token_edit;
  // The outermost text around it, which counts the bytes of all the others.
  struct origin *outermost;
  size_t nested_bytes;
} origin;

static GHashTable *origins_by_start(void) {
  static const task_local_type table = UNIT_TABLE;
  return unit_table(&table, g_free);
}

// The innermost generated text that the place comes from, perhaps through ordinary macros.
static origin *origin_of(raw_location location) {
  GHashTable *by_start = origins_by_start();
  origin *found = NULL;
  for (raw_location start; !found && (start = engine_leave_expansion(&location));)
    found = g_hash_table_lookup(by_start, GUINT_TO_POINTER(start));
  return found;
}

static bool is_over_budget(const origin *self) {
  return self && self->outermost->nested_bytes > (size_t)MAX_NESTED_MIB << 20;
}

static void add_origin(raw_location start, const origin *outer, bool is_token_edit) {
  origin *self = g_new(origin, 1);
  *self = outer ? *outer : (origin){.outermost = self};
  self->depth++;
  self->is_token_edit |= is_token_edit;
  g_hash_table_insert(origins_by_start(), GUINT_TO_POINTER(start), self);
}

bool generated_text_allowed(raw_location location, const char *name) {
  const origin *outer = origin_of(location);
  if (outer && outer->depth >= MAX_DEPTH)
    unit_stop(location, "plugin expansions nest more than %d deep at '%s'", MAX_DEPTH, name);
  else if (is_over_budget(outer))
    unit_stop(location, "nested plugin expansions yield more than %d MiB at '%s'", MAX_NESTED_MIB,
              name);
  else
    return true;
  return false;
}

bool generated_text_is_token_edit(raw_location location) {
  const origin *self = origin_of(location);
  return self && self->is_token_edit;
}

// The first token at or after a location.
static size_t token_index(const GArray *tokens, raw_location location) {
  size_t low = 0;
  for (size_t high = tokens->len; low < high;) {
    size_t middle = low + (high - low) / 2;
    if (token_at(tokens, middle)->location < location)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

// Whether these tokens are the argument's, given that their text starts with its text.
static bool repeats_argument(const GArray *tokens, size_t first, const GArray *argument) {
  if (argument->len > tokens->len - first)
    return false;
  for (size_t i = 0; i < argument->len; i++) {
    const pp_token *lexed = token_at(tokens, first + i);
    const pp_token *written = token_at(argument, i);
    if (lexed->kind != written->kind || lexed->word != written->word ||
        engine_token_length(lexed) != engine_token_length(written))
      return false;
  }
  return true;
}

// Where the text repeats an argument, errors in that part should point at what the user wrote.
static void locate_argument(NevercText text, raw_location start, const GArray *tokens,
                            const GArray *argument, raw_location *locations) {
  g_autoptr(GString) wanted = tokens_join(token_at(argument, 0), argument->len);
  const char *end = text.Data + text.Size;
  for (const char *at = text.Data; (at = memmem(at, end - at, wanted->str, wanted->len));
       at += wanted->len) {
    size_t first = token_index(tokens, start + (at - text.Data));
    if (!repeats_argument(tokens, first, argument) ||
        token_at(tokens, first)->location != start + (at - text.Data))
      continue;
    for (size_t i = 0; i < argument->len; i++)
      locations[first + i] =
          engine_argument_location(token_at(argument, i), token_at(tokens, first + i)->location);
  }
}

// Collects the names that are "painted blue": found inside their own macro's expansion, and so
// never expanded again. That must still hold when the plugin's text repeats them.
static void collect_painted(const GArray *argument, GHashTable *painted) {
  for (size_t i = 0; i < argument->len; i++)
    if (token_at(argument, i)->is_painted)
      g_hash_table_add(painted, (void *)token_at(argument, i)->word);
}

static void inherit_from_arguments(NevercText text, raw_location start, GArray *tokens,
                                   const GPtrArray *arguments) {
  // Each argument costs a search of the text, and each of its tokens a source location.
  enum { MAX_LOCATED = 32, MAX_LOCATED_TOKENS = 1 << 16 };
  g_autofree raw_location *locations = g_new0(raw_location, tokens->len);
  g_autoptr(GHashTable) painted = g_hash_table_new(NULL, NULL);
  for (size_t i = 0; i < arguments->len; i++) {
    const GArray *argument = arguments->pdata[i];
    collect_painted(argument, painted);
    if (i < MAX_LOCATED && argument->len > 0 && argument->len <= MAX_LOCATED_TOKENS)
      locate_argument(text, start, tokens, argument, locations);
  }
  for (size_t i = 0; i < tokens->len; i++) {
    pp_token *token = token_at(tokens, i);
    token->is_painted = token->word && g_hash_table_contains(painted, token->word);
    if (locations[i])
      token->location = locations[i];
  }
}

// Puts all the tokens on the line of the one that they replace.
static NevercStatus join_lines(GArray *tokens, const pp_token *replaced) {
  for (size_t i = 0; i < tokens->len; i++) {
    pp_token *token = token_at(tokens, i);
    if (token->starts_line && token->kind == TOKEN_hash)
      return fail(NEVERC_STATUS_INVALID_ARGUMENT,
                  "generated text cannot hold a directive, because Clang reads those only from "
                  "files; use _Pragma, a virtual header or prep.build_token_stream");
    token->follows_space =
        i > 0 ? token->follows_space || token->starts_line : replaced->follows_space;
    token->starts_line = i == 0 && replaced->starts_line;
  }
  return OK;
}

NevercStatus generated_text_lex(NevercText text, const text_site *site, GArray **tokens,
                                raw_location *start) {
  TRY(token_text_check_size(text));
  const origin *outer = origin_of(site->first.location);
  // The result of a token edit is not edited again, so it needs no limit. Text past the limit is
  // about to be refused, and not worth lexing.
  if (outer && !site->is_token_edit) {
    outer->outermost->nested_bytes += MAX(text.Size, MIN_COUNTED_BYTES);
    text.Size = is_over_budget(outer) ? 0 : text.Size;
  }
  g_autoptr(GArray) lexed = token_array_new();
  *start = engine_lex_text(text.Data, text.Size, site->first.location, site->end, lexed);
  TRY(join_lines(lexed, &site->first));
  add_origin(*start, outer, site->is_token_edit);
  if (site->arguments && lexed->len > 0)
    inherit_from_arguments(text, *start, lexed, site->arguments);
  g_clear_pointer(tokens, g_array_unref);
  *tokens = g_steal_pointer(&lexed);
  return OK;
}
