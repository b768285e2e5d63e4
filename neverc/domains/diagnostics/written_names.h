// The names in the text of the user's files. The tree lacks many of them: those in pragmas, in
// attributes, in old-style parameter lists, in unused macros and arguments, and under a false #if.
#pragma once

#include "domains/diagnostics/name_index.h"

typedef enum written_form {
  WRITTEN_PLAIN,
  // The name in #define or #undef.
  WRITTEN_MACRO,
  // All the text of a string, and of one that follows `alias(` or the like.
  WRITTEN_STRING,
  WRITTEN_SYMBOL,
} written_form;

typedef struct written_name {
  raw_location location;
  // The place from which it is looked up.
  raw_location viewpoint;
  // As far as the tokens around it tell.
  name_space space;
  written_form form;
  // The macro in whose body it stands, or NULL.
  const word *in_macro;
} written_name;

// Fills in each word's `written` and `parameter_of`, and `pasted_edges`.
void written_names_collect(name_index *index);
