// A job that parses includes before it knows its source. The adapters call these.
#pragma once

#include <glib.h>
#include <stdbool.h>

G_BEGIN_DECLS

// Part of the name of each file that stands in for a stretch of the source.
#define STAND_IN_NAME "<shared includes"

// The size of the largest source that the job may turn to, or 0 for an ordinary job.
unsigned shared_includes_capacity(void);

typedef struct parse_step {
  // Directives to parse next, as if they stood in a file beside `source`. If this is NULL, the
  // parse goes on to its end in `source`, after `skipped` bytes.
  const char *text, *source;
  unsigned skipped;
} parse_step;
// The preprocessor has read all that it was given. It returns in a new process for each step.
parse_step shared_includes_next_step(void);

// The unit has done something that is not the same without the stand-ins.
void shared_includes_on_difference(void);

G_END_DECLS
