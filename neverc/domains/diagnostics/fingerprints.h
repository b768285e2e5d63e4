// What recognises a finding in a later run.
#pragma once

#include "domains/diagnostics/line_marks.h"

struct fingerprint {
  // Of its rule, its message, its line's hash and its place in that line. Findings on twin lines
  // share it, and their surroundings tell them apart.
  uint64_t identity;
  struct surroundings surroundings;
};

// Equal findings at one place, as a macro can make, are numbered. This gives the next one's.
struct fingerprint fingerprint_of(struct source_point point, const char *rule, const char *message);
// Counts a finding there, once it is certain to be reported or hidden.
void fingerprint_count(struct source_point point, const char *rule, const char *message);

// A hash of a message that leaves out line numbers, as in "at line 12" and "main.c:12:5".
uint64_t fingerprint_hash_message(uint64_t hash, const char *message);

// The surroundings as a report keeps them. The caller owns the text.
char *surroundings_format(const struct surroundings *self);
bool surroundings_parse(const char *text, struct surroundings *self);
