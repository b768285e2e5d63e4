// Wrapping a symbol once, although a partial link and a later link both ask for it.
//
// After a partial link, the references to NAME that are left are those that were to __real_NAME.
// A symbol marks such an object, and a link that wraps NAME again first turns them back.
#pragma once

#include "domains/link/state.h"

#define WRAP_MARK_PREFIX "__neverc_wrapped."

// What LLD must read in place of the object, or NULL. It lasts as long as the link.
GBytes *link_restore_real_references(link_state *link, const char *name, const void *bytes,
                                     size_t size);
