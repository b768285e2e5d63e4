// What the source domain's handles point to.
#pragma once

#include "engine/source.h"

// A raw location cast to a pointer. The invalid location, 0, becomes the null handle.
typedef struct source_location *source_location_ref;
// Interned for the task, so that equal ranges are one object.
typedef const raw_range *source_range_ref;

typedef struct source_edit *source_edit_ref;

static inline source_location_ref source_location_from_raw(raw_location raw) {
  return (source_location_ref)(uintptr_t)raw;
}

static inline raw_location source_location_raw(source_location_ref location) {
  return (raw_location)(uintptr_t)location;
}

// Null if either end is no location.
source_range_ref source_range_from_raw(raw_range raw);

#if __has_include("domains/source/io_handles.h")
#include "domains/source/io_handles.h"
#endif
