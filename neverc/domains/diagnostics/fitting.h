// Making the text of a fix mean, in its place, what it means on its own.
#pragma once

#include "engine/diagnostic.h"

// Gives the fix-its of one fix the parentheses, braces, semicolons and spaces that they need, and
// their shapes. They must be at characters of files. New texts are results.
void fixits_fit(fixit *fixits, size_t count);
// Another compile has fitted this one. If the task reports it, it stays as it is, with its shape.
void fixit_note_fitted(fixit fitted);
