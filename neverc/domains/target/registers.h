// The ordinary registers: general and vector ones, each of which comes in several widths.
#pragma once

#include "domains/architecture/architecture.h"

typedef struct register_width {
  register_bank bank;
  unsigned register_class;
} register_width;

// BANK_NONE for the rest, such as flags, pairs, and x86's RIP and AH.
register_width register_width_of(const target_tables *tables, unsigned reg);
// The form of `reg` that has this width: R10D, for R10 and the width of EDI.
unsigned register_in_width(const target_tables *tables, unsigned reg, register_width width);
// The register of a name that the target is known to have.
unsigned register_named(const target_tables *tables, const char *name);
