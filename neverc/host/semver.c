#include "host/semver.h"

#include <glib.h>

#define DIGITS "0123456789"
#define IDENTIFIER DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-"

// Numbers stay text, as SemVer sets no limit on their size.
typedef struct span {
  const char *start;
  size_t length;
} span;

typedef struct version {
  span numbers[3];
  span prerelease;
} version;

static bool is_number(span part) {
  return strspn(part.start, DIGITS) >= part.length;
}
static bool has_leading_zero(span part) {
  return part.length > 1 && part.start[0] == '0';
}

static bool take(const char **text, char c) {
  if (**text != c)
    return false;
  ++*text;
  return true;
}

static span take_span(const char **text, const char *letters) {
  span part = {*text, strspn(*text, letters)};
  *text += part.length;
  return part;
}

static bool take_identifiers(const char **text, bool strict_numbers) {
  do {
    span part = take_span(text, IDENTIFIER);
    if (!part.length || (strict_numbers && is_number(part) && has_leading_zero(part)))
      return false;
  } while (take(text, '.'));
  return true;
}

static bool take_version(const char **text, bool may_be_short, version *parsed) {
  *parsed = (version){{{"0", 1}, {"0", 1}, {"0", 1}}, {"", 0}};
  for (size_t i = 0; i < G_N_ELEMENTS(parsed->numbers); i++) {
    if (i && !take(text, '.'))
      return may_be_short;
    parsed->numbers[i] = take_span(text, DIGITS);
    if (!parsed->numbers[i].length || has_leading_zero(parsed->numbers[i]))
      return false;
  }
  if (take(text, '-')) {
    const char *start = *text;
    if (!take_identifiers(text, true))
      return false;
    parsed->prerelease = (span){start, *text - start};
  }
  return !take(text, '+') || take_identifiers(text, false);
}

static int compare_sizes(size_t left, size_t right) {
  return (left > right) - (left < right);
}

static int compare_identifiers(span left, span right) {
  if (is_number(left) != is_number(right))
    return is_number(left) ? -1 : 1;
  int by_length = compare_sizes(left.length, right.length);
  if (is_number(left) && by_length)
    return by_length;
  int by_text = memcmp(left.start, right.start, MIN(left.length, right.length));
  return by_text ? by_text : by_length;
}

static int compare_prereleases(span left, span right) {
  if (!left.length || !right.length)
    return compare_sizes(!left.length, !right.length);
  for (;;) {
    int order = compare_identifiers(take_span(&left.start, IDENTIFIER),
                                    take_span(&right.start, IDENTIFIER));
    bool left_goes_on = take(&left.start, '.');
    bool right_goes_on = take(&right.start, '.');
    if (order || !left_goes_on || !right_goes_on)
      return order ? order : compare_sizes(left_goes_on, right_goes_on);
  }
}

static int compare_versions(const version *left, const version *right) {
  for (size_t i = 0; i < G_N_ELEMENTS(left->numbers); i++) {
    int order = compare_identifiers(left->numbers[i], right->numbers[i]);
    if (order)
      return order;
  }
  return compare_prereleases(left->prerelease, right->prerelease);
}

bool semver_is_valid(const char *text) {
  version parsed;
  return take_version(&text, false, &parsed) && !*text;
}

static const struct comparison {
  const char *sign;
  bool less, equal, greater;
} comparisons[] = {
    {"<=", true, true, false}, {">=", false, true, true}, {"==", false, true, false},
    {"!=", true, false, true}, {"<", true, false, false}, {">", false, false, true},
    {"=", false, true, false}, {"", false, true, false},
};

semver_result semver_match(const char *text, const char *range) {
  version subject;
  bool matches = take_version(&text, false, &subject);
  if (strcmp(range, "*") == 0)
    return SEMVER_MATCH;
  for (take_span(&range, ", "); *range; take_span(&range, ", ")) {
    const struct comparison *wanted = comparisons;
    while (!g_str_has_prefix(range, wanted->sign))
      wanted++;
    range += strlen(wanted->sign);
    take_span(&range, " ");
    version bound;
    if (!take_version(&range, true, &bound) || !strchr(", ", *range))
      return SEMVER_BAD_RANGE;
    int order = compare_versions(&subject, &bound);
    matches &= (order < 0 && wanted->less) || (order == 0 && wanted->equal) ||
               (order > 0 && wanted->greater);
  }
  return matches ? SEMVER_MATCH : SEMVER_NO_MATCH;
}
