// C text that belongs to no unit: its tokens and its layout.
#pragma once

#include "engine/tokens.h"

G_BEGIN_DECLS

// Keywords are raw identifiers too.
typedef struct text_token {
  token_kind kind;
  uint32_t offset, length;
  // That of a binary operator, from 1 for the comma. Otherwise 0.
  uint8_t precedence;
  bool starts_line;
} text_token;

// The tokens, without comments. A NUL must follow the text.
GArray *engine_scan_text(const char *text, size_t size);
// Whether the first token from `offset` on is a semicolon. If so, `offset` is moved to it.
bool engine_find_semicolon(const char *text, size_t size, uint32_t *offset);

typedef enum lexeme_kind {
  LEXEME_END,
  LEXEME_WORD,
  LEXEME_LITERAL,
  LEXEME_COMMENT,
  LEXEME_OTHER,
} lexeme_kind;

// A token or a comment.
typedef struct lexeme {
  lexeme_kind kind;
  const char *start, *end;
} lexeme;

// The first one from `start` on. `end` points at a NUL.
lexeme engine_lexeme_at(const char *start, const char *end);

// Some bytes of a text, and how many bytes have taken their place.
typedef struct text_change {
  uint32_t offset, length, new_length;
} text_change;

// Lays out the lines of `parts` as the file's .clang-format says, and adds its changes to `made`.
// Both hold text_change. Returns an error for the caller to free, or NULL.
char *engine_format_text(const char *path, GString *text, const GArray *parts, GArray *made);

G_END_DECLS
