// --generated-code=: the text of plugins as files, to which debug information points.
#pragma once

#include "domains/prep/expansion.h"

// The use has its final text.
void saved_code_add(const expansion *use, phase_id phase);
// Whether the path is that of a text of this unit.
bool saved_code_wrote(const char *path);
// Writes the unit's virtual headers, and its listing.
void saved_code_finish(void);
