// Uses whose macro picks their text by the value of __COUNTER__.
//
// clangd precompiles the directives at the top of a file, and counts from 0 again after them. So
// the count starts high in each file that it opens, and the low values are left for what follows
// those.
#pragma once

#include "domains/prep/use_log.h"

typedef struct counted_use {
  const logged_use *use;
  // Its value in a count that starts with the unit, high, and never starts again.
  unsigned key;
} counted_use;

// Adds a counted_use to the array, and returns its key.
unsigned counted_uses_add(GArray *counted, const logged_use *use);

// By the path of each file that has such uses, or includes them: the GString of directives that
// must come first when that file is opened.
GHashTable *counted_uses_preludes(const GArray *counted);
