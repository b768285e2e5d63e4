// Source locations of the current task's translation unit.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

G_BEGIN_DECLS

// The raw encoding of a clang::SourceLocation. 0 is no location.
typedef uint32_t raw_location;

// A clang::CharSourceRange. In a token range `end` is the start of the last token; otherwise it is
// just past the last character.
typedef struct raw_range {
  raw_location begin, end;
  bool is_token_range;
} raw_range;

// A location as diagnostics show it.
typedef struct source_presumed {
  const char *file;
  unsigned line, column;
  raw_location included_from;
} source_presumed;

// A location as a position in the text that was read. In a macro it is that of diagnostics.
typedef struct source_position {
  // Null for generated text.
  const char *path;
  const char *text;
  uint32_t size, offset;
  // The location of `text`.
  raw_location start;
} source_position;

typedef enum source_relation {
  SOURCE_SPELLING,
  SOURCE_EXPANSION,
  SOURCE_MACRO_CALLER,
  SOURCE_TOKEN_START,
} source_relation;

typedef enum source_trait {
  SOURCE_IN_MAIN_FILE,
  SOURCE_IN_SYSTEM_HEADER,
  SOURCE_IN_MACRO,
  SOURCE_IN_MACRO_ARGUMENT,
  // Spelt in no file: pasted, or made by a plugin.
  SOURCE_GENERATED,
} source_trait;

source_presumed engine_source_presume(raw_location location);
source_position engine_source_position_of(raw_location location);
raw_location engine_source_related(raw_location location, source_relation relation);
bool engine_source_has(raw_location location, source_trait trait);
bool engine_source_is_before(raw_location location, raw_location other);
// Not NUL-terminated.
const char *engine_source_macro_name(raw_location location, size_t *size);

// The start of a file that the task has read, or 0.
raw_location engine_source_file_start(const char *path);
raw_location engine_source_main_file_start(void);
// The start of the predefined macros, which stands in for what the compiler declares itself.
raw_location engine_source_builtin_start(void);

// The characters of one file that give exactly the range. Both ends are 0 if there are none.
raw_range engine_source_exact_characters(raw_range range);
// The characters of the range, widened to whole macro uses. Its ends can be in different files.
raw_range engine_source_expanded_characters(raw_range range);

G_END_DECLS
