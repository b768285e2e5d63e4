// The tokens that stand for an entity: those that the tree has, and those that only the text has.
#pragma once

#include "domains/diagnostics/written_names.h"

// How many bytes spell the word there, with any line splices in it. 0 if something else is there.
size_t word_length_at(const word *self, raw_location location);
bool word_is_pasted_at(const name_index *index, const word *self, raw_location location);
// Whether some use of a macro, or of those that use it, makes a string with the word in it.
bool word_is_stringified_by(const word *self, const word *macro);

// The entities that the tree has at a token, or NULL.
const GPtrArray *word_entities_at(word *self, raw_location location);
// For a name that the tree lacks, the entities that it may stand for. There may be none, and only
// a member can have several. NULL if it is no such name. The caller owns the array.
GPtrArray *word_guess_entities(const name_index *index, word *self, const written_name *name);
