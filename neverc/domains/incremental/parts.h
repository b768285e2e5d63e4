// Reusing the parts of a split compile. A part that a plugin runs on is not kept, so none has a say
// in this.
#pragma once

#include "domains/incremental/effects.h"
#include "domains/incremental/store.h"

// The parts of one unit.
typedef struct part_cache {
  // See keys_of_options.
  digest options;
  GMutex lock;
  size_t count, reused;
  // The results that are still to be saved, by their keys.
  GHashTable *fresh;
  // Those of all parts that were compiled.
  effects effects;
} part_cache;

// It becomes this thread's current one until it is cleared.
void part_cache_begin(part_cache *self, digest options);
void part_cache_clear(part_cache *self);
// NULL if nothing is reused.
part_cache *part_cache_current(void);

// Returns NULL if it fails.
typedef GBytes *part_compiler(const void *data, GBytes *bitcode);
// What `compile` gives, or once gave. `recipe` must tell different work on the same bitcode apart.
// Without one, only the effects are noted. Any thread may call it.
GBytes *part_cache_produce(part_cache *self, const char *recipe, GBytes *bitcode,
                           part_compiler *compile, const void *data);
// Sets errno if it fails.
bool part_cache_save(const part_cache *self);
