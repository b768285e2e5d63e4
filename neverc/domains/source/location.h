// What other tables need of SOURCE_LOCATION.
#pragma once

#include "domains/source/handles.h"
#include "engine/diagnostic.h"
#include "neverc/base.h"

// A result that holds the text with every CRLF as LF.
NevercText source_text_with_plain_newlines(const char *text, size_t size);

// The text of a range of characters, up to the end of the file in which it begins.
NevercText source_characters_text(raw_range characters);

// A fix that holds text which a plugin has read reuses that code. This counts reads from 1 and
// gives the last one of these characters, or 0.
size_t source_last_read(raw_range characters);
// The latest raw_range reads of the running callback.
const GArray *source_recent_reads(void);
// Several nodes can end at one place. This is the start of the range that a plugin last asked for
// this end, or 0.
raw_location source_start_of_end(raw_location end);
