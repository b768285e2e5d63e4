// Making the edits of one file. An edit inside another is made in each copy that the outer one has
// of its code.
#pragma once

#include "domains/diagnostics/fixes.h"

// A file's text after some fixes.
typedef struct file_version {
  GString *text;
  // Of text_change, in order.
  GArray *changes;
} file_version;

// Makes all of the file's edits, and reports those that do not go together. Then it gives NULL.
file_version *file_compose(const struct fixed_file *file);
// Makes the edits of the fixes in a set, as far as they go together.
file_version *file_compose_some(const struct fixed_file *file, GHashTable *fixes);
void file_version_free(void *self);

// The offset before the changes. One inside new text gives where that starts.
uint32_t offset_before(const GArray *changes, uint32_t offset);
// For an offset before the changes: where the one starts that replaces it, or else the same.
uint32_t offset_of_change(const GArray *changes, uint32_t offset);
unsigned line_number_at(const GString *text, uint32_t offset);
