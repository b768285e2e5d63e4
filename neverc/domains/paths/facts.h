// What a checker knows on one path: a small map that never changes. Null is the empty one.
#pragma once

#include "engine/paths.h"
#include "host/errors.h"

typedef struct fact {
  // From unique_text.
  const char *key;
  // The value whose death concerns the fact, or null.
  path_value *subject;
  // Compared by address, so it comes from UNIQUE or the like.
  const void *data;
} fact;

// The items are in the order of their keys.
struct path_facts {
  size_t count;
  fact items[];
};

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments make a declaration.
#define EACH_FACT(each, facts)                                                                     \
  for (const fact *each = (facts) ? (facts)->items : NULL,                                         \
                  *each##_end = each ? each + (facts)->count : NULL;                               \
       each != each##_end; each++)
// NOLINTEND(bugprone-macro-parentheses)

const fact *facts_find(facts_ref facts, const char *key);
const void *facts_get(facts_ref facts, const char *key);
// Null data removes the key.
facts_ref facts_with(facts_ref facts, fact changed);

// Equal contents give the same address, until facts_end. A record must have no padding.
const void *unique(const void *bytes, size_t size);
#define UNIQUE(type, ...) ((const type *)unique(&(type){__VA_ARGS__}, sizeof(type)))
PRINTF(1) const char *unique_text(const char *format, ...);

void facts_begin(void);
// Frees the maps, but not what is unique.
void facts_leave_function(void);
void facts_end(void);
