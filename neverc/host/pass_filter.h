// What a pass's `only` names: functions or files. A pass without one wants everything.
#pragma once

#include "host/phases.h"

// As `subscribe`. The subscription's `run` applies the filter, which it finds in `pass_filter`.
NevercStatus subscribe_with_pass_filter(phase_id phase, subscription model, NevercStringList only);

// See symbol_answers_to.
bool filter_wants_function(char *const *filter, const char *name);
// A name in the filter is the whole path, or its last components.
bool filter_wants_file(char *const *filter, const char *path);
// The current task's file, or one of the sources that were merged for it.
bool filter_wants_task(char *const *filter);
