// Running out of memory or threads, from which LLVM cannot return.
#pragma once

#include <glib.h>

G_BEGIN_DECLS

// From now on the engine calls termination_on_exhaustion, where it would have aborted.
void engine_watch_for_exhaustion(void);

// The resource is "memory" or "threads". It allocates nothing.
G_GNUC_NORETURN void termination_on_exhaustion(const char *resource);

G_END_DECLS
