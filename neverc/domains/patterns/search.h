// Finding the matches of many patterns in one walk.
#pragma once

#include "domains/patterns/matcher.h"

// It lasts as long as the process.
typedef struct pattern {
  variable_table variables;
  // The first of the variables are those of the text, and the next those of the limits.
  size_t text_variables, bound_variables;
  readings code;
  type_limit *limits;
  size_t limit_count;
  readings *without;
  size_t without_count;
  bool macro_bodies;
  // Its registration's.
  const struct pattern_actions *actions;
} pattern;

// In result memory.
typedef struct pattern_match {
  const pattern *pattern;
  // An expression, a declaration or statements.
  const code *codes;
  size_t count;
  // The characters in a file. Without `is_written` they are those of the macro's use around it.
  raw_range range;
  bool is_written;
  // One for each of the bound variables.
  const code *bound;
  // The patterns' own order.
  size_t rank;
  struct fix_ledger *ledger;
} pattern_match;

typedef RESULT_LIST(pattern_match) pattern_matches;

typedef struct pattern_search pattern_search;

// The search keeps a part of itself in result memory. `judge` is asked about each match, and after
// false the search tries other ways at that place.
pattern_search *pattern_search_new(const GPtrArray *patterns,
                                   bool (*judge)(void *data, pattern_match *match), void *data);
void pattern_search_free(pattern_search *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(pattern_search, pattern_search_free)

// The matches in a top-level declaration, in source order, each before those inside it.
pattern_matches pattern_search_run(pattern_search *self, ast_node *declaration);
