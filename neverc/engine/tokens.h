// The tokens of the current task's translation unit.
#pragma once

#include "engine/source.h"

G_BEGIN_DECLS

typedef enum token_kind {
#define TOK(name) TOKEN_##name,
#include "clang/Basic/TokenKinds.def"
  TOKEN_KIND_COUNT
} token_kind;

// Changes to the location and the flags take effect when the token goes back to the engine.
typedef struct pp_token {
  token_kind kind;
  raw_location location;
  bool starts_line, follows_space;
  // It names a macro that must not be expanded, because it came from that macro.
  bool is_painted;
  // It stands for something that the compiler has digested, such as a pragma, and has no spelling.
  bool is_annotation;
  // The spelling of an identifier or a keyword, interned for the unit.
  const char *word;
  uint64_t clang_token[3];
} pp_token;

static inline GArray *token_array_new(void) {
  return g_array_new(false, false, sizeof(pp_token));
}

static inline pp_token *token_at(const GArray *tokens, size_t index) {
  return (pp_token *)tokens->data + index;
}

const char *engine_token_kind_name(token_kind kind);
void engine_spell_token(const pp_token *token, GString *text);
unsigned engine_token_length(const pp_token *token);
// Whether `next` would change the tokens if it were written directly after the other two.
bool engine_tokens_would_merge(const pp_token *earlier, const pp_token *last, const pp_token *next);
// Appends the value of adjacent narrow string literals. False if one is malformed.
bool engine_evaluate_strings(const GArray *tokens, GString *value);

// Lexes text, expanding nothing. If `begin` is set, the text counts as expanded from the tokens
// `begin` to `end`. A token's location is the result plus its offset in the text.
raw_location engine_lex_text(const char *text, size_t size, raw_location begin, raw_location end,
                             GArray *tokens);
// The tokens from a place in a file to the end of its logical line.
GArray *engine_lex_line(raw_location start);

// A location for `written` as an argument that was substituted at `place`.
raw_location engine_argument_location(const pp_token *written, raw_location place);
// Moves a location out of its innermost expansion, and returns where that one's text starts.
// Returns 0 for a location in a file.
raw_location engine_leave_expansion(raw_location *location);
bool engine_spelled_in_system_header(raw_location location);

// Has the tokens come next.
void engine_push_tokens(const pp_token *tokens, size_t count, bool expand_macros);
// In prep_on_token: forgets the token, and puts the next one in its place.
void engine_advance_token(pp_token *token);

G_END_DECLS
