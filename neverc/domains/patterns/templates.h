// Fixes and messages, in which a match's variables give their text.
#pragma once

#include "domains/patterns/search.h"

// The parts of a file that earlier fixes replace. Matches must come in the order of a search.
typedef struct fix_ledger {
  GArray *taken;
} fix_ledger;

// Fails if the template names a variable that the pattern does not bind.
NevercStatus template_check(const pattern *owner, const char *template, bool is_code);

// Both results are in result memory, and both templates must have been checked.
const char *template_message(const pattern_match *match, const char *template);

typedef struct pattern_fix {
  // Null if the match's range cannot be replaced.
  const char *text;
  // Why not.
  const char *refusal;
} pattern_fix;

pattern_fix template_fix(const pattern_match *match, const char *template);

void fix_ledger_clear(fix_ledger *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(fix_ledger, fix_ledger_clear)
