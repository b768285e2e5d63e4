// The compiler cache that started this process, directly or through wrappers.
#pragma once

#include <stdbool.h>

typedef enum outer_cache { OUTER_CACHE_NONE, OUTER_CACHE_CCACHE, OUTER_CACHE_SCCACHE } outer_cache;

// The first call looks through /proc.
outer_cache outer_cache_find(void);

// Whether it is ccache in depend mode, which learns of the inputs from the depfile and never
// preprocesses. This runs ccache, to ask.
bool outer_cache_reads_depfile(void);
