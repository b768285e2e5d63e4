// Fitting one reading of a pattern to code at one place.
#pragma once

#include "domains/patterns/shapes.h"
#include "domains/patterns/terms.h"

typedef struct type_limit {
  size_t variable;
  readings types;
} type_limit;

typedef struct matcher {
  // Null for a variable that stands for nothing yet. Each is as before once a call returns.
  const code *bound[MAX_VARIABLES];
  bool macro_bodies;
  const type_limit *limits;
  size_t limit_count;
  // Judges a way in which everything fits. After false the matcher looks for another.
  bool (*accept)(struct matcher *self);
  // How many of the statements come after those that fit.
  size_t left_over;
  const term *root;
} matcher;

// A reading of statements has to fit the first of `codes`. Any other takes exactly one.
bool matcher_run(matcher *self, const term *reading, const code *codes, size_t count);

// The name that a macro needs for the term to match its use, or null if any will do.
const char *term_head_name(const term *self);
// Whether the term is `!x`, `x == 0`, `x != NULL` or the like.
bool term_is_zero_test(const term *self);
