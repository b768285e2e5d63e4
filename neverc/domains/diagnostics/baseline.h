// --baseline=: the findings of an earlier run, which are not reported again.
#pragma once

#include "engine/diagnostic.h"

// Reports its own errors.
bool baseline_load(const char *path);
bool baseline_is_loaded(void);
// Ask once for each finding.
bool baseline_has(const diagnostic *report);
