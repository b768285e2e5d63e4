#include "domains/mir/verifier_report.h"

#include <glib.h>
#include <string.h>

// An error is a line "*** Bad machine code: MESSAGE ***", and then lines of details.
static const char error_start[] = "*** Bad machine code: ", message_end[] = " ***";

static const char *detail_of(char **lines, const char *label) {
  for (; *lines; lines++)
    if (g_str_has_prefix(*lines, label))
      return g_strstrip(*lines + strlen(label));
  return NULL;
}

static char *quote_whole(const char *report) {
  return g_strconcat("LLVM's verifier rejects it, in an unknown form:\n", report, NULL);
}

char *verifier_first_new_error(const char *report, const char *known) {
  g_auto(GStrv) parts = g_strsplit(report, error_start, -1);
  if (g_strv_length(parts) < 2)
    return quote_whole(report);
  for (char **each = parts + 1; *each; each++) {
    g_auto(GStrv) lines = g_strsplit(g_strstrip(*each), "\n", -1);
    if (!*lines || !g_str_has_suffix(lines[0], message_end))
      return quote_whole(report);
    if (known && strstr(known, *each))
      continue;
    const char *culprit = detail_of(lines, "- instruction:") ?: detail_of(lines, "- v. register:");
    int length = (int)(strlen(lines[0]) - strlen(message_end));
    return g_strdup_printf("%.*s%s%s", length, lines[0], culprit ? ", in: " : "", culprit ?: "");
  }
  return NULL;
}
