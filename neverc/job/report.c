#include "job/report.h"

#include "host/diagnostics.h"

#include <stdio.h>

bool print_error(int console, const char *format, ...) {
  va_list values;
  va_start(values, format);
  g_autofree char *message = g_strdup_vprintf(format, values);
  va_end(values);
  dprintf(console, "neverc: error: %s\n", message);
  diagnostics_record(
      &(diagnostic){.level = SEVERITY_ERROR, .message = message, .is_hard_error = true});
  return false;
}
