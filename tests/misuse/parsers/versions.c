// The input is a version, a line break, and a range.
#include "host/semver.h"
#include "target.h"

static bool holds(const char *left, const char *sign, const char *right) {
  g_autofree char *range = g_strconcat(sign, right, NULL);
  semver_result result = semver_match(left, range);
  REQUIRE(result != SEMVER_BAD_RANGE);
  return result == SEMVER_MATCH;
}

static void try_text(const char *text) {
  g_auto(GStrv) lines = g_strsplit(text, "\n", 2);
  if (!lines[0] || !lines[1] || !semver_is_valid(lines[0]))
    return;
  const char *left = lines[0], *right = lines[1];
  semver_match(left, right);
  REQUIRE(holds(left, "=", left));
  if (!semver_is_valid(right))
    return;
  REQUIRE(holds(left, "<", right) + holds(left, "=", right) + holds(left, ">", right) == 1);
  REQUIRE(holds(left, "<", right) == holds(right, ">", left));
}
