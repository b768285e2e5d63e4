// What an edit's text is made of. It lets fixes be put together once their units are gone.
#pragma once

#include "domains/diagnostics/snippets.h"
#include "engine/json.h"

typedef enum edit_kind {
  EDIT_TEXT,
  // It replaces a whole expression, or whole statements.
  EDIT_CODE,
  EDIT_RENAME,
  // A rename that the linker sees.
  EDIT_RENAME_SYMBOL,
} edit_kind;

// Some bytes of the file that the text repeats.
typedef struct reuse {
  uint32_t source, length;
  // Where the text has them, and how tightly they must bind there.
  uint32_t at;
  binding need;
} reuse;

typedef struct edit_shape {
  edit_kind kind;
  // The text has got parentheses for the sake of the code around it.
  bool is_enclosed;
  // In the order of the text.
  const reuse *reuses;
  size_t reuse_count;
} edit_shape;

static inline bool shape_renames(const edit_shape *self) {
  return self && self->kind >= EDIT_RENAME;
}

// A shape as the `properties` of a SARIF replacement. Both take NULL.
void shape_write(json_writer *out, const edit_shape *self);
// Gives NULL unless the properties hold a shape that fits a text of this size.
const edit_shape *shape_read(const json *properties, size_t text_size);
