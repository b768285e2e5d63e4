// Keeping edits right in the exception handlers of Windows and WebAssembly. A call there has to
// name the funclet that it runs in, and the back end silently deletes a block whose call does not.
#pragma once

#include "domains/ir/journal.h"

// Gives each call in the edited functions its funclet. It comes at the callback's end, when the
// edges are final and no handle to a replaced call is left.
NevercStatus ir_settle_funclets(const ir_journal *journal);
