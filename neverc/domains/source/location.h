// What other tables need of SOURCE_LOCATION.
#pragma once

#include "domains/source/handles.h"
#include "engine/diagnostic.h"
#include "neverc/base.h"

// A result that holds the text with every CRLF as LF.
NevercText source_text_with_plain_newlines(const char *text, size_t size);

// The text of a range of characters, up to the end of the file in which it begins.
NevercText source_characters_text(raw_range characters);
