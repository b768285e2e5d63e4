// What `#pragma clang diagnostic` says of plugins' tags.
#pragma once

#include "engine/diagnostic.h"

struct pragma_mapping {
  // Interned.
  const char *name;
  severity level;
  const struct pragma_mapping *earlier;
};

// For a place whose pragmas another compile has seen. The mappings must outlast the task.
void pragmas_set_at(raw_location at, const struct pragma_mapping *latest);
// The latest of the mappings that are in force at a place of the current unit, or null.
const struct pragma_mapping *pragmas_at(const source_place *place);
