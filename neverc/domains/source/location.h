// What other tables need of SOURCE_LOCATION.
#pragma once

#include "domains/source/handles.h"
#include "engine/diagnostic.h"
#include "neverc/base.h"

// A result that holds the text with every CRLF as LF.
NevercText source_text_with_plain_newlines(const char *text, size_t size);

// The text of a range of characters, up to the end of the file in which it begins.
NevercText source_characters_text(raw_range characters);

// The ranges whose text plugins have read last, the latest first. A fix that holds such a text has
// reused that code. Unused items are 0.
enum { RECENT_READS = 64 };
void source_recent_reads(raw_range reads[RECENT_READS]);
