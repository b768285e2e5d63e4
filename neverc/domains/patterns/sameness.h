// When two pieces of a unit's code count as the same.
#pragma once

#include "domains/patterns/shapes.h"

// Names must mean the same declarations, and macros must be used alike.
bool code_is_same(const code *one, const code *other);

// `!x`, `x == 0`, `NULL != x` and the like.
typedef struct zero_test {
  // Null if the node is no such test.
  ast_node *operand;
  bool is_negated;
} zero_test;

zero_test zero_test_of(const shape *self);

// The characters that give exactly this node or argument. Both ends are 0 if there are none.
raw_range code_characters(const code *self);
