// The checks that the generated thunks apply to every argument.
#pragma once

#include "host/handles.h"
#include "host/results.h"

#include <stdatomic.h>

static inline NevercStatus check_not_null(bool present, const char *argument) {
  return G_LIKELY(present) ? OK : bad_argument(argument, "a value", "null");
}

NevercStatus check_in_callback(void);
NevercStatus check_array(const void *items, size_t count, const char *argument);
NevercStatus check_integer(NevercInteger value, bool optional, const char *argument);
NevercStatus check_variant(const NevercVariant *value, const char *argument);
bool is_all_zero(const void *data, size_t size);

// Copies a plugin's descriptor, which may be of an older and shorter version, into a zeroed one.
NevercStatus copy_descriptor(void *copy, size_t size, const void *given, size_t least,
                             const char *argument);

static inline void note_call(atomic_bool *called) {
  if (!atomic_load_explicit(called, memory_order_relaxed))
    atomic_store_explicit(called, true, memory_order_relaxed);
}
