// A diagnostic on its way from the host to whoever prints it.
#pragma once

#include <stdint.h>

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

typedef struct diagnostic {
  severity level;
  // The message with its "[plugin:code]" tag. It is text, never a format.
  const char *text;
  source_place place;
  // The parts of the tag, for machine-readable output. `plugin_id` is null for the host's own.
  const char *plugin_id;
  uint32_t code;
  // Ranges, notes and fix-its, for a sink that knows them.
  const void *details;
} diagnostic;

// Prints the diagnostic, and returns the severity it had after `-w` and `-Werror`.
typedef severity (*diagnostic_sink)(void *data, const diagnostic *report);
