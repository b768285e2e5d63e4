// The tokens of a pattern, with its own notations turned into names that C's grammar accepts.
#pragma once

#include "domains/patterns/terms.h"
#include "engine/code_text.h"

// The condition of the `for` that stands in for a macro at the head of a loop.
#define MACRO_LOOP_MARK "$$loop"

typedef enum name_role { NAME_IS_VALUE, NAME_MAY_BE_TYPE, NAME_IS_TYPE } name_role;

typedef struct word {
  // Interned.
  const char *text;
  // Where it stands in the pattern.
  const char *origin;
  // Null unless it is a name.
  const term *meaning;
  bool starts_statement;
  // The index of the bracket that it closes or stands in, or -1.
  int bracket;
} word;

// Adds struct word. A type's text has no statements.
NevercStatus words_of(const char *text, bool is_type, variable_table *table, GArray *words);
// What the name at `index` can be, going by its neighbours.
name_role words_role_at(const GArray *words, int index, bool is_type);

// Fails with a message that shows the line of `at`, and a caret under it.
PRINTF(3) NevercStatus fail_in_pattern(const char *text, const char *at, const char *format, ...);

static inline bool lexeme_is(lexeme self, const char *text) {
  return strlen(text) == (size_t)(self.end - self.start) &&
         memcmp(self.start, text, self.end - self.start) == 0;
}

// As engine_lexeme_at, but it skips comments.
lexeme token_from(const char *start, const char *end);
// The tokens from `start` to `stop`, with one space between them, in result memory.
const char *tokens_joined(const char *start, const char *stop, const char *end);
