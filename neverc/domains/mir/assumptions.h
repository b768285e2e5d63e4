// What LLVM has recorded about a machine function's values, and edits may have made false.
#pragma once

#include "domains/mir/journal.h"

// For all the steps of a callback. It cannot be undone.
void mir_drop_assumptions(const mir_subject *subject, const GArray *steps);
