// The options that plugins have registered. options.h parses them.
#pragma once

#include "host/plugin.h"
#include "host/results.h"

typedef struct option {
  const plugin *owner;
  // The main spelling, then the aliases.
  char **spellings;
  NevercOptionKind kind;
  NevercValueType value_type;
  NevercMultiplicity multiplicity;
  size_t argument_count;
  char **enum_names;
  int64_t *enum_numbers;
  bool required, hidden;
  char *help, *metavar;
  char **conflicts, **needs;
  // Validated, and in canonical form.
  GPtrArray *values;
} option;

// In order of registration. Null while there is none.
extern GPtrArray *registered_options;
static inline size_t option_count(void) {
  return registered_options ? registered_options->len : 0;
}
static inline option *option_at(size_t index) {
  return registered_options->pdata[index];
}

// Whether the compiler itself takes this argument.
extern bool (*option_is_reserved)(const char *argument);

NevercStatus option_register(const plugin *owner, const NevercOptionDescriptor *descriptor);
// By spelling or alias. A final `=` makes no difference.
option *option_find(const char *spelling);
NevercStatus option_unknown(const char *spelling);
// The length of a spelling without its final `=`.
size_t option_stem_length(const char *spelling);
bool options_check_references(void);

void print_help_line(const char *usage, const char *help);
