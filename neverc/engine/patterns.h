// A parser for patterns that is apart from every compile. Only one thread may use it.
#pragma once

#include "engine/ast.h"

G_BEGIN_DECLS

// A type that Clang checks nothing about, so that its values fit wherever the grammar lets them.
#define PATTERN_ANY_TYPE "$$any"

typedef struct pattern_error {
  // For g_free.
  char *message;
  size_t offset;
} pattern_error;

bool engine_pattern_is_keyword(const char *word);
// Parses a function's definition, whose name must be new and whose brackets must balance. Unless
// there is an error, it calls `read`, in which the function's nodes and types have properties.
// `start` is the location of the text.
pattern_error engine_pattern_parse(const char *text,
                                   void (*read)(void *data, ast_node *function, raw_location start),
                                   void *data);

G_END_DECLS
