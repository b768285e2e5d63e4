// Whether units that did link still would, going by their symbols.
#pragma once

#include "engine/trials.h"

// Both hold trial_symbol.
typedef struct unit_symbols {
  const GArray *before, *after;
} unit_symbols;

typedef struct link_fault {
  // NULL if there is no fault. Otherwise its definition has come or gone in this unit.
  const char *symbol;
  size_t unit;
  trial_error error;
} link_fault;

bool symbols_define(const GArray *symbols, const char *interned_name);
bool definitions_differ(const unit_symbols *self);
link_fault link_find_fault(const unit_symbols *units, size_t count);
