// What a piece of work does on this thread besides making its product.
#pragma once

#include "engine/incremental.h"
#include "job/job.h"

typedef struct effects {
  // Set by the caller: the job whose planned outputs the work may write, or NULL.
  const struct job *job;
  // Those that it has written, as a bit for each index.
  uint64_t written_outputs;
  // From each path that its assembly looked for to keys_of_file at that time. NULL if there is
  // none.
  GHashTable *read_files;
  // The first effect that cannot be replayed.
  side_effect unrepeatable;
} effects;

void effects_merge(effects *self, const effects *other);
void effects_clear(effects *self);
bool effects_files_are_unchanged(const effects *self);
// Completes "not reusable, because".
const char *effect_description(side_effect effect);
