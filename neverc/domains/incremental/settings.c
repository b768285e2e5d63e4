#include "domains/incremental/settings.h"

#include "host/diagnostics.h"
#include "host/option.h"

#include <string.h>

#define FOLDER "--incremental="
#define SIZE "--incremental-size="
#define REPORT "--incremental-report"

struct incremental_settings incremental_settings = {.size_limit = UINT64_C(5) << 30};

bool is_incremental_option(const char *argument) {
  return g_str_has_prefix(argument, FOLDER) || g_str_has_prefix(argument, SIZE) ||
         g_str_equal(argument, REPORT);
}

static void take_folder(const char *path) {
  incremental_settings.start_time = g_get_real_time();
  if (*path)
    incremental_settings.folder = g_intern_string(path);
  else
    report_error(FOLDER " needs the name of a folder");
}

static void take_size(const char *text) {
  static const char UNITS[] = "KMGT";
  size_t digits = strspn(text, "0123456789");
  const char *unit =
      strlen(text + digits) == 1 ? strchr(UNITS, g_ascii_toupper(text[digits])) : NULL;
  unsigned shift = unit ? 10 * (unit - UNITS + 1) : 0;
  g_autofree char *number = g_strndup(text, digits);
  guint64 count = 0;
  if (unit && g_ascii_string_to_unsigned(number, 10, 1, INT64_MAX >> shift, &count, NULL))
    incremental_settings.size_limit = count << shift;
  else
    report_error(SIZE " needs a size such as 500M or 20G, not '%s'", text);
}

bool incremental_take_option(const char *argument) {
  if (g_str_has_prefix(argument, FOLDER))
    take_folder(argument + strlen(FOLDER));
  else if (g_str_has_prefix(argument, SIZE))
    take_size(argument + strlen(SIZE));
  else if (g_str_equal(argument, REPORT))
    incremental_settings.reports = true;
  return is_incremental_option(argument);
}

void incremental_print_help(void) {
  print_help_line(FOLDER "<dir>", "Keep compiled code there, and reuse it for the same IR");
  print_help_line(SIZE "<size>", "Limit that folder, as in 500M (default 5G)");
  print_help_line(REPORT, "Say for each unit whether it was reused, or why not");
}
