// Finding, in the new text of an edit, the code that it has taken over from the file.
#pragma once

#include "domains/diagnostics/code_map.h"

// Characters of a file that may have been taken over, and where they are in the text if they have.
typedef struct borrowed {
  raw_range source;
  // NULL if they are no node.
  const code_piece *piece;
  // Its tokens in the text, from `first` to before `end`.
  size_t first, end;
} borrowed;

// Each gives an array of borrowed. This has the nodes inside the range.
GArray *borrowed_within(raw_range range);
// What the running callback has read.
GArray *borrowed_recently(void);
// Where the text has the candidates, in its order. Longer ones go before their parts.
GArray *borrowed_find(const snippet *text, GArray *candidates);

// The bytes of a range of characters, as the file has them.
const char *characters_of_file(raw_range range);
