#include "job/report.h"

#include "engine/diagnostic_events.h"

#include <stdio.h>

bool print_error(int console, const char *format, ...) {
  va_list values;
  va_start(values, format);
  g_autofree char *message = g_strdup_vprintf(format, values);
  va_end(values);
  dprintf(console, "neverc: error: %s\n", message);
  findings_add(&(diagnostic){.level = SEVERITY_ERROR, .message = message, .is_firm = true});
  return false;
}
