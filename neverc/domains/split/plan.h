// Which part defines each symbol, and what else each part holds.
#pragma once

#include "domains/split/graph.h"
#include "engine/split.h"

typedef struct split_settings {
  // In instructions: the smallest unit that is split, and the most that a part of several clusters
  // holds.
  size_t least_unit, part_size;
  // With debug information, that size is doubled while the unit would still fill so many parts. 0
  // leaves it alone.
  size_t parts_with_types;
} split_settings;

typedef struct split_part {
  // Nodes.
  GPtrArray *defined, *copied, *declared;
  size_t size;
  bool may_draw_warning;
} split_part;

typedef struct split_plan {
  LLVMModuleRef module;
  split_graph *graph;
  // The first has the data that is not one function's, and all whose order matters.
  GPtrArray *parts;
  // Small statics, which every user gets a copy of. Few are still called once the parts are
  // optimised, so this part is not in `parts`, and is compiled last.
  split_part *spares;
  // The nodes in each of SPLIT_USED_LISTS.
  GHashTable *used[SPLIT_USED_LIST_COUNT];
  // The assembly at file scope, which the first part gets, and what the others get of it.
  char *assembly, *common_assembly;
  bool inlines, makes_objects, meets_plugins;
} split_plan;

// NULL if the module does not come apart.
split_plan *split_plan_new(LLVMModuleRef module, const split_settings *settings,
                           const split_stage *stage);
void split_plan_free(split_plan *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(split_plan, split_plan_free)

// Leaves in `spares` only those with these names, and what they need.
void split_plan_keep_spares(split_plan *self, GHashTable *names);
