// Merging the objects of one unit's parts, as if one assembler had written them.
#pragma once

#include "domains/object/model.h"

// `objects` holds models. A global symbol whose name is in `locals` becomes local, under the name
// that is given there. NULL if an object has a section that cannot be merged.
GBytes *merge_objects(const GPtrArray *objects, GHashTable *locals);
