// The text around a finding, for the comments that switch it off and for its fingerprint.
#pragma once

#include "engine/diagnostic.h"

// It lasts until the thread turns to another job.
struct source_text {
  // Interned, with its links resolved. Null for generated text.
  const char *path;
  const char *text;
  size_t size;
  // The offset of each line, as uint32_t. The first is after any byte order mark.
  GArray *line_starts;
  // What the users of the text have worked out from it.
  GData *indexes;
};

struct source_point {
  struct source_text *file; // Null for no place, or a file that cannot be read.
  size_t offset;
  // From 0.
  unsigned line;
};

// Where the caret is shown. Preprocessed input has lost its comments and spacing, so its places are
// looked up in the files that its line markers name.
struct source_point source_point_of(const source_place *place);
// The same for a line and a column in bytes of a file on disk, both from 1.
struct source_point source_point_in(const char *path, unsigned line, unsigned column);
// The line, from 0, that holds the offset.
unsigned source_text_line_at(const struct source_text *self, size_t offset);

static inline size_t source_text_line_start(const struct source_text *self, unsigned line) {
  return line < self->line_starts->len ? g_array_index(self->line_starts, uint32_t, line)
                                       : self->size;
}
