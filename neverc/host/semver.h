// SemVer 2.0.0 versions, and ranges of them.
#pragma once

typedef enum semver_result { SEMVER_MATCH, SEMVER_NO_MATCH, SEMVER_BAD_RANGE } semver_result;

bool semver_is_valid(const char *text);

// A range is comparisons (=, ==, !=, <, <=, >, >=) that must all hold, set apart by commas or
// spaces. A version in it may leave out trailing zeros. "*" and "" match everything.
semver_result semver_match(const char *text, const char *range);
