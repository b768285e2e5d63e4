// Precompiling the directives that a source starts with. The adapters call these.
#pragma once

#include <glib.h>
#include <stdbool.h>

G_BEGIN_DECLS

typedef struct preamble {
  // The precompiled file, or NULL if the job has nothing to do with one.
  const char *path;
  // If this is not NULL, the job makes that file of it, and does not read its own source.
  const char *text;
  // Otherwise the file stands for this many bytes of the source.
  unsigned size;
} preamble;
preamble preamble_of_job(void);

// While it is made. `text` follows the word `pragma`, and goes on past the end of its line.
void preamble_on_pragma(const char *text, size_t size);
// The unit has done something that is not the same with a preamble.
void preamble_on_difference(void);

G_END_DECLS
