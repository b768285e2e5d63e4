// Taking the parts out of a module, and putting what they have become together again.
#pragma once

#include "domains/object/model.h"
#include "domains/split/plan.h"

// Bitcode that stands alone. `lines` is filled if that has stand-ins, as lines.h describes. Calls
// must not overlap, since they work in the module's context.
GBytes *split_part_bitcode(const split_plan *plan, const split_part *part, GArray *lines);

// Replaces the unit's module with the optimised parts, and gives its symbols their linkage, names
// and order again. The plan is of no further use.
void split_join_modules(split_unit *unit, const split_plan *plan, const GPtrArray *bitcode);

// These take the models of the parts' objects. The first adds the names that one still refers to,
// and the second returns NULL if they cannot be merged.
void split_note_undefined(const object_file *object, GHashTable *names);
GBytes *split_merge_objects(const split_plan *plan, const GPtrArray *objects);
