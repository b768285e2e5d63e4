// What a link knows about its bitcode. Only the link's own thread changes it, and never while
// modules are being worked on, apart from the fields that say otherwise.
#pragma once

#include "engine/lto.h"
#include "host/phases.h"
#include "host/task.h"
#include "job/job.h"

#include <stdatomic.h>

typedef struct lto_input {
  lto_source source;
  // By name. Made at first use, on any thread.
  GHashTable *index;
  // Set by the thread that takes the input.
  atomic_bool is_cached, had_task;
} lto_input;

typedef struct lto_link {
  struct job *job;
  task *task;
  lto_settings settings;
  GStringChunk *strings;
  GPtrArray *inputs;
  GHashTable *inputs_by_path;
  lto_input *resolving;
  // Names. Null until generation begins, and if no whole-program pass can ask for them.
  const GPtrArray *native_inputs;
} lto_link;

// Null until the linker has set up link-time optimisation.
extern lto_link *lto_current_link;

static inline const char *lto_mode_name(bool is_thin) {
  return is_thin ? "thin" : "full";
}
