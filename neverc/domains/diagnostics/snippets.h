// What the tokens of a piece of C text say about how it binds. It is not parsed, since the names in
// a replacement may not be declared yet.
#pragma once

#include "engine/code_text.h"

// How tightly an expression binds, or must bind in some place. The binary operators have Clang's
// numbers. The last two are places for exactly one statement.
typedef enum binding {
  BINDS_NONE,
  BINDS_COMMA,
  BINDS_ASSIGNMENT,
  BINDS_CONDITIONAL,
  BINDS_OR,
  BINDS_AND,
  BINDS_RELATIONAL = 10,
  BINDS_CAST = 16,
  BINDS_UNARY,
  BINDS_POSTFIX,
  BINDS_BODY,
  BINDS_BODY_BEFORE_ELSE,
} binding;

typedef struct snippet {
  // Belongs to the caller. A NUL follows it.
  const char *text;
  text_token *tokens;
  struct token_use *uses;
  size_t count;
  bool is_balanced, has_directive;
} snippet;

snippet snippet_scan(const char *text, size_t size);
void snippet_clear(snippet *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(snippet, snippet_clear)

// TOKEN_eof outside the text, also just before it.
token_kind snippet_kind(const snippet *self, size_t index);
// `words` has a space on both sides of each.
bool snippet_is_word(const snippet *self, size_t index, const char *words);
// The other one of a pair of brackets.
size_t snippet_partner(const snippet *self, size_t index);

// Whether an expression or a statement could start with the token.
bool snippet_starts_code(const snippet *self, size_t index);

// That of the loosest operator outside brackets, or BINDS_NONE if the text is not one expression.
binding snippet_binding(const snippet *self);
// What the text around the tokens from `first` to before `end` asks of them.
binding snippet_need(const snippet *self, size_t first, size_t end);
binding binding_of_operator(const char *spelling);
// What the operand on one side of a binary operator needs.
binding binding_of_operand(binding operator_binding, bool is_left);

bool snippet_is_statement(const snippet *self);
bool snippet_lacks_semicolon(const snippet *self);
// Whether the token ends a block or starts a statement, so that one must have ended before it.
bool snippet_ends_without_semicolon(const snippet *self, size_t index);
// Whether the text starts with a cast to a pointer to a function.
bool snippet_casts_to_function(const snippet *self);

// Adds parentheses or braces if the text needs them in such a place. Returns whether it has.
bool text_enclose(GString *text, binding need);
// Whether two characters would join into one token, or start a comment.
bool characters_would_merge(char left, char right);
