// The work on one module at link time: the merged module, a part of it, or a ThinLTO input.
#pragma once

#include "domains/lto/link.h"

typedef struct lto_module {
  bool is_thin;
  // Null unless it is a ThinLTO input of a link.
  lto_input *input;
  lto_settings settings;

  // Under -fthinlto-index the work is part of a compile's task, and the rest is unused.
  bool has_own_task;
  task task;
  // LLVM's number for the object that it becomes.
  unsigned number;
  char *triple;
  GPtrArray *merged_sources;
  // A file that buffers a worker's diagnostics until they can be printed in order, or -1.
  int held_diagnostics;

  lto_saved_linkages *saved_linkages;
  GHashTable *saved_promises;
  bool awaits_pipeline;
} lto_module;

extern thread_local lto_module *lto_current_module;

// On one of the link's workers, the place of its task in the order of diagnostics, from 1. Else 0.
unsigned lto_worker_number(void);

// Once LLVM has finished: prints the workers' diagnostics, and fails the link if a module failed.
void lto_collect_modules(void);
