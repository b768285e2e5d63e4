// A plugin's patterns, and what is done with their matches.
#pragma once

#include "domains/patterns/search.h"
#include "neverc/ast/analysis.h"

// What the patterns of one registration share.
typedef struct pattern_actions {
  typeof((NevercPatternDescriptor){}.Callback) callback;
  typeof((NevercPatternDescriptor){}.Where) where;
  void *user_data;
  // Each may be null.
  const char *message, *fix;
  const struct rule *rule;
  bool system_headers;
} pattern_actions;

// Parses a pattern without limits or `without`. Its actions are for the caller to set.
NevercStatus pattern_parse(const char *text, pattern **result);
// Adds it to those of the registering plugin.
NevercStatus pattern_subscribe(const pattern *added);
