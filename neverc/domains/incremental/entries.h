// What is kept of a whole unit: its product, the other outputs that were written with it, and the
// digests of the files that its assembly looked for.
#pragma once

#include "domains/incremental/effects.h"

// NULL if an output cannot be read back.
GBytes *entry_make(const struct job *job, GBytes *product, const effects *seen);
// Writes the other outputs and returns the product. NULL if the entry is out of date, or on
// failure.
GBytes *entry_restore(const struct job *job, GBytes *entry);
