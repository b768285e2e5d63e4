// Where the allocator gets its memory. Both functions give at least `size` bytes, and say how many.
#pragma once

#include <glib.h>

G_BEGIN_DECLS

void *engine_system_memory(size_t size, size_t *given, size_t alignment);

// Defined by the driver. It aligns to a huge page. The allocator's lock is held, so it must not
// allocate.
void *heap_grow(size_t size, size_t *given);

G_END_DECLS
