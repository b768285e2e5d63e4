// What no single unit can tell about a rename.
#pragma once

#include "domains/diagnostics/fixes.h"

// Each unit renames its own part of a name. Where one has not, or its fix has been dropped, this
// drops the fixes of the others.
void renames_drop_partial(struct fix_plan *plan);
// Gives a refusal to the renames after which the units would link differently.
void renames_check_symbols(struct fix_plan *plan);
