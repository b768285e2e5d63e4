// Turning a plugin's text into tokens, and keeping recursion within its limits.
#pragma once

#include "engine/tokens.h"
#include "neverc/base.h"

// What a text takes the place of.
typedef struct text_site {
  // Its first token, and the location of its last.
  pp_token first;
  raw_location end;
  // Arrays of the tokens that the text was computed from. It may be null.
  const GPtrArray *arguments;
  bool is_token_edit;
} text_site;

// Fails if the text holds a directive. `start` gets the location of its first byte.
NevercStatus generated_text_lex(NevercText text, const text_site *site, GArray **tokens,
                                raw_location *start);

// Whether `name` may be expanded at this place. If not, the unit has been stopped.
bool generated_text_allowed(raw_location location, const char *name);

// Whether the place is in text that stems from an edit at prep.token.
bool generated_text_is_token_edit(raw_location location);
