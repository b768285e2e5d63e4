#include "driver/report.h"

#include <glib.h>
#include <stdio.h>

bool print_error(int console, const char *format, ...) {
  va_list values;
  va_start(values, format);
  g_autofree char *message = g_strdup_vprintf(format, values);
  va_end(values);
  dprintf(console, "neverc: error: %s\n", message);
  return false;
}
