// The notes by which an object tells the linker that it can do without an executable stack, and
// that it suits branch protection. One object without them costs the whole image its protection.
#pragma once

#include "domains/object/model.h"

// Gives a new object the notes that it lacks, and withdraws a claim to Intel's indirect branch
// tracking (IBT) or Arm's branch target identification (BTI) that edits have made false.
void notes_update(object_file *file);
