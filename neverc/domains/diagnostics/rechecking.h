// Compiling units again, in memory.
#pragma once

#include "domains/diagnostics/fixes.h"

// Compiles each unit that has a changed file. If one gets an error that it did not have, or the
// units would no longer link, this reports the fix at fault and returns false.
bool fixes_recheck(const struct fix_plan *plan);

// The trial_symbol of all units, as their files are on disk.
GArray *symbols_of_units(const GPtrArray *units);
