// A diagnostic on its way from the host to whoever prints it.
#pragma once

#include "engine/source.h"

typedef enum severity {
  SEVERITY_IGNORED,
  SEVERITY_NOTE,
  SEVERITY_REMARK,
  SEVERITY_WARNING,
  SEVERITY_ERROR,
  SEVERITY_FATAL,
} severity;

// Where an object is in the source. A sink uses the first form that is set.
typedef struct source_place {
  // Raw encodings of Clang's source locations: the caret, and the first and last token to mark.
  uint32_t location, range_begin, range_end;
  const char *file;
  unsigned line, column;
  // A function or variable whose declaration stands in for the place.
  const char *symbol;
} source_place;

// Text that should take the place of a range.
typedef struct fixit {
  raw_range range;
  const char *text;
  size_t size;
  // See domains/diagnostics/shapes.h. NULL for plain text.
  const struct edit_shape *shape;
} fixit;

typedef struct diagnostic_details {
  const raw_range *ranges;
  size_t range_count;
  const fixit *fixits;
  size_t fixit_count;
} diagnostic_details;

typedef struct diagnostic {
  severity level;
  // `text` is the message with its "[plugin:code]" tag. Neither is ever a format.
  const char *message, *text;
  source_place place;
  diagnostic_details details;
  // Null for the compiler's and the host's own.
  const char *plugin_id;
  uint32_t code;
  // A named rule, in place of the code. See host/rules.h.
  const struct rule *rule;
  // Such as "-Wunused-variable", or null.
  const char *option;
  bool from_clang;
  // An error that no option could lower: the work that reported it has not been done.
  bool is_hard_error;
  // A plugin has chosen the level, so `-w` and `-Werror` no longer apply.
  bool level_is_final;
  // It reports that a callback has failed.
  bool is_failure;
  // A note that is a step on the path to its finding.
  bool is_step;
} diagnostic;

// Prints the diagnostic, and returns the severity it had after `-w` and `-Werror`.
typedef severity (*diagnostic_sink)(void *data, const diagnostic *report);
