// Each token passes three stages: keywords, prep.token, and the arguments of attributes. A stage
// that takes the token pushes whatever replaces it, and that passes all three in turn.
#include "domains/prep/stream.h"

#include "domains/prep/parser_extensions.h"
#include "domains/prep/tokens.h"
#include "domains/prep/use_log.h"
#include "domains/source/unit.h"
#include "engine/source_files.h"

typedef struct stream {
  // The locations of the tokens that were pushed again.
  GHashTable *seen;
  keyword_table *keywords;
  attribute_reader *attributes;
  bool wanted[TOKEN_KIND_COUNT];
  token_kind previous;
  // Set while the stages run. They lex ahead, which calls prep_on_token again for those tokens.
  bool is_busy;
  bool has_ended;
} stream;

static void release_stream(void *state) {
  g_hash_table_unref(((stream *)state)->seen);
}

static stream *current_stream(void) {
  static const task_local_type type = {sizeof(stream), release_stream};
  stream *self = task_local(&type);
  if (self->seen)
    return self;
  self->seen = g_hash_table_new(NULL, NULL);
  self->keywords = parser_keywords();
  self->attributes = parser_attribute_reader();
  for (token_kind kind = 0; kind < TOKEN_KIND_COUNT; kind++)
    self->wanted[kind] = phase_wants(PHASE_PREP_TOKEN, engine_token_kind_name(kind));
  return self;
}

void stream_push_again(const pp_token *token) {
  if (!token->is_annotation)
    g_hash_table_add(current_stream()->seen, GUINT_TO_POINTER(token->location));
  engine_push_tokens(token, 1, false);
}

static bool edit_token(const stream *self, const pp_token *token) {
  g_autoptr(GArray) replacement = self->wanted[token->kind] ? tokens_fire(token) : NULL;
  if (!replacement)
    return false;
  if (token->kind == TOKEN_eof)
    stream_push_again(token);
  engine_push_tokens(token_at(replacement, 0), replacement->len, true);
  return true;
}

// Returns whether a stage has consumed the token.
static bool run_stages(stream *self, pp_token *token) {
  // -E -C makes tokens of comments.
  if (token->kind == TOKEN_comment)
    return false;
  bool is_new = !token->is_annotation &&
                (g_hash_table_size(self->seen) == 0 ||
                 !g_hash_table_remove(self->seen, GUINT_TO_POINTER(token->location)));
  bool is_member = self->previous == TOKEN_period || self->previous == TOKEN_arrow;
  if (is_new && self->keywords && !is_member && parser_take_keyword(self->keywords, token))
    return true;
  if (is_new && edit_token(self, token))
    return true;
  self->previous = token->kind;
  return self->attributes && parser_take_attribute_argument(self->attributes, token);
}

void prep_on_token(pp_token *token) {
  stream *self = current_stream();
  if (self->is_busy || (self->has_ended && token->kind == TOKEN_eof))
    return;
  self->is_busy = true;
  while (run_stages(self, token))
    engine_advance_token(token);
  self->is_busy = false;
  use_log_add_token(token);
  if (token->kind == TOKEN_eof) {
    self->has_ended = true;
    io_on_exit(engine_main_file(), false);
  }
}
