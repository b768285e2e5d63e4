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

G_END_DECLS
