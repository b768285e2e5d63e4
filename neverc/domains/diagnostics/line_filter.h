// --line-filter=: only findings on certain lines are reported.
#pragma once

#include "engine/diagnostic.h"

// The file has the JSON of clang-tidy's option of this name. Reports its own errors.
bool line_filter_load(const char *path);
bool line_filter_is_loaded(void);
// A finding without a place always passes.
bool line_filter_passes(const diagnostic *report);
